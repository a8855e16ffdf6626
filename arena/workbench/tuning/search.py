"""Chooses the values to try, with CMA-ES. It plays no games.

The optimiser sees each param as a share of its range, from 0 to 1. It goes only by the order of a
generation's candidates and moves to a mean of the better half, so no lucky one carries it off.
"""

from collections.abc import Iterable, Sequence
from math import ceil, floor, log10

import numpy as np
from cmaes import CMA

from arena.perudo.deal import derive
from arena.protocol import Param
from arena.workbench.tuning.budget import CANDIDATES

_FIRST_SPREAD = 0.2
_FEWEST_STEPS = 50  # that rounding leaves in a range


class Search:
    def __init__(self, params: Sequence[Param], seed: str) -> None:
        self._params = params
        self._seed = seed
        start = np.array([_share(one, one.default) for one in params])
        bounds = np.array([[0.0, 1.0]] * len(params))
        self._optimiser = CMA(start, _FIRST_SPREAD, bounds, population_size=CANDIDATES)
        self._centres: list[list[float]] = []

    def ask(self) -> list[list[float]]:
        """Give the next generation's points. They depend only on the seed and on what was told."""
        label = f"generation {len(self._centres)}"
        self._optimiser.reseed_rng(int.from_bytes(derive(self._seed.encode(), label, 4)))
        return [self._optimiser.ask().tolist() for _ in range(CANDIDATES)]

    def tell(self, scored: Iterable[tuple[Sequence[float], float]]) -> None:
        """Take a generation's points, each with a score. Higher is better."""
        self._optimiser.tell([(np.array(point), -score) for point, score in scored])
        self._centres.append(self._optimiser.mean.tolist())

    def best(self) -> dict[str, float]:
        """Average the last third of the search's centres, since luck pushes each about."""
        return self.values(np.mean(self._centres[-ceil(len(self._centres) / 3) :], axis=0).tolist())

    def values(self, point: Sequence[float]) -> dict[str, float]:
        """Give the values at a point, rounded so that an author can type just what was played."""
        return {one.name: _value(one, at) for one, at in zip(self._params, point, strict=True)}


def _ends(param: Param) -> tuple[float, float]:
    """Give the start and the width of a range, in which each whole number has an equal share."""
    return param.lowest - param.whole / 2, param.highest - param.lowest + param.whole


def _share(param: Param, value: float) -> float:
    start, width = _ends(param)
    return (value - start) / width


def _value(param: Param, share: float) -> float:
    start, width = _ends(param)
    digits = 0 if param.whole else -floor(log10(width) - log10(_FEWEST_STEPS))
    value = min(max(round(start + share * width, digits), param.lowest), param.highest)
    return int(value) if param.whole else value + 0.0  # which turns -0.0 into 0.0
