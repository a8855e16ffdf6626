"""A sample of tables in which all bots sit equally often and pairs meet about equally often."""

from collections.abc import Callable
from itertools import combinations
from math import ceil, comb, floor
from random import Random

_SWAPS_PER_TABLE = 60
_FEWEST_SWAPS = 30_000


def sample_tables(
    bots: int, size: int, tables_per_bot: int, random: Random, at_work: Callable[[], None]
) -> list[tuple[int, ...]]:
    """Draw the tables. `at_work` is called all along, since a large sample takes minutes."""
    sample = _Sample(bots, random)
    for _ in range(bots * tables_per_bot // size):
        sample.add_table(size)
        at_work()
    sample.even_out(at_work)
    return [tuple(table) for table in sample.tables]


class _Sample:
    def __init__(self, bots: int, random: Random) -> None:
        self.tables: list[list[int]] = []
        self._bots = range(bots)
        self._random = random
        self._waiting: list[int] = []
        self._met = [[0] * bots for _ in self._bots]
        self._sits_at: list[list[int]] = [[] for _ in self._bots]

    def add_table(self, size: int) -> None:
        """Seat the bots that know each other least. Nobody sits again until everyone has."""
        table: list[int] = []
        while len(table) < size:
            self._waiting = self._waiting or self._random.sample(self._bots, len(self._bots))
            free = (bot for bot in self._waiting if bot not in table)
            bot = min(free, key=lambda bot: sum([self._met[bot][other] for other in table]))
            for other in table:
                self._meet(bot, other, 1)
            table.append(bot)
            self._waiting.remove(bot)
            self._sits_at[bot].append(len(self.tables))
        self.tables.append(table)

    def even_out(self, at_work: Callable[[], None]) -> None:
        """Try swaps that part the pairs who meet too often and join those who meet too seldom."""
        met, choice = self._met, self._random.choice
        mean = sum(map(sum, met)) / 2 / comb(len(met), 2)
        fair = range(floor(mean), ceil(mean) + 1)
        swaps = max(_FEWEST_SWAPS, _SWAPS_PER_TABLE * len(self.tables))
        while swaps > 0 and (
            uneven := [(a, b) for a, b in combinations(self._bots, 2) if met[a][b] not in fair]
        ):
            for _ in range(len(uneven) + 2 * len(met)):
                swaps -= 1
                at_work()
                one, other = self._random.sample(choice(uneven), 2)
                if met[one][other] >= fair.stop:
                    here = choice([at for at in self._sits_at[one] if other in self.tables[at]])
                    self._try_swap(one, here, choice(self._bots))
                elif met[one][other] < fair.start:
                    here = choice(self._sits_at[one])
                    self._try_swap(choice(self.tables[here]), here, other)

    def _try_swap(self, one: int, here: int, other: int) -> None:
        """Trade places with `other` unless that raises the sum of squared meetings."""
        there = self._random.choice(self._sits_at[other])
        ours, theirs, met = self.tables[here], self.tables[there], self._met
        if one in theirs or other in ours:
            return
        # For each bot that stays at just one of the tables: who leaves it, and who joins it.
        changes = [(bot, one, other) for bot in ours if bot != one and bot not in theirs]
        changes += [(bot, other, one) for bot in theirs if bot != other and bot not in ours]
        if sum([met[bot][joins] - met[bot][leaves] + 1 for bot, leaves, joins in changes]) > 0:
            return
        ours[ours.index(one)], theirs[theirs.index(other)] = other, one
        self._sits_at[one][self._sits_at[one].index(here)] = there
        self._sits_at[other][self._sits_at[other].index(there)] = here
        for bot, leaves, joins in changes:
            self._meet(bot, leaves, -1)
            self._meet(bot, joins, 1)

    def _meet(self, one: int, other: int, times: int) -> None:
        self._met[one][other] += times
        self._met[other][one] += times
