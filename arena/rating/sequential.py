"""Tests of whether one bot beats another, which may be looked at after every lap of deals.

Each deal scores between -1 and 1. For each mean that the scores might have, gamblers bet against
it. Were that mean true, the chance that their wealth ever grew 1/error times would be at most
`error` (Ville's inequality). The means not yet ruled out are the interval, so it holds whenever
the test stops, and for scores of any distribution.

A gambler may bet on the score less some part of the deal's luck, which has the same mean and
varies less. Every bet and every such part is fixed before the lap, and no deal can ruin a gambler.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from arena.rating.games import Floats

Verdict = Literal["better", "worse", "same", "undecided"]

MOST_LUCK = 1.0  # on one deal, either way

_STEP = 0.001
_SIDES = np.array([1, -1])[:, None, None]  # Arrays are by side, gambler and mean.
_PARTS = np.linspace(0, 1, 21)
_MOST_AT_RISK = 0.99
_MOST_AT_RISK_BLIND = 0.9
_GAMBLERS = 7
_BLIND_DEALS = 10  # Until then, nothing is known of how much the scores vary.
# Of the score and the luck: a first guess, which counts as one deal.
_FIRST_COVARIANCE = np.array([[0.6, 0.3], [0.3, 0.3]])
# For normal scores, this is the bet that is likeliest to reach a target on time, by the share of
# the target in hand, in units of the standard deviation of all that is to come.
_SHARES = np.array([NormalDist().cdf(z / 10) for z in range(-60, 30)])
_BOLDNESS = np.array([NormalDist().pdf(z / 10) for z in range(-60, 30)]) / _SHARES


class _BettingTest(ABC):
    def __init__(self, error: float, margin: float, gamblers: int) -> None:
        self._error = error
        self._margin = margin
        self._means = np.arange(-999, 1000) / 1000
        self._log_wealth = np.zeros((2, gamblers, len(self._means)))
        self._deals = 0
        self._sums, self._products = np.zeros(2), np.zeros((2, 2))
        self._total = 0.0
        self.low, self.high = -1.0, 1.0

    def add(self, scores: Sequence[float], lucks: Sequence[float]) -> None:
        """Take in a lap. Each luck must have a mean of zero, and lie within `MOST_LUCK`."""
        variances = self._variances()
        bets, parts = self._bets(variances)
        for (score, luck), deals in Counter(zip(scores, lucks, strict=True)).items():
            self._log_wealth += deals * np.log1p(bets * (score - parts * luck - self._means))
        lap = np.array([scores, lucks])
        part = float(_PARTS[variances.argmin()]) if self._deals >= _BLIND_DEALS else 0
        self._total += sum(scores) - part * sum(lucks)
        self._deals += len(scores)
        self._sums += lap.sum(axis=1)
        self._products += lap @ lap.T
        # Out to the nearest means that are ruled out, and always round the estimate.
        standing = [*self._standing().tolist(), self.mean]
        self.low = max(round(min(standing) - _STEP, 3), -1.0)
        self.high = min(round(max(standing) + _STEP, 3), 1.0)

    @property
    def mean(self) -> float:
        """The mean score, with as much of each lap's luck taken out as had been best till then."""
        return min(max(self._total / (self._deals or 1), -1.0), 1.0)

    @property
    def verdict(self) -> Verdict:
        if self.low > 0:
            return "better"
        if self.high < 0:
            return "worse"
        return "same" if -self._margin <= self.low and self.high <= self._margin else "undecided"

    @abstractmethod
    def _bets(self, variances: Floats) -> tuple[Floats, Floats]:
        """Give the bets for the next lap, and the part of the luck that each gambler takes out."""

    @abstractmethod
    def _standing(self) -> Floats:
        """List the means that are not ruled out."""

    def _variances(self) -> Floats:
        """Estimate the variance of a score with each of `_PARTS` of its luck taken out."""
        spread = self._products - np.outer(self._sums, self._sums) / (self._deals or 1)
        (score, both), (_, luck) = (spread + _FIRST_COVARIANCE) / (self._deals + 1)
        variances: Floats = score - 2 * _PARTS * both + _PARTS**2 * luck
        return variances

    def _safe(self, stakes: Floats, parts: Floats) -> Floats:
        """Turn stakes into bets on each side, cut to what the worst deal could not ruin."""
        worst = 1 + parts * MOST_LUCK + _SIDES * self._means
        bets: Floats = _SIDES * np.minimum(stakes, _MOST_AT_RISK / worst)
        return bets

    def _keep(self, standing: NDArray[np.bool_]) -> None:
        self._means, self._log_wealth = self._means[standing], self._log_wealth[..., standing]


class SequentialTest(_BettingTest):
    """May stop at any lap. Each gambler bets as is best if the mean is wrong by a certain gap."""

    def __init__(self, error: float, margin: float) -> None:
        super().__init__(error, margin, _GAMBLERS)
        self._gaps = np.geomspace(0.16, min(margin / 2, 0.01), _GAMBLERS)[:, None]
        self._blind = True

    def _bets(self, variances: Floats) -> tuple[Floats, Floats]:
        if self._deals < _BLIND_DEALS:
            at_risk = _MOST_AT_RISK_BLIND / 2.0 ** np.arange(_GAMBLERS)[:, None]
            return _SIDES * at_risk / (1 + _SIDES * self._means), np.zeros(1)
        if self._blind:  # What they won blind says nothing of their gaps, so they share it out.
            self._blind = False
            pooled = np.logaddexp.reduce(self._log_wealth, axis=1, keepdims=True)
            self._log_wealth[:] = pooled - np.log(_GAMBLERS)
        stakes, parts = _best_bets(self._gaps, variances)
        return self._safe(stakes, parts), parts

    def _standing(self) -> Floats:
        wealth = np.exp(np.minimum(self._log_wealth, 100)).mean(axis=(0, 1))
        standing: NDArray[np.bool_] = wealth < 1 / self._error
        if self._blind:
            return self._means[standing]
        self._keep(standing)
        return self._means


class FixedTest(_BettingTest):
    """Is narrower at the last of so many deals, because every bet aims at that moment."""

    def __init__(self, error: float, margin: float, deals: int) -> None:
        super().__init__(error, margin, gamblers=1)
        self._planned = deals

    def _bets(self, variances: Floats) -> tuple[Floats, Floats]:
        width = 2 * np.sqrt(variances.min(keepdims=True) / self._planned)
        _, parts = _best_bets(width[:, None], variances)
        to_come = np.interp(parts, _PARTS, variances) * (self._planned - self._deals)
        shares = np.exp(self._log_wealth) * self._error / 2
        return self._safe(np.interp(shares, _SHARES, _BOLDNESS) / np.sqrt(to_come), parts), parts

    def _standing(self) -> Floats:
        self._keep(self._log_wealth.max(axis=(0, 1)) < np.log(2 / self._error))
        return self._means


def _best_bets(gaps: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """Give the stake and the part of the luck that make wealth grow fastest, for each gap.

    Taking out more luck widens the worst case, and so lowers the highest stake that is safe.
    """
    squares = variances + gaps**2
    stakes = np.minimum(gaps / squares, _MOST_AT_RISK / (1 + _PARTS * MOST_LUCK))
    best = (stakes * gaps - stakes**2 * squares / 2).argmax(axis=1, keepdims=True)
    return np.take_along_axis(stakes, best, axis=1), _PARTS[best]
