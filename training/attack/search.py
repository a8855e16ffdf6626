"""The best play for one round against a known player, by searching the bidding to come.

The search carries a *range*: for each hand that the target may hold, the chance that it was dealt
and would have bid as it has. Values are chances of winning the round, times the range's sum.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from arena.bot import Rules
from sample_bots.champion.mind.features import rule_flags
from sample_bots.champion.mind.habits import RECALL, Habits
from sample_bots.champion.mind.network import Array
from training.batch.position import SEATS, Position, counting
from training.hands import hands
from training.players import Player
from training.tables import all_limits

_POSITIONS = 4096  # The target is asked about so many at once.
_LINES = 1500


class Lines(NamedTuple):
    """Several ways that the round may have gone."""

    bids: Array  # by line, newest first, each as `quantity * 6 + face`; 0 before the opening
    ranges: Array  # by line and the target's hand
    made: int  # how many bids each has

    def select(self, chosen: Array | slice) -> "Lines":
        return Lines(self.bids[chosen], self.ranges[chosen], self.made)


class Search:
    """With `least` at 0 it is exact. Otherwise it plans to call dudo in any line that is rarer."""

    def __init__(
        self,
        target: Player,
        rules: Rules,
        palifico: bool,
        own: Array,
        its_dice: int,
        habits: Habits,
        least: float = 0.0,
    ) -> None:
        """`own` has the attacker's hands, by face and hand; `habits` are as the target has them."""
        self._target, self._rules, self._palifico, self._least = target, rules, palifico, least
        self._hands, self._habits = hands(its_dice), habits
        self._dice = its_dice, int(own[:, 0].sum())
        self._own = counting(own, np.array(palifico))
        held = counting(self._hands.showing, np.array(palifico))
        self._holds_at_least = (held.T[:, :, None] >= np.arange(its_dice + 2)).astype(float)
        self._lowest, self._highest = _limits(rules, palifico, sum(self._dice))
        every = np.arange(len(self._lowest))
        quantity, face = every // 6, every % 6
        self._legal = (quantity >= self._lowest[:, face]) & (quantity <= self._highest[:, face])

    def after(self, bids: Sequence[tuple[int, int]]) -> Lines:
        """Infer the target's hand from these bids, of which it made the last."""
        line = Lines(np.zeros((1, RECALL + 1), np.intp), self._hands.chances[None], 0)
        for index, (quantity, face) in enumerate(bids):
            bid, ranges = quantity * 6 + face - 1, line.ranges
            if (len(bids) - index) % 2:
                _, raised, _ = self._answers(line)
                ranges = raised.ranges[raised.bids[:, 0] == bid]
                # Rounding can hide a rare bid of its own, which then tells nothing.
                ranges = ranges if len(ranges) else line.ranges
            line = Lines(_with(line.bids, np.array([bid])), ranges, index + 1)
        return line._replace(ranges=line.ranges / line.ranges.sum())

    def by_move(self, line: Lines) -> Array:
        """By move and own hand. Move 0 is dudo, and one that can't be best may be undervalued."""
        values = np.full((len(self._legal), self._own.shape[1]), -1.0)
        values[0] = self._doubting(line)[0]
        _, bids, worth = self._bidding(line)
        values[bids] = worth
        return values

    def opening(self) -> Array:
        """By own hand, the value of a round that the attacker opens."""
        best: Array = self._best(self.after([]))[0]
        return best

    def replying(self) -> Array:
        """By own hand, the value of a round that the target opens."""
        _, raised, _ = self._answers(self.after([]))
        total: Array = self._best(raised).sum(axis=0)
        return total

    def _best(self, lines: Lines) -> Array:
        best = self._doubting(lines)
        at_once = max(_LINES // len(self._legal), 1)
        for first in range(0, len(best), at_once):
            source, _, worth = self._bidding(lines.select(slice(first, first + at_once)))
            np.maximum.at(best, first + source, worth)
        return best

    def _bidding(self, lines: Lines) -> tuple[Array, Array, Array]:
        """For each legal bid in each line: the line, the bid, and its value by own hand."""
        source, bid = np.nonzero(self._legal[lines.bids[:, 0]])
        if not len(bid):
            return source, bid, np.zeros((0, self._own.shape[1]))
        called, raised, answered = self._answers(
            Lines(_with(lines.bids[source], bid), lines.ranges[source], lines.made + 1)
        )
        worth = self._holding(bid, called)
        mass, doubting = raised.ranges.sum(axis=1), self._doubting(raised)
        at_most = worth + np.bincount(answered, mass, len(bid))[:, None]
        np.add.at(worth, answered, doubting)
        # A bid is looked into only if winning every raise would make it best for some hand.
        sure = self._doubting(lines)
        np.maximum.at(sure, source, worth)
        hopeful = (at_most - sure[source]).max(axis=1) > 1e-12
        deep = np.flatnonzero(hopeful[answered] & (mass > self._least))
        np.add.at(worth, answered[deep], self._best(raised.select(deep)) - doubting[deep])
        return source, bid, worth

    def _answers(self, lines: Lines) -> tuple[Array, Lines, Array]:
        """The target's turn: by line, the range that calls; its raises; and the line of each."""
        line, hand = np.nonzero(lines.ranges)
        answers = []
        for first in range(0, len(line), _POSITIONS):
            part = slice(first, first + _POSITIONS)
            at = self._position(lines.bids[line[part]], lines.made, hand[part])
            quantities, policy = self._target(at)
            move, row = np.nonzero(policy)
            answers.append((first + row, quantities[move, row] * 6 + move % 6, policy[move, row]))
        row, bid, chance = map(np.concatenate, zip(*answers, strict=True))
        line, hand, calls = line[row], hand[row], bid < 6
        reach = chance * lines.ranges[line, hand]
        called = np.zeros_like(lines.ranges)
        called[line[calls], hand[calls]] = reach[calls]
        found, which = np.unique((line * len(self._legal) + bid)[~calls], return_inverse=True)
        ranges = np.zeros((len(found), called.shape[1]))
        ranges[which, hand[~calls]] = reach[~calls]
        source, bid = np.divmod(found, len(self._legal))
        return called, Lines(_with(lines.bids[source], bid), ranges, lines.made + 1), source

    def _doubting(self, lines: Lines) -> Array:
        """By line and own hand, the value of dudo; or -1 where there is no bid to doubt."""
        standing = lines.bids[:, 0]
        fails = lines.ranges.sum(axis=1)[:, None] - self._holding(standing, lines.ranges)
        return np.where(standing[:, None] > 0, fails, -1.0)

    def _holding(self, bid: Array, ranges: Array) -> Array:
        """By bid and own hand, the part of that bid's range with which it holds."""
        tails = np.tensordot(ranges, self._holds_at_least, 1)[np.arange(len(bid)), bid % 6]
        needed = (bid[:, None] // 6 - self._own[bid % 6]).clip(0, tails.shape[1] - 1)
        return np.take_along_axis(tails, needed, axis=1)

    def _position(self, bids: Array, made: int, hand: Array) -> Position:
        def each(values: object, kind: type = np.float32) -> Array:
            return np.repeat(np.array(values, kind)[..., None], len(hand), axis=-1)

        habits = each(self._habits.summary())
        return Position(
            self._hands.showing[:, hand],
            each([*self._dice, *[0] * (SEATS - 2)], np.intp),
            each(2, np.intp),
            each(self._palifico, bool),
            each(False, bool),
            each(made, np.intp),
            np.ascontiguousarray(bids.T // 6),
            np.ascontiguousarray(bids.T % 6),
            self._lowest.T[:, bids[:, 0]],
            self._highest.T[:, bids[:, 0]],
            each(rule_flags(self._rules), bool),
            each([self._habits.honesty()] * SEATS),
            habits,
            habits,
        )


def _with(bids: Array, newest: Array) -> Array:
    return np.column_stack([newest, bids[:, :-1]])


@cache
def _limits(rules: Rules, palifico: bool, total: int) -> tuple[Array, Array]:
    """By the standing bid and a face, the lowest and highest legal quantity."""
    limits = np.array(all_limits(rules)[palifico][: total + 1]).reshape(-1, 2, 6)
    lowest, highest = limits[:, 0], np.minimum(limits[:, 1], total)
    return np.where(lowest > highest, 1, lowest), np.where(lowest > highest, 0, highest)
