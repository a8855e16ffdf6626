"""Learning while playing: one move at every table, then one step down the gradient."""

from collections import deque
from typing import NamedTuple

import numpy as np

from sample_bots.champion.mind.network import Weights
from training.batch.position import SEATS
from training.gradient import gradient
from training.league import League, Step
from training.optimiser import Optimiser

# A move's outcome is known by its player's next turn, so at most a lap of the table later.
_LAP = SEATS + 1
_WARM_UP = 50
_SNAPSHOTS = 24
_RIVAL_STEPS = 150


class Course(NamedTuple):
    steps: int
    rate: float  # falls in a line to nothing
    first_entropy: float  # the reward for mixing, in dice; falls by a constant factor
    last_entropy: float


class Learner:
    """All the state of a run, so that a pickle of it resumes to the same end."""

    def __init__(
        self, league: League, weights: Weights, course: Course, rival: Weights | None = None
    ) -> None:
        """With no `rival`, its rivals are its own earlier selves."""
        self.league, self.course = league, course
        self.weights = _copy(weights)
        self.steps = self.moves = 0
        self._rival = rival or _copy(weights)
        self._snapshots = None if rival else [self._rival]
        self._optimiser = Optimiser(weights)
        self._waiting: deque[Step] = deque()
        count = len(league.tables.all)
        self._outcomes = np.zeros((_LAP + 1, count), np.float32)
        # The row of `_outcomes` that each seat's last move waits on. The spare row is for none.
        self._open = np.full((SEATS, count), _LAP)

    def advance(self) -> Step:
        step = self.league.step(self.weights, self._rival)
        self._outcomes[self._open[step.seats, step.tables], step.tables] = step.risk
        self._open[step.seats, step.tables] = self.steps % _LAP
        called, losers = step.calls
        self._outcomes[self._open[:, called], called] = np.arange(SEATS)[:, None] == losers
        self._open[:, called] = _LAP
        self._waiting.append(step)
        self.steps += 1
        if len(self._waiting) == _LAP:
            self._learn(self._waiting.popleft())
        self._change_rival()
        return step

    def _learn(self, step: Step) -> None:
        course, done = self.course, self.steps / self.course.steps
        entropy = course.first_entropy * (course.last_entropy / course.first_entropy) ** done
        outcome = self._outcomes[self.steps % _LAP, step.tables]
        slopes = gradient(self.weights, step.lesson, outcome, entropy)
        rate = course.rate * min(self.steps / _WARM_UP, 1) * (1 - done)
        self._optimiser.step(self.weights, slopes, rate)
        self.moves += len(outcome)

    def _change_rival(self) -> None:
        if self._snapshots is None:
            return
        if self.steps % max(self.course.steps // _SNAPSHOTS, 1) == 0:
            self._snapshots.append(_copy(self.weights))
        if self.steps % _RIVAL_STEPS == 0:
            self._rival = self._snapshots[self.league.tables.rng.integers(len(self._snapshots))]


def _copy(weights: Weights) -> Weights:
    return {name: values.copy() for name, values in weights.items()}
