"""Chooses the move."""

import random
from pathlib import Path
from typing import Self

from arena.bot import Action, View

from .book import Book, duel_of, opener_of
from .endgame import Endgames
from .features import describe, move_at
from .habits import Habits, learn
from .ledger import Ledger
from .network import Weights, assess, without_slips
from .specialists import Specialists


class Champion:
    """Plays one seat for one match."""

    def __init__(self, networks: Specialists, book: Book, endgames: Endgames) -> None:
        self._networks, self._book, self._endgames = networks, book, endgames
        self._habits: list[Habits] = []
        self._ledgers: list[Ledger] = []

    @classmethod
    def load(cls, folder: Path) -> Self:
        book, endgames = Book(folder / "book"), Endgames(folder / "endgames.npz")
        return cls(Specialists.load(folder), book, endgames)

    def play(self, view: View) -> Action:
        # The arena seeds `random` from `view.seed`, so the mixing can be played again exactly.
        moves = self.moves(view)
        return random.choices(list(moves), list(moves.values()))[0]

    def moves(self, view: View) -> dict[Action, float]:
        """Each move that it might make, and its weight. Ask once for each turn."""
        self._remember(view)
        if view.total_dice == 2:
            return self._endgames.moves(view)
        if duel := duel_of(view):
            (other,) = (at for at, held in enumerate(view.dice_counts) if held and at != view.seat)
            if not self._ledgers[other].allows_bold(duel, opener_of(view) == view.seat):
                return self._book.moves(duel, view)
        return by_network(self._networks.for_game(view.rules, view.players), view, self._habits)

    def _remember(self, view: View) -> None:
        if not self._habits:
            self._habits = [Habits() for _ in range(view.players)]
            self._ledgers = [
                Ledger(self._book, view.rules, view.games, view.seat, view.players)
                for _ in self._habits
            ]
        for past in view.finished:
            learn(self._habits, past)
            others = [at for at, hand in enumerate(past.hands) if hand and at != view.seat]
            if len(others) == 1:
                self._ledgers[others[0]].note(past)


def by_network(weights: Weights, view: View, habits: list[Habits]) -> dict[Action, float]:
    choice = describe(view, habits)
    policy = without_slips(assess(weights, choice).policy)[:, 0].tolist()
    quantities = choice.quantities[:, 0].tolist()
    return {move_at(at, quantities[at]): weight for at, weight in enumerate(policy) if weight}
