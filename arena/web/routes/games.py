"""One game: its replay and its record."""

import msgspec
from fastapi import Response

from arena.analysis import replay
from arena.records import GameRecord
from arena.results.history import History
from arena.web.answers import as_file, as_json, gives, routers
from arena.web.parameters import Id, TheSite, TheVisit

api, pages = routers()


@pages.get("/games/{number}")
def game(site: TheSite, visit: TheVisit, number: Id) -> Response:
    shown = replay.replay_of(site.read(lambda tx: History(tx).game(number)))
    return visit.page("game", game=msgspec.to_builtins(shown))


@pages.get("/games/{number}/download")
def download(site: TheSite, number: Id) -> Response:
    match = site.read(lambda tx: History(tx).match_up_to(number))
    lines = "".join(f"{replay.public(record).to_line()}\n" for record in match)
    return as_file(f"game-{number}.jsonl", lines)


@api.get("/games/{game}", responses=gives(GameRecord))
def game_record(site: TheSite, game: Id) -> Response:
    """A game as `arena export` gives it, but for the messages of its forfeits."""
    return as_json(replay.public(site.read(lambda tx: History(tx).game(game))))


@api.get("/games/{game}/replay", responses=gives(replay.Replay))
def game_replay(site: TheSite, game: Id) -> Response:
    """A game with its odds and verdicts."""
    return as_json(replay.replay_of(site.read(lambda tx: History(tx).game(game))))
