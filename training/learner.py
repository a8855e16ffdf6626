"""Learning while playing: one move at every table, then one step down the gradient."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sample_bots.champion.mind.network import Array, Weights
from training.batch.position import SEATS
from training.gradient import output_slopes
from training.league import League, Step
from training.model import slopes, tensors
from training.optimiser import Optimiser
from training.players import Player

_WARM_UP = 50


class Course(NamedTuple):
    steps: int
    rate: float  # falls in a line to nothing
    first_entropy: float  # the reward for mixing, in dice; falls by a constant factor
    last_entropy: float


class Learner:
    """All the state of a run, so that a pickle of it between two calls resumes to the same end."""

    def __init__(
        self, league: League, weights: Weights, course: Course, rival: Callable[[], Player]
    ) -> None:
        self.league, self.course = league, course
        self.weights = {name: values.copy() for name, values in weights.items()}
        self.steps = self.moves = 0
        self._rival = rival
        self._optimiser = Optimiser(weights)

    def advance(self, steps: int) -> float:
        """Learn for so many steps. Returns the share of games that seat 0 won."""
        seats, rival = self.league.tables.seats, self._rival()
        # A move's outcome is known by its player's next turn, so at most a lap of the table later.
        lap = int(seats.max()) + 1
        outcomes = np.zeros((lap + 1, len(seats)), np.float32)
        # The row of `outcomes` that each seat's last move waits on. The spare row is for none.
        awaited = np.full((SEATS, len(seats)), lap)
        waiting: deque[Step] = deque()
        won = games = 0
        for now in range(steps + lap - 1):
            step = self.league.step(tensors(self.weights, learning=True), rival)
            mover = step.seats, step.tables
            outcomes[awaited[mover], step.tables] = step.risk
            awaited[mover] = now % lap
            called, losers = step.calls
            outcomes[awaited[:, called], called] = np.arange(SEATS)[:, None] == losers
            awaited[:, called] = lap
            waiting.append(step)
            if len(waiting) == lap:
                oldest = waiting.popleft()
                self._learn(oldest, outcomes[(now + 1) % lap, oldest.tables])
            won += len(step.won)
            games += len(step.ended)
        return won / max(games, 1)

    def _learn(self, step: Step, outcome: Array) -> None:
        course, done = self.course, self.steps / self.course.steps
        entropy = course.first_entropy * (course.last_entropy / course.first_entropy) ** done
        at_outputs = output_slopes(step.done.judged, step.lesson, outcome, entropy)
        self.steps += 1
        rate = course.rate * min(self.steps / _WARM_UP, 1) * (1 - done)
        # The slopes are those of the weights that made the move, a lap ago, which saves a pass.
        self._optimiser.step(self.weights, slopes(step.done, at_outputs), rate)
        self.moves += len(step.tables)
