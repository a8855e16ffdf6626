"""What one version of a bot did wrong, and what it printed. It asks nobody's right to see that."""

from collections.abc import Iterable
from itertools import islice

from msgspec import Struct
from msgspec.structs import asdict, replace

from arena.referee.player import STRUCK_OUT
from arena.results.causes import Repeats, distinct
from arena.results.history import History
from arena.store import bots, competitions, entrants, games, matches, reports
from arena.store.competitions import Competition, Origin
from arena.store.database import Transaction
from arena.store.matches import StoredMatch
from arena.store.reports import StoredFault

_MATCHES = 50  # the latest, in which to look for output
_OUTPUTS = 3


class DistinctFault(StoredFault, frozen=True):
    """One of the forfeits that had one cause. Its fields are public."""

    competition: Origin
    count: int
    games: list[int]  # a few that it cost, starting with this one
    mixed: bool  # It stands for all of its sort whose messages were too many to list apart.


class Span(Struct, frozen=True):
    """A match, which is what output is kept by. Its fields are public."""

    competition: Origin
    match: int
    first_game: int
    last_game: int


class Logs(Struct, frozen=True, kw_only=True):
    """A version's faults and latest output. Its fields are public."""

    faults: list[DistinctFault]  # each as it last happened, and the latest first
    output: list[str]  # one for each match
    output_from: list[Span]  # those matches
    name: str
    version: int
    competition: Origin | None  # if it covers only one
    pruned: bool  # If so, its tracebacks and output on the ladder are gone.
    forfeits: int


class Choices(Struct, frozen=True):
    """What else there is to look at."""

    versions: list[int]
    current: int
    competitions: list[Origin]  # that the version in view has entered


def of_version(
    tx: Transaction, name: str, number: int | None = None, competition: Competition | None = None
) -> Logs:
    """Give the logs of a bot's current version or of that one, from everywhere or from there."""
    current = bots.find(tx, name).current
    name, number = current.name, bots.version(tx, current.name, number or current.number).number
    places = _places(tx, name, number)
    if competition:
        places = [(at, entrant) for at, entrant in places if at == competition.id]
    history = History(tx)
    found = distinct(reports.latest_faults(tx, places, competition))
    recent = islice(matches.latest_of(tx, name, version=number, competition=competition), _MATCHES)
    printed = ((match, reports.output_in(tx, match, entrant)) for match, entrant in recent)
    output = list(islice(((match, text) for match, text in printed if text), _OUTPUTS))
    return Logs(
        faults=placed(history, found),
        output=[text for _, text in output],
        output_from=[_span(history, match) for match, _ in output],
        name=name,
        version=number,
        competition=competition.origin if competition else None,
        forfeits=sum(same.count for same in found),
        pruned=bots.version(tx, name, number).pruned,
    )


def of_seat(tx: Transaction, game: int, seat: int) -> Logs:
    """Give a seat's fault in one game, with its output in that game's match."""
    history, match = History(tx), games.match_with(tx, game)
    its = [one for one in reports.faults_in(tx, match) if one.seat == seat]
    faults = placed(history, distinct(_explained(one, its) for one in its if one.game == game))
    bot, span = history.seated(match)[seat].version, _span(history, match)
    printed = reports.output_in(tx, match, match.seating[seat])
    return Logs(
        faults=faults,
        output=[printed] if printed else [],
        output_from=[span] if printed else [],
        name=bot.name,
        version=bot.number,
        competition=span.competition,
        forfeits=len(faults),
        pruned=bot.pruned,
    )


def choices(tx: Transaction, shown: Logs) -> Choices:
    places = sorted({at for at, _ in _places(tx, shown.name, shown.version)})
    return Choices(
        versions=[version.number for version in bots.versions_of(tx, shown.name)],
        current=bots.find(tx, shown.name).current.number,
        competitions=[competitions.by_id(tx, at).origin for at in places],
    )


def placed(history: History, found: Iterable[Repeats]) -> list[DistinctFault]:
    """Say of each distinct fault which competition its example is from."""
    return [
        DistinctFault(
            **asdict(same.first),
            competition=history.origin_of(same.first.game),
            count=same.count,
            games=same.games,
            mixed=same.mixed,
        )
        for same in found
    ]


def _places(tx: Transaction, name: str, version: int) -> list[tuple[int, int]]:
    """Give each competition's id with a version's number there: twice, if it faces itself."""
    entries = entrants.entries_of(tx, name)
    return [(entry.competition_id, entry.entrant) for entry in entries if entry.version == version]


def _explained(fault: StoredFault, of_match: list[StoredFault]) -> StoredFault:
    """A bot that was no longer asked left no traceback, so give the last that it did leave."""
    asked = [one for one in of_match if not one.message.endswith(STRUCK_OUT)]
    if fault in asked or not asked:
        return fault
    last = asked[-1]
    return replace(fault, detail=f"In game {last.game}, {last.message}\n{last.detail}")


def _span(history: History, match: StoredMatch) -> Span:
    origin = history.origin_of(match.first_game)
    return Span(origin, match.public_number, match.game_ids[0], match.game_ids[-1])
