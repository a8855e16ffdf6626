"""Games as arrays, grouped by deal.

Games on one deal are not independent, so every variance is taken over deals. What one bot did on
one deal, in however many games, is an appearance. Figures are added up by appearance, a few
thousand games at a time, so that memory does not grow with deals times bots.

Bots are renumbered as indices: the ranked bots, then the past ones, then one index that all the
fixed opponents share, and last one for every bot that is left out of the model.
"""

from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from arena.rating.tally import Outcome

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

_GAMES_AT_ONCE = 4000


class Games:
    """Holds outcomes to be read many times, in 40 bytes for a game of four."""

    def __init__(
        self,
        outcomes: Iterable[Outcome],
        *,
        ranked: Sequence[int],
        fixed: Collection[int],
        past: Collection[int],
    ) -> None:
        fitted = [*ranked, *sorted(set(past).difference(ranked, fixed))]
        self.ranked, self.fitted = len(ranked), len(fitted)
        self.left_out, self.indices = self.fitted + 1, self.fitted + 2
        index = dict.fromkeys(fixed, self.fitted) | {bot: at for at, bot in enumerate(fitted)}
        # By index: games forfeited, and games in which everyone else forfeited.
        self.forfeits, self.walkovers = [0] * self.indices, [0] * self.indices
        by_size: dict[int, array[int]] = {}
        for outcome in outcomes:
            seated = [index.get(bot, self.left_out) for bot in outcome.seating]
            if len(seated) not in by_size:
                by_size[len(seated)] = array("i")
            by_size[len(seated)].extend((outcome.deal_set, outcome.game, *seated, *outcome.places))
            if outcome.forfeits:
                self._count_forfeits(seated, outcome.forfeits)
        self._rows = [
            np.frombuffer(rows, np.intc).reshape(-1, 2 + 2 * size)
            for size, rows in sorted(by_size.items())
        ]

    def __iter__(self) -> Iterator["Deals"]:
        for rows in self._rows:
            order = np.argsort(rows[:, 0], kind="stable")
            sets = rows[order, 0]
            cuts = np.unique(np.searchsorted(sets, sets[::_GAMES_AT_ONCE]))[1:]
            for part in np.split(order, cuts):
                yield Deals(rows[part], self.indices)

    def _count_forfeits(self, seated: list[int], forfeits: Collection[int]) -> None:
        stayed = [bot for seat, bot in enumerate(seated) if seat not in forfeits]
        for seat in set(forfeits):
            self.forfeits[seated[seat]] += 1
        if len(stayed) == 1:
            self.walkovers[stayed[0]] += 1


class Deals:
    """The games of some whole sets of deals, at tables of one size.

    `finishers` (bots) and `appearances` are by place and game, with the winners in row 0. `bot`,
    `deal` and `deal_set` are by appearance, in order of deal.
    """

    def __init__(self, rows: NDArray[np.intc], indices: int) -> None:
        seating, places = np.hsplit(rows[:, 2:], 2)
        finishers = np.take_along_axis(seating, places.argsort(axis=1), axis=1)
        self.finishers: Ints = np.ascontiguousarray(finishers.T, np.intp)
        span = int(rows[:, 1].max()) + 1
        deals, deal = np.unique(rows[:, 0].astype(np.intp) * span + rows[:, 1], return_inverse=True)
        keys, appearances = np.unique(deal * indices + self.finishers, return_inverse=True)
        self.appearances: Ints = appearances.reshape(self.finishers.shape)
        self.deal: Ints = keys // indices
        self.bot: Ints = keys % indices
        self.deal_set: Ints = deals[self.deal] // span

    def total(self, appearances: Ints, values: Floats | None = None) -> Floats:
        """Add up the values by appearance, or with no values counts each appearance."""
        weights = None if values is None else values.ravel()
        return np.bincount(appearances.ravel(), weights, len(self.bot)).astype(float)
