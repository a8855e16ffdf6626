"""One game: its replay and its record."""

from fastapi import Response

from arena.analysis import replay
from arena.contest import private
from arena.records import GameRecord
from arena.results.history import History
from arena.results.replays import Replay, replay_of
from arena.web.answers import as_file, as_json, gives, routers
from arena.web.parameters import Id, TheSite, TheVisit

api, pages = routers()


@pages.get("/games/{number}")
def game(site: TheSite, visit: TheVisit, number: Id) -> Response:
    shown = site.read(lambda tx: replay_of(History(tx), number))
    yours = site.read(lambda tx: private.seats_in(tx, visit.viewer, number)) if visit.owner else []
    return visit.page("game", game=shown, yours=yours)


@pages.get("/games/{number}/download")
def download(site: TheSite, number: Id) -> Response:
    match = site.read(lambda tx: History(tx).match_up_to(number))
    lines = "".join(f"{replay.public(record).to_line()}\n" for record in match)
    return as_file(f"game-{number}.jsonl", lines)


@api.get("/games/{game}", responses=gives(GameRecord))
def game_record(site: TheSite, game: Id) -> Response:
    """A game as `arena export` gives it, but for the messages of its forfeits."""
    return as_json(replay.public(site.read(lambda tx: History(tx).game(game))))


@api.get("/games/{game}/replay", responses=gives(Replay))
def game_replay(site: TheSite, game: Id) -> Response:
    """A game with its odds and verdicts."""
    return as_json(site.read(lambda tx: replay_of(History(tx), game)))
