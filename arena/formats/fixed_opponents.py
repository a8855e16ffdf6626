"""A schedule in which every entrant meets the same fixed opponents, on the same deals.

No entrant's games depend on who else entered.
"""

from collections.abc import Iterator
from itertools import combinations, count, cycle, islice, product
from math import ceil, comb
from random import Random
from typing import ClassVar, Self

from msgspec import Struct

from arena.formats.base import MATCH_GAMES, Drawing, PlannedMatch


class FixedOpponents(Struct, frozen=True, tag="fixed_opponents"):
    """The entrants are numbered first, and then the opponents."""

    entrants: int
    opponents: int
    table_size: int
    match_games: int
    deal_sets: int
    sampled: ClassVar[bool] = False

    @classmethod
    def sized(
        cls, entrants: int, opponents: int, seats: int, games: int, match_games: int | None = None
    ) -> Self:
        """Find the smallest one in which each entrant plays at least `games`."""
        tables = comb(opponents, seats - 1)
        length = match_games or min(MATCH_GAMES, ceil(games / (tables * seats)))
        laps = ceil(games / (tables * seats * length))
        return cls(entrants, opponents, seats, length, laps * tables)

    @property
    def matches(self) -> int:
        return self.entrants * self.deal_sets * self.table_size

    @property
    def games_per_bot(self) -> int:
        return self.deal_sets * self.table_size * self.match_games

    def draw(
        self, duplicate_deals: bool, random: Random, progress: Drawing = lambda _: None
    ) -> Iterator[PlannedMatch]:
        """Give the matches in the order in which they are rated."""
        opponents = range(self.entrants, self.entrants + self.opponents)
        orders = []
        for group in islice(cycle(combinations(opponents, self.table_size - 1)), self.deal_sets):
            orders.append(random.sample(group, len(group)))
            progress(len(orders) / self.deal_sets)
        numbers = count(1)
        # The deals change fastest, since matches on the same ones can't run side by side.
        for turn, entrant in product(range(self.table_size), range(self.entrants)):
            for deal_set, order in enumerate(orders, 1):
                number, table = next(numbers), (entrant, *order)
                seating = table[turn:] + table[:turn]
                yield PlannedMatch(
                    number, seating, deal_set if duplicate_deals else number, self.match_games
                )
