"""Every hand of a given size, in the book's order."""

from functools import cache
from math import factorial, prod
from typing import NamedTuple

import numpy as np

from sample_bots.champion.mind.book import MOST_DICE, all_hands
from sample_bots.champion.mind.network import Array

_PLACES = (MOST_DICE + 1) ** np.arange(6)


class Hands(NamedTuple):
    showing: Array  # by face and hand
    chances: Array


@cache
def hands(dice: int) -> Hands:
    showing = [[hand.count(face) for face in range(1, 7)] for hand in all_hands(dice)]
    orders = [factorial(dice) // prod(map(factorial, counts)) for counts in showing]
    return Hands(np.array(showing).T, np.array(orders) / 6**dice)


def hand_numbers(showing: Array) -> Array:
    """From the dice that show each face to the hand's place among those of its size."""
    numbers: Array = _numbers()[_PLACES @ showing]
    return numbers


@cache
def _numbers() -> Array:
    numbers = np.zeros((MOST_DICE + 1) ** 6, np.intp)
    for dice in range(1, MOST_DICE + 1):
        numbers[_PLACES @ hands(dice).showing] = range(len(all_hands(dice)))
    return numbers
