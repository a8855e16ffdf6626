"""What one owner is told of their result. It holds nothing that is private to anyone else."""

import re
from collections import defaultdict

from msgspec import Struct

from arena.analysis.style import Stats
from arena.classroom.grades import Grade
from arena.perudo import words
from arena.results import profile
from arena.results.history import History
from arena.results.profile import GameLine
from arena.store import reports
from arena.store.competitions import Competition
from arena.store.database import Transaction
from arena.store.reports import StoredFault

REPLAYS = 4  # of wins and losses; each distinct fault adds one
_MOST_REPLAYS_OF_FAULTS = 20
_PLACE = re.compile(r'File ".*", line \d+')
_ERROR = re.compile(r": (\w+)")


class DistinctFault(Struct, frozen=True):
    first: StoredFault
    count: int


class Feedback(Struct, frozen=True):
    grade: Grade
    faults: list[DistinctFault] = []  # the commonest first
    habits: Stats | None = None
    games: list[GameLine] = []

    @property
    def replays(self) -> set[int]:
        faulty = (fault.first.game for fault in self.faults[:_MOST_REPLAYS_OF_FAULTS])
        return {*faulty, *(game.id for game in self.games)}


def feedback(tx: Transaction, competition: Competition, grade: Grade) -> Feedback:
    if not (standing := grade.standing):
        return Feedback(grade)
    history, name = History(tx), standing.name
    entrant = history.locate(name, competition, standing.version).entrant
    return Feedback(
        grade,
        faults=distinct(reports.faults_of(tx, competition, entrant, limit=None, match=None)),
        habits=history.stats(name, competition, standing.version),
        games=profile.highlights(history, competition, {name: standing.version}, REPLAYS)[name],
    )


def distinct(faults: list[StoredFault]) -> list[DistinctFault]:
    """Group the faults that have one cause, and put the commonest first."""
    groups: dict[object, list[StoredFault]] = defaultdict(list)
    for fault in faults:
        groups[_cause(fault)].append(fault)
    found = (DistinctFault(group[0], len(group)) for group in groups.values())
    return sorted(found, key=lambda fault: -fault.count)


def _cause(fault: StoredFault) -> tuple[str, ...]:
    """Reduce a fault to what stays the same from game to game: its lines, or else its words."""
    if "Traceback" in fault.detail and fault.kind in ("crash", "startup"):
        return (fault.kind, *_PLACE.findall(fault.detail), *_ERROR.findall(fault.message)[:1])
    said = re.findall(r"\w+", fault.message)
    return (fault.kind, *(word for word in said if not words.is_number(word)))
