"""All that anyone may know of one bot. The fields of these are public."""

from itertools import islice, zip_longest
from typing import Literal

from msgspec import Struct

from arena.analysis.style import Stats
from arena.perudo.moves import ForfeitEnd
from arena.store import bots, games, ladders, owners, tournaments
from arena.store.bots import Version
from arena.store.database import Transaction
from arena.store.games import StoredGame
from arena.store.tournaments import Tournament
from arena.tournament import history

Result = Literal["all", "won", "lost", "faults"]

PAGE = 20
_LOOKED_AT = 2000  # games for one page, so that a filter which finds nothing is still quick
_POINTS = 60


class Point(Struct, frozen=True):
    at: str
    games: int
    rating: float


class VersionFacts(Struct, frozen=True):
    version: int
    submitted_at: str
    ratings: list[Point]  # on the ladder, or if it never played there, in each tournament


class Profile(Struct, frozen=True):
    name: str
    owner: str | None
    version: int
    retired: bool
    versions: list[VersionFacts]
    style: Stats | None  # of the current version's latest games


class GameLine(Struct, frozen=True):
    id: int
    tournament: int
    version: int
    place: int
    fault: str | None
    opponents: list[str]


class GamePage(Struct, frozen=True):
    games: list[GameLine]
    next_before: int | None


def profile(tx: Transaction, name: str) -> Profile:
    bot = bots.find(tx, name)
    name, ladder = bot.current.name, ladders.current(tx)
    facts = []
    for version in bots.versions_of(tx, name):
        scores = ladders.history_of(tx, ladder.id, version.id) if ladder else []
        scores = scores or tournaments.results_of(tx, version.id)
        kept = scores[:: -max(len(scores) // _POINTS, 1)][::-1]  # counted back from the latest
        points = [Point(at, score.games, score.rating) for at, score in kept]
        facts.append(VersionFacts(version.number, version.submitted_at, points))
    owner = owners.name_stem(name)
    owned = owners.exists(tx, owner)
    style = history.recent_stats(tx, bot.current)
    return Profile(name, owner if owned else None, bot.current.number, bot.retired, facts, style)


def game_page(tx: Transaction, name: str, result: Result, before: int | None) -> GamePage:
    """Newest first. `before` is the last page's `next_before`."""
    name = bots.find(tx, name).current.name
    lines: list[GameLine] = []
    found = history.newest_first(tx, name, before, with_faults=result == "faults")
    for looked_at, (tournament, field, entrant, game) in enumerate(found, 1):
        if result not in ("won", "lost") or (game.winner == entrant) == (result == "won"):
            if len(lines) == PAGE:
                return GamePage(lines, lines[-1].id)
            lines.append(_line(tournament, field, entrant, game))
        if looked_at >= _LOOKED_AT:
            return GamePage(lines, game.id)
    return GamePage(lines, None)


def highlights(tx: Transaction, name: str, version: int, number: int | None) -> list[GameLine]:
    """Wins and losses in turn, from that tournament or else the version's latest games."""
    if number is None:
        found = history.newest_first(tx, name, version=version)
    else:
        tournament, entrant = history.locate(tx, name, number)
        field = history.field_of(tx, number)
        its_games = games.in_order(tx, number, entrant=entrant)
        found = ((tournament, field, entrant, game) for game in its_games)
    some = list(islice(found, history.RECENT_GAMES))
    won, lost = ([one for one in some if (one[3].winner == one[2]) == win] for win in (True, False))
    return [
        _line(*one) for pair in islice(zip_longest(won, lost), PAGE // 2) for one in pair if one
    ]


def _line(tournament: Tournament, field: list[Version], entrant: int, game: StoredGame) -> GameLine:
    record, seat = history.record_of(game, tournament, field), game.seating.index(entrant)
    ends = (one.end for one in record.rounds if isinstance(one.end, ForfeitEnd))
    fault = next((end.fault for end in ends if end.seat == seat), None)
    opponents = [*record.bots[:seat], *record.bots[seat + 1 :]]
    return GameLine(
        game.id, tournament.id, record.versions[seat], game.places[seat], fault, opponents
    )
