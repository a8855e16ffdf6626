"""The pages, and their forms."""

from functools import partial

import msgspec
from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.concurrency import run_in_threadpool

from arena.analysis import replay
from arena.contest import private
from arena.languages.registry import LANGUAGES
from arena.programs.starters import starter_path
from arena.results import course, listing, profile
from arena.results.choose import featured
from arena.results.history import History
from arena.web import guard
from arena.web.api import as_file
from arena.web.intake import read_form, require_length
from arena.web.site import COOKIE, Id, OptionalId, Site, TheSite, Viewer

router = APIRouter(include_in_schema=False)
_FORM = [Depends(guard.same_origin)]
_SIGNED_IN_SECONDS = 30 * 24 * 3600


def page(site: Site, template: str, status: int = 200, **values: object) -> HTMLResponse:
    return HTMLResponse(site.renderer.render(template, **values), status)


def entry_page(
    site: Site, request: Request, viewer: str | None, status: int = 200, **outcome: object
) -> HTMLResponse:
    starter = starter_path("python").read_text(encoding="utf-8")
    terms = site.terms()
    values = {"receipt": None, "problem": None, **outcome, "key": guard.form_key(request)}
    values |= {"terms": terms, "languages": [LANGUAGES[key] for key in terms.languages]}
    return page(site, "enter", status, viewer=viewer, starter=starter, **values)


@router.get("/")
def home(site: TheSite, viewer: Viewer) -> Response:
    shown, latest = site.read(featured)
    if shown is None:
        return page(site, "waiting", viewer=viewer, bots=site.read(listing.all_bots).bots)
    board, drawn = site.board(shown.number, shown.is_ladder)
    return page(site, "board", viewer=viewer, board=board, drawn=drawn, latest=latest)


@router.get("/tournaments")
def past(site: TheSite, viewer: Viewer) -> Response:
    found = site.read(listing.all_tournaments).tournaments
    return page(site, "tournaments", viewer=viewer, tournaments=found)


@router.get("/tournaments/{number}")
def tournament(site: TheSite, viewer: Viewer, number: Id) -> Response:
    board, drawn = site.board(number, ladder=False)
    return page(site, "board", viewer=viewer, board=board, drawn=drawn, latest=None)


@router.get("/tournaments/{number}/stages/{stage}/ties/{tie}")
def tie(site: TheSite, viewer: Viewer, number: Id, stage: Id, tie: Id) -> Response:
    board = site.board(number, ladder=False)[0]
    games = site.read(lambda tx: course.tie_games(tx, board.competition, stage, tie))
    line = board.standings.stages[stage - 1]
    shown = {"board": board, "stage": line, "tie": line.ties[tie - 1], "games": games}
    return page(site, "tie", 200, viewer=viewer, **shown)


@router.get("/bot")
def bot(
    site: TheSite,
    viewer: Viewer,
    name: str,
    result: profile.Result = "all",
    before: OptionalId = None,
) -> Response:
    found = site.profile(name)
    name, is_theirs = found.name, private.owns(viewer, found.name)
    games = site.read(lambda tx: profile.game_page(tx, name, result, before))
    logs = site.read(lambda tx: private.logs(tx, viewer, name)) if is_theirs else None
    return page(site, "bot", viewer=viewer, bot=found, page=games, result=result, logs=logs)


@router.get("/games/{number}")
def game(site: TheSite, viewer: Viewer, number: Id) -> Response:
    shown = replay.replay_of(site.read(lambda tx: History(tx).game(number)))
    return page(site, "game", viewer=viewer, game=msgspec.to_builtins(shown))


@router.get("/games/{number}/download")
def download(site: TheSite, number: Id) -> Response:
    match = site.read(lambda tx: History(tx).match_up_to(number))
    lines = "".join(f"{replay.public(record).to_line()}\n" for record in match)
    return as_file(f"game-{number}.jsonl", lines)


@router.get("/contest.toml")
def contest_file(site: TheSite) -> Response:
    return as_file("contest.toml", site.terms().as_toml())


@router.get("/starters/{language}")
def starter(language: str) -> Response:
    if language not in LANGUAGES:
        raise HTTPException(404, f"There are starters in {', '.join(LANGUAGES)}.")
    path = starter_path(language)
    return as_file(path.name, path.read_bytes())


@router.get("/enter")
def enter(request: Request, site: TheSite, viewer: Viewer) -> Response:
    return entry_page(site, request, viewer)


@router.post("/enter", dependencies=_FORM)
async def upload(request: Request, site: TheSite, viewer: Viewer) -> Response:
    if viewer is None:
        raise HTTPException(403, "Sign in first, with the token that the organiser gave you.")
    request.state.viewer = viewer  # for the page that tells of a failure
    receipt = await site.intake.take(request, viewer, partial(guard.require_form_key, request))
    return entry_page(site, request, viewer, 201, receipt=receipt)


@router.post("/sign-in", dependencies=_FORM)
async def sign_in(request: Request, site: TheSite) -> Response:
    require_length(request)
    token = str((await read_form(request, files=0)).get("token", "")).strip()
    if not await run_in_threadpool(site.holder, token):
        raise HTTPException(403, "That token is unknown or revoked; ask the organiser for one.")
    answer = RedirectResponse("/enter", 303)
    secure = request.url.scheme == "https"
    answer.set_cookie(
        COOKIE, token, _SIGNED_IN_SECONDS, secure=secure, httponly=True, samesite="lax"
    )
    return answer


@router.post("/sign-out", dependencies=_FORM)
async def sign_out(request: Request) -> Response:
    require_length(request)
    guard.require_form_key(request, await read_form(request, files=0))
    answer = RedirectResponse("/enter", 303)
    answer.delete_cookie(COOKIE)
    return answer
