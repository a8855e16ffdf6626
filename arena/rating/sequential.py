"""A test of whether one bot beats another, which may be looked at after every deal.

Each deal scores between -1 and 1. For each mean that the scores might have, a gambler spreads a
stake over several bets against it. Were that mean true, the chance that the stake ever grew
1/error times would be at most `error` (Ville's inequality). The means not yet ruled out are the
interval, so it holds whenever the test stops, and for scores of any distribution.
"""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from statistics import NormalDist
from typing import Literal

import numpy as np

from arena.rating.games import Floats

Verdict = Literal["better", "worse", "same", "undecided"]

_MEANS = np.arange(-999, 1000) / 1000
_STAKES = 0.9 / 2.0 ** np.arange(7)[:, None]
# By bet and mean, scaled so that no score can lose the whole stake.
_BETS = np.vstack([_STAKES / (1 + _MEANS), -_STAKES / (1 - _MEANS)])


@lru_cache(maxsize=8)
def _log_gains(score: float) -> Floats:
    return np.log1p(_BETS * (score - _MEANS))


class SequentialTest:
    def __init__(self, error: float, margin: float) -> None:
        self._error = error
        self._margin = margin
        self._log_wealth = np.zeros(_BETS.shape)
        self._deals = 0
        self._total = 0.0
        self.low, self.high = -1.0, 1.0

    def add(self, scores: Iterable[float]) -> None:
        for score, deals in Counter(scores).items():
            self._log_wealth += deals * _log_gains(score)
            self._deals += deals
            self._total += deals * score
        # Most means are ruled out by one bet alone, and need no adding up.
        near = self._log_wealth.max(axis=0) < np.log(len(_BETS) / self._error)
        wealth = np.exp(self._log_wealth[:, near]).mean(axis=0)
        standing = _MEANS[near][wealth < 1 / self._error].tolist() or [self.mean]
        # Out to the nearest means that are ruled out.
        self.low, self.high = round(standing[0] - 0.001, 3), round(standing[-1] + 0.001, 3)

    @property
    def mean(self) -> float:
        return self._total / (self._deals or 1)

    @property
    def verdict(self) -> Verdict:
        if self.low > 0:
            return "better"
        if self.high < 0:
            return "worse"
        return "same" if -self._margin <= self.low and self.high <= self._margin else "undecided"


class FixedTest(SequentialTest):
    """Narrower, because each gambler aims to reach the target by the last of so many deals."""

    def __init__(self, error: float, margin: float, deals: int) -> None:
        super().__init__(error, margin)
        self._planned = deals
        self._squares = 0.0
        self._share = np.full((2, len(_MEANS)), error / 2)  # of the target

    def add(self, scores: Iterable[float]) -> None:
        variance = (0.5 + self._squares - self._total * self.mean) / (self._deals + 1)
        bets = np.interp(self._share, _SHARES, _BOLDNESS)
        bets /= np.sqrt(variance * (self._planned - self._deals))
        bets = np.minimum(bets, 0.9 / (1 + _SIDES * _MEANS)) * _SIDES * (self._share < 1)
        for score in scores:
            self._share *= 1 + bets * (score - _MEANS)
            self._deals += 1
            self._total += score
            self._squares += score**2
        standing = _MEANS[(self._share < 1).all(axis=0)].tolist() or [self.mean]
        self.low, self.high = round(standing[0] - 0.001, 3), round(standing[-1] + 0.001, 3)


_SIDES = np.array([[1], [-1]])
_SHARES = np.array([NormalDist().cdf(z / 10) for z in range(-60, 30)])
_BOLDNESS = np.array([NormalDist().pdf(z / 10) for z in range(-60, 30)]) / _SHARES
