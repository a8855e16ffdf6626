"""A schedule in which all bots meet each other about equally often.

A table is a set of bots in one order. It plays one match for each rotation of that order, all
on the same deals. A lap is a list of tables in which every bot sits equally often.
"""

from collections.abc import Iterator
from itertools import combinations, count
from math import ceil, comb, gcd
from random import Random
from typing import Self

from msgspec import Struct

from arena.formats.base import MATCH_GAMES, Drawing, PlannedMatch
from arena.formats.neighbours import Table, arrange
from arena.formats.sample import sample_tables

# A sample this deep joins all the bots up, so that ratings compare across tables.
_FEWEST_SAMPLED_TABLES = 4


class RoundRobin(Struct, frozen=True, tag="round_robin"):
    bots: int
    table_size: int
    match_games: int
    laps: int
    tables_per_bot: int  # in one lap
    mixed: bool = False  # A table's bots change neighbours from match to match, as well as seats.

    @classmethod
    def sized(cls, bots: int, seats: int, games: int, match_games: int | None = None) -> Self:
        """Find the smallest one in which each bot plays at least `games`."""
        every = comb(bots - 1, seats - 1)
        if seats == 2 or every * seats * (match_games or 1) <= games:
            # A bot needs several tables to sit behind each of its opponents.
            length = match_games or _length(games, max(every, seats - 1) * seats)
            return cls(bots, seats, length, ceil(games / (every * seats * length)), every)
        step = table_step(bots, seats)
        fewest = min(round_up(_FEWEST_SAMPLED_TABLES, step), every)
        length = match_games or _length(games, fewest * seats)
        tables = round_up(ceil(games / (seats * length)), step)
        return cls(bots, seats, length, 1, min(tables, every))

    @property
    def sampled(self) -> bool:
        """Whether only some of the combinations of bots play."""
        return self.tables_per_bot < comb(self.bots - 1, self.table_size - 1)

    @property
    def matches(self) -> int:
        return self.laps * self.tables_per_bot * self.bots

    @property
    def games_per_bot(self) -> int:
        return self.laps * self.tables_per_bot * self.table_size * self.match_games

    def draw(
        self, duplicate_deals: bool, random: Random, progress: Drawing = lambda _: None
    ) -> Iterator[PlannedMatch]:
        """Give the matches in the order in which they are rated, which interleaves the tables."""
        tables = [table for _ in range(self.laps) for table in self._lap(random, progress)]
        tables = arrange(tables, self.bots, random, progress)
        per_lap = len(tables) // self.laps
        numbers = count(1)
        for start in range(0, len(tables), per_lap):
            for turn in range(self.table_size):
                for index, table in enumerate(tables[start : start + per_lap], start):
                    number, seating = next(numbers), self._seating(table, turn)
                    deal_set = index + 1 if duplicate_deals else number
                    yield PlannedMatch(number, seating, deal_set, self.match_games)

    def _seating(self, table: Table, turn: int) -> Table:
        if not self.mixed:
            return table[turn:] + table[:turn]
        # Williams's Latin square, whose first row is 0, 1, -1, 2, -2 and so on.
        steps = ((seat + 1) // 2 * (1 if seat % 2 else -1) for seat in range(len(table)))
        return tuple(table[(turn + step) % len(table)] for step in steps)

    def _lap(self, random: Random, progress: Drawing) -> list[Table]:
        progress(0)
        if self.sampled:
            size = (self.bots, self.table_size, self.tables_per_bot)
            tables = sample_tables(*size, random, lambda: progress(0))
        else:
            tables = list(combinations(range(self.bots), self.table_size))
        random.shuffle(tables)
        return tables


def _length(games: int, matches: int) -> int:
    return min(MATCH_GAMES, ceil(games / matches))


def table_step(bots: int, seats: int) -> int:
    """Give the fewest tables for each bot whose seats add up to whole tables."""
    return seats // gcd(bots, seats)


def round_up(value: int, step: int) -> int:
    return ceil(value / step) * step
