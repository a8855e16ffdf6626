"""What one owner is told of their result. It holds nothing that is private to anyone else."""

import re
from collections import defaultdict

from msgspec import Struct

from arena.analysis.style import Stats
from arena.classroom.grades import Grade
from arena.results import profile
from arena.results.history import History
from arena.results.profile import GameLine
from arena.store import reports
from arena.store.competitions import Competition
from arena.store.database import Transaction
from arena.store.reports import StoredFault

REPLAYS = 4  # of wins and losses; each distinct fault adds one
_MOST_REPLAYS_OF_FAULTS = 20
_VALUES = re.compile(r"0x[0-9a-fA-F]+|\d+")
_PLACE = re.compile(r'(?:line |[\w"]:)\d+')  # in Python's tracebacks, and in the others'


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
    """Group the faults that come from the same lines, and differ only in their numbers."""
    groups: dict[object, list[StoredFault]] = defaultdict(list)
    for fault in faults:
        # Without a crash, the detail is whatever the bot last printed.
        lines = _PLACE.findall(fault.detail) if fault.kind in ("crash", "startup") else []
        groups[fault.kind, _VALUES.sub("", fault.message), *lines].append(fault)
    found = (DistinctFault(group[0], len(group)) for group in groups.values())
    return sorted(found, key=lambda fault: -fault.count)
