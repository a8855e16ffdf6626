"""Reads a competition's games, and has them examined for pairs that favour each other."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from arena import text
from arena.analysis.collusion.findings import Report
from arena.analysis.collusion.matches import Sample
from arena.results.history import History
from arena.store import bots, entrants, games, matches
from arena.store.competitions import Competition
from arena.store.database import Transaction
from arena.store.entrants import Entrant
from arena.store.matches import StoredMatch
from arena.store.values import DamagedError


def examine(tx: Transaction, competition: Competition) -> Report:
    """Look for collusion. Void games count, since a disqualification may be what is in doubt."""
    from arena.analysis.collusion.report import report  # NumPy is slow to import.

    suspects = _suspects(tx, competition)
    sample, history = Sample(suspects), History(tx)
    for match in _played(tx, competition, suspects):
        if sample.full:
            break
        if sample.wants(match.seating):
            records = [history.record(game) for game in games.of(tx, match)]
            try:
                sample.add(match.seating, [(one.id, one.places, one.rounds) for one in records])
            except ValueError:
                raise DamagedError(f"Match {match.public_number}") from None
    names = bots.labels({number: entrant.version for number, entrant in suspects.items()})
    found = report(sample, names, competition.setup.rules)
    remarks = found.remarks + _remarks(competition, suspects.values())
    if competition.setup.against:
        remarks = ["Entrants played only fixed opponents, so no two could favour each other."]
    return replace(found, tournament=competition.number, remarks=remarks)


def _suspects(tx: Transaction, competition: Competition) -> dict[int, Entrant]:
    if competition.setup.against:
        return {}
    if competition.is_ladder:
        return entrants.of(tx, competition, [bot.current.id for bot in bots.by_name(tx).values()])
    return entrants.of(tx, competition)


def _played(
    tx: Transaction, competition: Competition, suspects: Collection[int]
) -> Iterator[StoredMatch]:
    """Give a tournament's matches in their order, which mixes the tables, or a ladder's newest."""
    if competition.is_ladder:
        numbers = sorted(matches.played_by(tx, competition, suspects), reverse=True)
        for start in range(0, len(numbers), matches.PAGE):
            page = matches.numbered(tx, competition, numbers[start : start + matches.PAGE])
            yield from reversed(list(page))
    elif suspects:
        yield from matches.every(tx, competition, played=True)


def _remarks(competition: Competition, suspects: Collection[Entrant]) -> list[str]:
    remarks = []
    if competition.is_ladder:
        remarks.append("Only each bot's current version is judged, so an upload starts it afresh.")
    elif not competition.complete:
        played = f"{competition.played_games:,} of {competition.games:,} games"
        remarks.append(f"The tournament is unfinished: it has {played}.")
    if out := [entrant.version.name for entrant in suspects if entrant.disqualified]:
        remarks.append(f"Disqualified, and examined all the same: {text.listed(out)}.")
    return remarks
