"""Rolls hidden hands by what a bot believes of them."""

import random
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import combinations_with_replacement
from math import factorial, inf, prod

from arena.bot._view import View
from arena.perudo.moves import Hand
from arena.perudo.rules import FACES

# A weight for each face, or a function that says by how much a hand's own chance is multiplied.
Belief = Sequence[float] | Callable[[Hand], float]


def believed_hands(view: View, beliefs: Mapping[int, Belief], seed: int | None) -> dict[int, Hand]:
    """Roll a hand for each seat that has a belief, and dice that the view doesn't show."""
    if not isinstance(beliefs, Mapping):
        raise TypeError("beliefs is a dict by seat, as in {1: [1, 1, 1, 3, 1, 1]}.")
    counts = view.dice_counts
    for seat in beliefs.keys() - range(len(counts)):
        raise ValueError(f"This table has the seats 0 to {len(counts) - 1}, not {seat!r}.")
    choices = random.choices if seed is None else random.Random(f"beliefs {seed}").choices
    rolled = {}
    for seat in sorted(beliefs):
        belief, dice = beliefs[seat], counts[seat]
        if seat == view.seat or not dice:
            continue
        if callable(belief):
            hands = _hands(dice)
            weights = [ways * belief(hand) for hand, ways in hands.items()]
            (rolled[seat],) = choices(list(hands), _checked(weights, seat))
        elif hasattr(belief, "__len__") and len(belief) == 6 and not isinstance(belief, Mapping):
            rolled[seat] = tuple(choices(FACES, _checked(belief, seat), k=dice))
        else:
            raise ValueError(f"The belief about seat {seat} must be six weights or a function.")
    return rolled


@cache
def _hands(dice: int) -> dict[Hand, int]:
    """Give each sorted hand of so many dice, with the number of rolls that give it."""
    return {
        hand: factorial(dice) // prod(factorial(hand.count(face)) for face in set(hand))
        for hand in combinations_with_replacement(FACES, dice)
    }


def _checked(weights: Sequence[float], seat: int) -> Sequence[float]:
    if not (min(weights) >= 0 and 0 < sum(weights) < inf):  # NaN fails too.
        raise ValueError(
            f"The belief about seat {seat} must give finite weights of 0 or more, and not all 0."
        )
    return weights
