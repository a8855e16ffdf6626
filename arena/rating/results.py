"""Finishing places as arrays, in batches of whole deals."""

from array import array
from collections.abc import Iterable, Iterator
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from arena.rating.tally import Outcome

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

_BATCH_GAMES = 4000  # So that memory does not grow with deals times bots.


class Results:
    """It takes 40 bytes for a game of four, and can be read more than once."""

    def __init__(self, outcomes: Iterable[Outcome], bots: int) -> None:
        self.bots = bots
        by_size: dict[int, array[int]] = {}
        for outcome in outcomes:
            row = by_size.setdefault(len(outcome.seating), array("i"))
            row.extend((outcome.deal_set, outcome.game, *outcome.seating, *outcome.places))
        self._tables = [
            np.frombuffer(rows, np.intc).reshape(-1, 2 + 2 * size)
            for size, rows in sorted(by_size.items())
        ]

    def __iter__(self) -> Iterator["Batch"]:
        for table in self._tables:
            order = np.argsort(table[:, 0], kind="stable")
            sets = table[order, 0]
            cuts = np.unique(np.searchsorted(sets, sets[::_BATCH_GAMES]))[1:]
            for rows in np.split(order, cuts):
                yield Batch(table[rows].astype(np.intp), self.bots)


class Batch:
    """Whole sets of deals. `seating` and `places` are by game and seat."""

    def __init__(self, rows: Ints, bots: int) -> None:
        self.seating, self.places = np.hsplit(rows[:, 2:], 2)
        self._bots = bots
        span = int(rows[:, 1].max()) + 1
        deals, self.deal = np.unique(rows[:, 0] * span + rows[:, 1], return_inverse=True)
        self.deals = len(deals)
        _, self.set_starts, self.set_of_deal = np.unique(
            deals // span, return_index=True, return_inverse=True
        )

    def by_deal(self, by_seat: NDArray[np.generic]) -> Floats:
        """Values by game and seat, added up by deal and bot."""
        cells = (self.deal[:, None] * self._bots + self.seating).ravel()
        sums = np.bincount(cells, by_seat.ravel().astype(float), self.deals * self._bots)
        return sums.reshape(self.deals, self._bots).astype(float)

    def duels(self) -> Iterator[tuple[int, Ints, Ints, NDArray[np.bool_]]]:
        """For each seat and each other: the seat, both bots, and whether it finished ahead."""
        for seat, other in permutations(range(self.seating.shape[1]), 2):
            ahead = self.places[:, seat] < self.places[:, other]
            yield seat, self.seating[:, seat], self.seating[:, other], ahead
