"""Perfect play for the last round, with one die each, looked up in solved tables."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from arena.bot import Action, Bid, Dudo, Rules, View

from .network import Array

MOVES: tuple[Bid | Dudo, ...] = (
    *(Bid(quantity, face) for quantity in (1, 2) for face in range(1, 7)),
    Dudo(),
)


def table_name(rules: Rules, palifico: bool) -> str:
    """Only these options bear on one round between two players."""
    if palifico:
        return "palifico"
    return f"{rules.aces}-{rules.raise_by}-{'aces' if rules.open_on_aces else 'no_aces'}"


def row(bids: Iterable[tuple[int, int]]) -> int:
    """Bids only rise, so the set of them tells their order too."""
    return sum(1 << (quantity - 1) * 6 + face - 1 for quantity, face in bids)


class Endgames:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._tables: dict[str, Array] = {}

    def moves(self, view: View) -> dict[Action, float]:
        """Each move that perfect play makes here, and its weight."""
        name = table_name(view.rules, view.palifico)
        if name not in self._tables:  # A match needs one at most, and all would slow its start.
            with np.load(self._path) as solved:
                self._tables[name] = solved[name]
        bids = row((bid.quantity, bid.face) for bid in view.bids)
        weights = self._tables[name][bids, view.dice[0] - 1].tolist()
        return {move: weight for move, weight in zip(MOVES, weights, strict=True) if weight}
