"""What one owner is told of their result. It holds nothing that is private to anyone else."""

from msgspec import Struct

from arena.analysis.review.findings import Review
from arena.analysis.style import Stats
from arena.classroom.grades import Grade
from arena.results import profile
from arena.results.causes import distinct
from arena.results.faults import DistinctFault, placed
from arena.results.history import History
from arena.results.profile import GameLine
from arena.results.reviews import glance_at
from arena.store import reports
from arena.store.competitions import Competition
from arena.store.database import Transaction

REPLAYS = 4  # of wins and losses; each distinct fault and each costly move adds one
_MOST_REPLAYS_OF_FAULTS = 20


class Feedback(Struct, frozen=True):
    grade: Grade
    faults: list[DistinctFault] = []  # the commonest first
    habits: Stats | None = None
    games: list[GameLine] = []
    review: Review | None = None

    @property
    def replays(self) -> set[int]:
        faulty = (fault.game for fault in self.faults[:_MOST_REPLAYS_OF_FAULTS])
        costly = (move.game for move in self.review.worst) if self.review else ()
        return {*faulty, *costly, *(game.id for game in self.games)}


def feedback(tx: Transaction, competition: Competition, grade: Grade) -> Feedback:
    if not (standing := grade.standing):
        return Feedback(grade)
    history, name = History(tx), standing.name
    entrant = history.locate(name, competition, standing.version).entrant
    found = distinct(reports.faults_of(tx, competition, entrant))
    sample = history.sample(name, competition, standing.version)
    return Feedback(
        grade,
        faults=placed(history, sorted(found, key=lambda same: -same.count)),
        habits=history.habits(sample),
        review=glance_at(history, sample),
        games=profile.highlights(history, competition, {name: standing.version}, REPLAYS)[name],
    )
