"""Exact odds."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from math import comb


def chance(needed: int, hidden: int, wild: bool) -> float:
    """That at least `needed` of the hidden dice count, with aces wild or not."""
    if needed <= 0:
        return 1.0
    return _at_least(hidden, wild)[needed] if needed <= hidden else 0.0


def counting(hand: Sequence[int], palifico: bool) -> list[int]:
    """By face, the dice in a hand that count as it."""
    aces = hand.count(1)
    return [aces] + [hand.count(face) + (0 if palifico else aces) for face in range(2, 7)]


@cache
def _at_least(hidden: int, wild: bool) -> list[float]:
    hits = 1 + wild
    ways = [comb(hidden, k) * hits**k * (6 - hits) ** (hidden - k) for k in range(hidden, -1, -1)]
    return [total / 6**hidden for total in accumulate(ways)][::-1]
