"""A view as an array, and a move as an index: the same in `arena.env` and in a bot.

Trained policies depend on this layout, so it must never change. docs/learning.md lists it.
"""

import operator
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from arena.bot._actions import Action, move_for
from arena.bot._view import View
from arena.perudo.game import IllegalMoveError
from arena.perudo.moves import Bid, Calza, Dudo, Move
from arena.perudo.rules import Rules

__all__ = ["OBSERVATION_SIZE", "action_count", "action_mask", "decode", "encode", "observation"]

# These are the layout's own, and do not follow the rules' limits if those ever grow.
_MOST_DICE, _MOST_PLAYERS, _FACES = 10, 12, 6

# Where each part of an observation starts. A part by face has six places, for aces to 6s.
_HAND, _LOWEST, _LOWEST_HOLDS, _BID_FACE, _BID, _TABLE, _PLAYERS = 0, 6, 12, 18, 24, 27, 34
_PER_PLAYER = 1 + _FACES
OBSERVATION_SIZE = _PLAYERS + _MOST_PLAYERS * _PER_PLAYER

_CALLS = ("dudo", "calza")


def observation(view: View) -> NDArray[np.float32]:
    """Describe the round as this seat knows it, in numbers from 0 to 1."""
    seen = np.zeros(OBSERVATION_SIZE, np.float32)
    counts, total = view.dice_counts, view.total_dice
    for face in set(view.dice):
        seen[_HAND + face - 1] = view.dice.count(face) / _MOST_DICE
    for span in view.legal:
        seen[_LOWEST + span.face - 1] = span.min / total
        seen[_LOWEST_HOLDS + span.face - 1] = view.chance((span.min, span.face))
    if bid := view.bid:
        holds = view.chance(bid)
        exactly = holds - view.chance((bid.quantity + 1, bid.face))
        seen[_BID_FACE + bid.face - 1] = 1
        seen[_BID:_TABLE] = bid.quantity / total, holds, exactly

    # Backwards, and past those who are out, so that the last bidder has one place at any table.
    others = (seat % view.players for seat in range(view.seat - 1, view.seat - view.players, -1))
    seats = [view.seat, *(seat for seat in others if counts[seat])]
    seen[_TABLE:_PLAYERS] = (
        view.palifico,
        "calza" in view.calls,
        1 / total,
        counts[view.seat] / total,
        counts[seats[-1]] / total,
        len(seats) / _MOST_PLAYERS,
        len(view.bids) / (_FACES * total),
    )
    starts = {seat: _PLAYERS + at * _PER_PLAYER for at, seat in enumerate(seats)}
    for seat, start in starts.items():
        seen[start] = counts[seat] / _MOST_DICE
    for bid in view.bids:  # A later bid on a face is always the higher.
        seen[starts[bid.seat] + bid.face] = bid.quantity / total
    return seen


def action_count(players: int, rules: Rules) -> int:
    """Count the indices that a table needs. Each means the same at every table that has it."""
    return _index(players * rules.dice, face=1)


def action_mask(view: View) -> NDArray[np.int8]:
    """Give 1 at the index of each legal move, and 0 at the others."""
    mask = np.zeros(action_count(view.players, view.rules), np.int8)
    for call in view.calls:
        mask[_CALLS.index(call)] = 1
    for span in view.legal:
        mask[_index(0, span.face) : _index(span.max - span.min, span.face) + 1 : _FACES] = 1
    return mask


def decode(view: View, index: SupportsIndex) -> Move:
    """Give the move that an index stands for. Raise `IllegalMoveError` if it is masked."""
    index = operator.index(index)
    if index >= len(_CALLS):
        extra, below = divmod(index - len(_CALLS), _FACES)
        for span in view.legal:
            if span.face == below + 1 and span.min + extra <= span.max:
                return Bid(span.min + extra, span.face)
    elif index >= 0 and _CALLS[index] in view.calls:
        return Calza() if index else Dudo()
    raise IllegalMoveError(f"chose action {index}, which the mask does not allow.")


def encode(view: View, action: Action) -> int:
    """Give the index of whatever `play` may return. Raise `IllegalMoveError` if it has none."""
    move = move_for(action)
    if isinstance(move, Bid):
        for span in view.legal:
            if span.face == move.face and span.min <= move.quantity <= span.max:
                return _index(move.quantity - span.min, move.face)
    elif (call := "dudo" if isinstance(move, Dudo) else "calza") in view.calls:
        return _CALLS.index(call)
    raise IllegalMoveError(f"chose {move}, which is not legal here and so has no index.")


def _index(extra: int, face: int) -> int:
    """Place the bid that is `extra` dice above the lowest legal one on its face."""
    return len(_CALLS) + _FACES * extra + face - 1
