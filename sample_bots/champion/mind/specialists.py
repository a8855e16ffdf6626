"""Which network plays which game. One that has fewer games to know plays them better."""

from pathlib import Path
from typing import NamedTuple, Self

from arena.bot import Rules

from .book import MOST_DICE, covers
from .network import Weights, load


class Specialists(NamedTuple):
    heads_up: Weights
    table: Weights
    general: Weights

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*(load(folder / f"{name}.npz") for name in cls._fields))

    def for_game(self, rules: Rules, players: int) -> Weights:
        """`players` is how many began the game: habits seen at a table read differently."""
        if players == 2:
            # It never met a strong opponent, so it plays only where the book can take over.
            return self.heads_up if covers(rules) and rules.dice <= MOST_DICE else self.general
        return self.table if rules.aces == "double" and rules.raise_by != "one" else self.general
