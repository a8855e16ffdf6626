"""What the player on turn knows, as arrays, and the exact odds that follow from it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from arena.bot import Range
from sample_bots.champion.mind.habits import RECALL
from sample_bots.champion.mind.network import Array

SEATS = 6
DICE = 5
FACES = np.arange(6)[:, None]
# By bid, newest first, and by the players still in: how many seats back its bidder sits.
BIDDER = np.arange(1, RECALL + 1)[:, None] % np.arange(SEATS + 1).clip(1)


class Position(NamedTuple):
    """Seats count backwards from the player on turn, and skip those who are out."""

    hand: Array  # by face, the dice that show it
    dice: Array  # by seat, with zeros after the last
    players: Array
    palifico: Array
    calza: Array  # whether this round allows it
    bids: Array  # how many there have been
    quantities: Array  # by bid, newest first, with zeros after the opening; one more than `RECALL`
    faces: Array
    lowest: Array  # by face, the legal quantities; `highest` is 0 where there are none
    highest: Array
    rules: Array  # see `rule_flags`
    honesty: Array  # by seat, the dice beyond the average that have stood behind its bids
    before: Array  # the habits of the player before
    after: Array  # and of the player after

    def select(self, tables: Array) -> "Position":
        return Position(*(field.take(tables, axis=-1) for field in self))


def limits(legal: Iterable[Range]) -> tuple[list[int], list[int]]:
    """A position's `lowest` and `highest`."""
    lowest, highest = [1] * 6, [0] * 6
    for span in legal:
        lowest[span.face - 1], highest[span.face - 1] = span.min, span.max
    return lowest, highest


def wild_for(faces: Array, palifico: Array) -> Array:
    """1 where aces count towards the face, and otherwise 0."""
    wild: Array = ((faces > 0) & ~palifico).astype(np.intp)
    return wild


def counting(hands: Array, palifico: Array) -> Array:
    """From the dice that show each face to the dice that count as it."""
    held: Array = hands + hands[..., :1, :] * wild_for(FACES, palifico)
    return held


def chance(needed: Array, hidden: Array, wild: Array) -> Array:
    """That at least `needed` of the hidden dice count."""
    needed = np.minimum(np.maximum(needed, 0), _SIDE - 1)
    found: Array = _TAILS.take((wild * _SIDE + hidden) * _SIDE + needed)
    return found


def _tails() -> Array:
    hit = np.array([[1 / 6], [1 / 3]])
    tails = np.zeros((2, _SIDE, _SIDE))
    tails[:, :, 0] = 1
    for hidden in range(1, _SIDE):
        fewer = tails[:, hidden - 1]
        tails[:, hidden, 1:] = hit * fewer[:, :-1] + (1 - hit) * fewer[:, 1:]
    return tails


_SIDE = SEATS * DICE + 2
_TAILS = _tails()
