"""The order round each table, so that each bot follows each other about equally often."""

from collections import Counter
from collections.abc import Iterator
from itertools import permutations
from random import Random

Table = tuple[int, ...]
_Follows = Counter[tuple[int, int]]

_ALL_ORDERS_UP_TO = 5  # seats; past that, there are too many to try
_WALKS = 8
_FEWEST_PASSES, _MOST_PASSES = 3, 200
_VISITS = 2000


def arrange(tables: list[Table], random: Random) -> list[Table]:
    """Each table in turn takes the order that is least like the others', over and over."""
    tables = list(tables)
    follows: _Follows = Counter(pair for table in tables for pair in _pairs(table))
    for _ in range(min(max(_FEWEST_PASSES, _VISITS // len(tables)), _MOST_PASSES)):
        for index, table in enumerate(tables):
            follows.subtract(_pairs(table))
            orders = list(_orders(table, follows, random))
            random.shuffle(orders)  # Ties must wander, or the search sticks.
            tables[index] = min(orders, key=lambda order: sum(follows[p] for p in _pairs(order)))
            follows.update(_pairs(tables[index]))
    return tables


def _pairs(table: Table) -> Iterator[tuple[int, int]]:
    return zip(table, table[1:] + table[:1], strict=True)


def _orders(table: Table, follows: _Follows, random: Random) -> Iterator[Table]:
    if len(table) <= _ALL_ORDERS_UP_TO:
        yield from (table[:1] + rest for rest in permutations(table[1:]))
        return
    yield table
    for _ in range(_WALKS):
        standing = random.sample(table, len(table))
        order = [standing.pop()]
        while standing:
            order.append(min(standing, key=lambda bot: follows[order[-1], bot]))
            standing.remove(order[-1])
        yield tuple(order)
