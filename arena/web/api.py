"""The JSON API. Its routes and fields are public."""

from typing import Any
from urllib.parse import quote

import msgspec
from fastapi import APIRouter, HTTPException, Request, Response
from starlette.concurrency import run_in_threadpool

from arena.analysis import replay
from arena.contest import private
from arena.contest.remote import Problem, Receipt
from arena.contest.terms import Terms
from arena.records import GameRecord
from arena.results import listing, profile
from arena.results.history import History
from arena.results.leaderboard import HeadToHead, Standings
from arena.web.site import Id, OptionalId, TheSite, Viewer, bearer

router = APIRouter(prefix="/api")
_ANSWERS = (
    *(Problem, Receipt, Terms, Standings, HeadToHead, listing.Bots, listing.Tournaments),
    *(profile.Profile, profile.GamePage, GameRecord, replay.Replay, private.Logs),
)
_REFERENCES, _SCHEMAS = msgspec.json.schema_components(
    _ANSWERS, ref_template="#/components/schemas/{name}"
)
COMPONENTS = {
    "schemas": _SCHEMAS,
    "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
}
_SIGNED: dict[str, Any] = {"security": [{"token": []}]}
_FIELDS = {"file": {"type": "string", "format": "binary"}, "label": {"type": "string"}}
_UPLOAD = {"multipart/form-data": {"schema": {"properties": _FIELDS, "required": ["file"]}}}


def as_json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


def as_file(name: str, content: bytes | str) -> Response:
    """Answer with a download, so that no browser runs a bot's text as a page."""
    disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(content, headers=disposition, media_type="application/octet-stream")


def _gives(kind: type | None, status: int = 200) -> dict[int | str, dict[str, Any]]:
    def described(answer: type, description: str) -> dict[str, Any]:
        schema = _REFERENCES[_ANSWERS.index(answer)]
        return {"description": description, "content": {"application/json": {"schema": schema}}}

    failure: dict[int | str, dict[str, Any]] = {"4XX": described(Problem, "Why not")}
    return {status: described(kind, "Done"), **failure} if kind else failure


@router.get("/contest", responses=_gives(Terms))
def contest(site: TheSite) -> Response:
    """The contest's rules and limits."""
    return as_json(site.terms())


@router.get("/ratings", responses=_gives(Standings))
def ratings(site: TheSite, tournament: OptionalId = None, ladder: bool = False) -> Response:
    """A rating table: by default the latest tournament's, or the ladder's while there is none."""
    return as_json(site.board(tournament, ladder)[0].standings)


@router.get("/head-to-head", responses=_gives(HeadToHead))
def head_to_head(site: TheSite, tournament: OptionalId = None, ladder: bool = False) -> Response:
    """How often each bot finished ahead of each other."""
    return as_json(site.board(tournament, ladder)[0].head_to_head)


@router.get("/tournaments", responses=_gives(listing.Tournaments))
def tournaments(site: TheSite) -> Response:
    """Every tournament, oldest first."""
    return as_json(site.read(listing.all_tournaments))


@router.get("/bots", responses=_gives(listing.Bots))
def bots(site: TheSite) -> Response:
    """Every bot, at its current version."""
    return as_json(site.read(listing.all_bots))


@router.post(
    "/bots",
    status_code=201,
    responses=_gives(Receipt, 201),
    openapi_extra={**_SIGNED, "requestBody": {"required": True, "content": _UPLOAD}},
)
async def upload(request: Request, site: TheSite) -> Response:
    """Check a bot, and store it as a new version of the one named after the token's owner."""
    owner = await run_in_threadpool(site.holder, bearer(request))
    if owner is None:
        why = "That token is unknown or revoked; ask the organiser for one."
        raise HTTPException(401, why, {"WWW-Authenticate": "Bearer"})
    return as_json(await site.intake.take(request, owner), 201)


@router.get("/bot", responses=_gives(profile.Profile))
def bot(site: TheSite, name: str) -> Response:
    """A bot's versions, ratings over time and style."""
    return as_json(site.profile(name))


@router.get("/bot/games", responses=_gives(profile.GamePage))
def bot_games(
    site: TheSite, name: str, result: profile.Result = "all", before: OptionalId = None
) -> Response:
    """A page of a bot's games, newest first. `before` takes the last page's `next_before`."""
    return as_json(site.read(lambda tx: profile.game_page(tx, name, result, before)))


@router.get("/bot/logs", responses=_gives(private.Logs), openapi_extra=_SIGNED)
def bot_logs(site: TheSite, viewer: Viewer, name: str) -> Response:
    """Your own bot's latest faults and output."""
    return as_json(site.read(lambda tx: private.logs(tx, viewer, name)))


@router.get("/bot/source", responses=_gives(None), response_class=Response, openapi_extra=_SIGNED)
def bot_source(site: TheSite, viewer: Viewer, name: str, version: OptionalId = None) -> Response:
    """Your own bot's file, or a zip of its files."""
    return as_file(*site.read(lambda tx: private.source(tx, viewer, name, version)))


@router.get("/games/{game}", responses=_gives(GameRecord))
def game_record(site: TheSite, game: Id) -> Response:
    """A game as `arena export` gives it, but for the messages of its forfeits."""
    return as_json(replay.public(site.read(lambda tx: History(tx).game(game))))


@router.get("/games/{game}/replay", responses=_gives(replay.Replay))
def game_replay(site: TheSite, game: Id) -> Response:
    """A game with its odds and verdicts."""
    return as_json(replay.replay_of(site.read(lambda tx: History(tx).game(game))))
