"""Shares the games of a tuning between the generations of its search and its confirmation."""

from collections.abc import Iterator
from itertools import count, product
from math import isqrt
from typing import Self

from msgspec import Struct

from arena import seeds
from arena.formats.base import MATCH_GAMES, PlannedMatch

CANDIDATES = 12  # in a generation
_FEWEST_GENERATIONS = 4


class Budget(Struct, frozen=True):
    generations: int
    deal_sets: int  # of a generation. Each of its candidates plays a match on each.
    match_games: int
    games: int  # in all

    @classmethod
    def sized(cls, games: int, match_games: int | None) -> Self:
        """Give the search up to two thirds. More games buy both more generations and surer ones."""
        search = 2 * games // 3
        each = max(min(isqrt(search), search // (CANDIDATES * _FEWEST_GENERATIONS)), 1)
        length = min(match_games or MATCH_GAMES, each)
        deal_sets = each // length
        return cls(search // (CANDIDATES * deal_sets * length), deal_sets, length, games)

    @property
    def generation_games(self) -> int:
        return CANDIDATES * self.deal_sets * self.match_games

    @property
    def search_games(self) -> int:
        return self.generations * self.generation_games

    @property
    def confirmation_games(self) -> int:
        return (self.games - self.search_games) // 2 * 2  # Each deal is played twice.

    def matches(self, generation: int, field: int, seed: str) -> Iterator[PlannedMatch]:
        """Seat each candidate in turn in the same places, on deals that are this generation's own.

        The candidates are numbered first, and then the field.
        """
        before = generation * self.deal_sets
        random = seeds.schedule_random(seed, before)
        tables = {
            deal_set: random.sample(range(CANDIDATES, CANDIDATES + field), field)
            for deal_set in range(before + 1, before + self.deal_sets + 1)
        }
        numbers = count(before * CANDIDATES + 1)
        # The deals change fastest, since matches on the same ones can't run side by side.
        for candidate, (deal_set, others) in product(range(CANDIDATES), tables.items()):
            seat = deal_set % (field + 1)
            seating = (*others[:seat], candidate, *others[seat:])
            yield PlannedMatch(next(numbers), seating, deal_set, self.match_games)
