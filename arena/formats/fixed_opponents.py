"""A schedule in which every entrant meets the same fixed opponents, on the same deals.

No entrant's games depend on who else entered.
"""

from collections.abc import Iterator
from itertools import combinations, count, cycle, islice, product
from math import ceil, comb
from random import Random

from msgspec import Struct

from arena.formats.round_robin import MATCH_GAMES, PlannedMatch


class Gauntlet(Struct, frozen=True):
    """How large it is. The entrants are numbered first, and then the opponents."""

    entrants: int
    opponents: int
    table_size: int
    match_games: int
    deal_sets: int

    @property
    def matches(self) -> int:
        return self.entrants * self.deal_sets * self.table_size

    @property
    def games(self) -> int:
        return self.matches * self.match_games

    @property
    def games_per_bot(self) -> int:
        return self.games // self.entrants


def gauntlet_for(
    entrants: int, opponents: int, table_size: int, games: int, match_games: int | None = None
) -> Gauntlet:
    tables = comb(opponents, table_size - 1)
    length = match_games or min(MATCH_GAMES, ceil(games / (tables * table_size)))
    laps = ceil(games / (tables * table_size * length))
    return Gauntlet(entrants, opponents, table_size, length, laps * tables)


def plan_gauntlet(shape: Gauntlet, duplicate_deals: bool, random: Random) -> Iterator[PlannedMatch]:
    opponents = range(shape.entrants, shape.entrants + shape.opponents)
    groups = islice(cycle(combinations(opponents, shape.table_size - 1)), shape.deal_sets)
    orders = [random.sample(group, len(group)) for group in groups]
    numbers = count(1)
    # The deals change fastest, since matches on the same ones can't run side by side.
    for turn, entrant in product(range(shape.table_size), range(shape.entrants)):
        for deal_set, order in enumerate(orders, 1):
            number, table = next(numbers), (entrant, *order)
            seating = table[turn:] + table[:turn]
            yield PlannedMatch(
                number, seating, deal_set if duplicate_deals else number, shape.match_games
            )
