"""The order round each table, so that each bot follows each other about equally often.

A seed must always give the same schedule, so no change here may alter what is drawn from `random`.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations
from random import Random

from arena.formats.base import Drawing

Table = tuple[int, ...]

_ALL_ORDERS_UP_TO = 5  # seats; past that, there are too many to try
_WALKS = 8
_FEWEST_PASSES, _MOST_PASSES = 3, 200
_VISITS = 2000


def arrange(tables: list[Table], bots: int, random: Random, progress: Drawing) -> list[Table]:
    """Give each table in turn the order that is least like the others', over and over."""
    if len(tables[0]) == 2:
        return tables
    follows = [0] * bots**2  # how often one bot sits behind another, by `pairs`

    @lru_cache(maxsize=1 << 16)
    def pairs(table: Table) -> list[int]:
        return [one * bots + other for one, other in zip(table, table[1:] + table[:1], strict=True)]

    def count(table: Table, times: int) -> None:
        for pair in pairs(table):
            follows[pair] += times

    tables = list(tables)
    for table in tables:
        count(table, 1)
        progress(0)
    passes = min(max(_FEWEST_PASSES, _VISITS // len(tables)), _MOST_PASSES)
    for done in range(passes):
        for index, table in enumerate(tables):
            count(table, -1)
            few = len(table) <= _ALL_ORDERS_UP_TO
            orders = list(_every_order(table) if few else _walks(table, bots, follows, random))
            random.shuffle(orders)  # Ties must wander, or the search sticks.
            tables[index] = min(orders, key=lambda one: sum(map(follows.__getitem__, pairs(one))))
            count(tables[index], 1)
            progress((done + index / len(tables)) / passes)
    return tables


@lru_cache(maxsize=4096)
def _every_order(table: Table) -> list[Table]:
    return [table[:1] + rest for rest in permutations(table[1:])]


def _walks(table: Table, bots: int, follows: list[int], random: Random) -> Iterator[Table]:
    yield table
    for _ in range(_WALKS):
        standing = random.sample(table, len(table))
        order = [standing.pop()]
        while standing:
            order.append(min(standing, key=lambda bot: follows[order[-1] * bots + bot]))
            standing.remove(order[-1])
        yield tuple(order)
