"""A tournament's matches.

A table is a set of bots in one order. It plays one match for each rotation of that order, all
on the same deals. A lap is a list of tables in which every bot sits equally often.
"""

from collections.abc import Iterator
from itertools import combinations, count
from math import ceil, comb, gcd
from random import Random

from msgspec import Struct

from arena.formats.neighbours import Table, arrange
from arena.formats.sample import sample_tables

MATCH_GAMES = 10
# A sample this deep joins all the bots up, so that ratings compare across tables.
_FEWEST_SAMPLED_TABLES = 4


class PlannedMatch(Struct, frozen=True):
    number: int  # from 1
    seating: tuple[int, ...]
    deal_set: int  # Matches with the same one play the same deals.
    games: int


class Shape(Struct, frozen=True):
    """How large a schedule is."""

    bots: int
    table_size: int
    match_games: int
    laps: int
    tables_per_bot: int  # in one lap

    @property
    def every_combination(self) -> bool:
        return self.tables_per_bot == comb(self.bots - 1, self.table_size - 1)

    @property
    def matches(self) -> int:
        return self.laps * self.tables_per_bot * self.bots

    @property
    def games(self) -> int:
        return self.matches * self.match_games

    @property
    def games_per_bot(self) -> int:
        return self.games * self.table_size // self.bots


def shape_for(bots: int, table_size: int, games: int, match_games: int | None = None) -> Shape:
    """The smallest balanced schedule in which each bot plays at least `games`."""
    every = comb(bots - 1, table_size - 1)
    if table_size == 2 or every * table_size * (match_games or 1) <= games:
        # A bot needs several tables to sit behind each of its opponents.
        length = match_games or _length(games, max(every, table_size - 1) * table_size)
        return Shape(bots, table_size, length, ceil(games / (every * table_size * length)), every)
    step = table_size // gcd(bots, table_size)  # The seats must add up to whole tables.
    fewest = min(_round_up(_FEWEST_SAMPLED_TABLES, step), every)
    length = match_games or _length(games, fewest * table_size)
    tables = _round_up(ceil(games / (table_size * length)), step)
    return Shape(bots, table_size, length, 1, min(tables, every))


def plan(shape: Shape, duplicate_deals: bool, random: Random) -> Iterator[PlannedMatch]:
    """The matches in the order in which they are rated, which interleaves the tables."""
    tables = arrange([table for _ in range(shape.laps) for table in _lap(shape, random)], random)
    return _matches(shape, tables, duplicate_deals)


def _matches(shape: Shape, tables: list[Table], duplicate_deals: bool) -> Iterator[PlannedMatch]:
    per_lap = len(tables) // shape.laps
    numbers = count(1)
    for start in range(0, len(tables), per_lap):
        for turn in range(shape.table_size):
            for index, table in enumerate(tables[start : start + per_lap], start):
                number = next(numbers)
                deal_set = index + 1 if duplicate_deals else number
                yield PlannedMatch(number, table[turn:] + table[:turn], deal_set, shape.match_games)


def _lap(shape: Shape, random: Random) -> list[Table]:
    if shape.every_combination:
        tables = list(combinations(range(shape.bots), shape.table_size))
    else:
        tables = sample_tables(shape.bots, shape.table_size, shape.tables_per_bot, random)
    random.shuffle(tables)
    return tables


def _length(games: int, matches: int) -> int:
    return min(MATCH_GAMES, ceil(games / matches))


def _round_up(value: int, step: int) -> int:
    return ceil(value / step) * step
