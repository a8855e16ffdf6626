"""Chooses the move."""

import random
from pathlib import Path
from typing import Self

import numpy as np

from arena.bot import Action, Bid, Calza, Dudo, View

from .endgame import Endgames
from .features import describe
from .habits import Habits, learn
from .network import DUDO, Judgement, Weights, forward, judge, without_slips


class Champion:
    """Plays one seat for one match."""

    def __init__(self, weights: Weights, endgames: Endgames) -> None:
        self._weights = weights
        self._endgames = endgames
        self._habits: list[Habits] = []

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / "network.npz") as weights:
            return cls(dict(weights), Endgames(folder / "endgames.npz"))

    def play(self, view: View) -> Action:
        # The arena seeds `random` from `view.seed`, so the mixing can be played again exactly.
        moves = self.moves(view)
        return random.choices(list(moves), list(moves.values()))[0]

    def moves(self, view: View) -> dict[Action, float]:
        """Each move that it might make, and its weight. Ask once for each turn."""
        self._habits = self._habits or [Habits() for _ in range(view.players)]
        for past in view.finished:
            learn(self._habits, past)
        if view.total_dice == 2:
            return self._endgames.moves(view)
        choice = describe(view, self._habits)
        judged = judge(forward(self._weights, choice).outputs, choice)
        if _calza_pays(view, judged):
            return {Calza(): 1}
        quantities = choice.quantities[:, 0].tolist()
        return {
            Dudo() if move == DUDO else Bid(quantities[move], move % 6 + 1): weight
            for move, weight in enumerate(without_slips(judged.policy)[:, 0].tolist())
            if weight
        }


def _calza_pays(view: View, judged: Judgement) -> bool:
    """Training has no calza, but the network's beliefs are enough to price it, in dice."""
    if not view.bid or "calza" not in view.calls:
        return False
    # The lowest rung on the standing face is the same bid with one die more.
    exactly = judged.holds[DUDO, 0] - judged.holds[view.bid.face - 1, 0]
    gain = exactly * (len(view.dice) < view.rules.dice) - (1 - exactly)
    # Otherwise some die is lost, and one that an opponent loses is worth a share of one's own.
    risk = (judged.policy * judged.risk).sum()
    opponents = sum(map(bool, view.dice_counts)) - 1
    return bool(gain > (1 - risk) / opponents - risk)
