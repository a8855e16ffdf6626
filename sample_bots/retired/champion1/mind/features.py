"""From a view to the moves worth weighing, and to the numbers that the network reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.bot import Rules, View

from .habits import RECALL, Habits
from .network import RUNGS, Choice
from .odds import chance, counting

_IS_FACE = np.eye(6).tolist()


class _Face(NamedTuple):
    rungs: list[int]  # the quantities to weigh
    chances: list[float]
    legal: list[bool]
    features: list[float]


def describe(view: View, habits: Sequence[Habits]) -> Choice:
    dice, total, last = view.dice_counts, view.total_dice, view.bid
    circle = [*range(view.seat + 1, len(dice)), *range(view.seat)]
    others = [seat for seat in circle if dice[seat]]
    before, after = others[-1], others[0]
    held, hidden = counting(view.dice, view.palifico), total - len(view.dice)
    spans = {span.face - 1: (span.min, span.max) for span in view.legal}
    faces = [_face(view, face, held[face], *spans.get(face, (1, 0))) for face in range(6)]
    bidding = _bidding(view, habits, others)

    quantity, standing = (last.quantity, last.face - 1) if last else (0, 0)
    wild = standing > 0 and not view.palifico
    holds = chance(quantity - held[standing], hidden, wild)
    by_table = [
        *_steps(len(others)),
        *_steps(len(view.dice)),
        *_steps(dice[before]),
        *_steps(dice[after]),
        *rule_flags(view.rules),
        view.palifico,
        quantity > 0,
        holds,
        chance(quantity - held[standing] - 1, hidden, wild),
        chance(quantity, total, wild),
        min(total, 32) / 15,
        3 / total,
        min(held[0], 5) / 2,
        max([face.chances[0] * face.legal[0] for face in faces]),
        min(len(view.bids), RECALL + 1) / 6,
        len(view.bids) > 1,
        *[3 * leaning for leaning in habits[before].summary() + habits[after].summary()],
    ]
    by_face = [face.features + marks for face, marks in zip(faces, bidding, strict=True)]
    moves = [(face, rung) for rung in range(RUNGS) for face in faces]
    return Choice(
        np.array(by_face, np.float32).T[..., None],
        np.array(by_table, np.float32)[:, None],
        np.array(_IS_FACE[standing] if last else [0] * 6, np.float32)[:, None],
        np.array([face.rungs[rung] for face, rung in moves] + [quantity])[:, None],
        np.array([face.chances[rung] for face, rung in moves] + [holds], np.float32)[:, None],
        np.array([face.legal[rung] for face, rung in moves] + [quantity > 0])[:, None],
    )


def rule_flags(rules: Rules) -> list[bool]:
    return [
        rules.raise_by == "any",
        rules.raise_by == "one",
        rules.aces == "low",
        rules.aces == "high",
    ]


def _face(view: View, face: int, held: int, lowest: int, highest: int) -> _Face:
    hand, total, last = view.dice, view.total_dice, view.bid
    hidden, wild = total - len(hand), face > 0 and not view.palifico
    average = total * (1 + wild) / 6
    spread = average**0.5
    # The two lowest raises, then three near what the table should hold, however far off that is.
    leap = max(round(average) - 2, lowest + 2)
    rungs = [lowest, lowest + 1, leap, leap + 1, leap + 2]
    chances = [chance(quantity - held, hidden, wild) for quantity in rungs]
    legal = [quantity <= highest for quantity in rungs]
    can_bid = legal[0]
    features = [
        *_IS_FACE[face],
        *[odds * allowed for odds, allowed in zip(chances, legal, strict=True)],
        *_steps(held + 1),
        last is not None and last.face == face + 1,
        can_bid,
        min(hand.count(face + 1), 5) / 2,
        held - len(hand) * (1 + wild) / 6,
        max((lowest - average) / spread, -3) * can_bid / 2,
        chance(lowest, total, wild) * can_bid,
        (leap - average) / spread * legal[2] / 2,
        chance(lowest - held - 1, hidden, wild) * can_bid,
    ]
    return _Face(rungs, chances, legal, features)


def _bidding(view: View, habits: Sequence[Habits], others: list[int]) -> list[list[float]]:
    """For each face: who has bid it in this round, how lately and how boldly."""
    bids, total = view.bids, view.total_dice
    # Four marks each for my own bids, the player's before me, the next one's and all the rest's.
    first_mark = {others[0]: 8} | {others[-1]: 4, view.seat: 0}
    by_face = [[0.0] * 20 for _ in range(6)]
    for age, bid in enumerate(bids[: -RECALL - 1 : -1]):
        opened = age == len(bids) - 1
        chosen = opened or bids[-age - 2].face != bid.face
        latest = age <= len(others)  # of this bidder's
        marks, first = by_face[bid.face - 1], first_mark.get(bid.seat, 12)
        marks[first] += 0.5
        marks[first + 1] += chosen
        marks[first + 2] += latest
        marks[first + 3] += 2 - 2 * chance(bid.quantity, total, bid.face > 1 and not view.palifico)
        marks[16] += opened
        if bid.seat != view.seat:
            backing = view.dice_counts[bid.seat] * habits[bid.seat].honesty() / 4
            marks[17] += backing * latest
            marks[18] += backing * chosen
        marks[19] += 0 if latest else 0.8**age
    return by_face


def _steps(count: int) -> tuple[bool, ...]:
    return count > 1, count > 2, count > 3, count > 4
