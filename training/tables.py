"""Thousands of games at once, each a move further at every step."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arena.bot import Rules
from arena.perudo.bidding import legal_ranges
from sample_bots.champion.mind.features import rule_flags
from sample_bots.champion.mind.habits import RECALL
from sample_bots.champion.mind.network import Array
from training.batch.habits import TALLIES, habits, honesty, tally
from training.batch.position import DICE, FACES, SEATS, Position, counting, limits

_SEAT = np.arange(SEATS)[:, None]
# In place of a quantity.
CALLS_DUDO, CALLS_CALZA = 0, -1
NOBODY = -1


class Calls(NamedTuple):
    tables: Array
    losers: Array  # `NOBODY` after a calza that was right


class Tables:
    """Table `t` has `seats[t]` players, under `variants[variant[t]]`."""

    def __init__(
        self, seats: Array, variants: Sequence[Rules], variant: Array, rng: np.random.Generator
    ) -> None:
        if any(one.dice != DICE for one in variants):
            raise ValueError(f"These tables start with {DICE} dice in a hand.")
        count = len(seats)
        self.seats, self.variant, self.rng = seats, variant, rng
        self.all = np.arange(count)
        self.turn = np.zeros(count, np.intp)
        self.dice = np.zeros((SEATS, count), np.intp)
        self.hands = np.zeros((SEATS, 6, count), np.intp)
        self.counts = np.zeros((6, count), np.intp)  # by face, all the dice that count as it
        self.palifico = np.zeros(count, bool)
        self.quantities = np.zeros((RECALL + 1, count), np.intp)
        self.faces = np.zeros_like(self.quantities)
        self._bids = np.zeros(count, np.intp)
        self._tallies = np.zeros((2, TALLIES, SEATS, count), np.float32)
        self._habits = habits(self._tallies)
        self._limits = np.array([all_limits(rules) for rules in variants])
        self._flags = np.array([rule_flags(rules) for rules in variants])[variant].T.copy()
        self._always = np.array([rules.palifico == "always" for rules in variants])[variant]
        self._once = np.array([rules.palifico == "once" for rules in variants])[variant]
        self._has_calza = np.array([rules.calza for rules in variants])[variant]
        self._was_down_to_one = np.zeros((SEATS, count), bool)
        self.start_games(self.all)

    def start_games(self, tables: Array) -> None:
        self.dice[:, tables] = DICE * (self.seats[tables] > _SEAT)
        self._was_down_to_one[:, tables] = False
        self.turn[tables] = self.rng.integers(self.seats[tables])
        self._roll(tables)

    def forget(self, tables: Array) -> None:
        """A new match begins, between strangers."""
        self._tallies[..., tables] = 0
        self._habits[..., tables] = 0

    def position(self) -> Position:
        behind, players = self._behind(self.all)
        legal = self._limits[
            self.variant, self.palifico.astype(np.intp), self.quantities[0], self.faces[0]
        ]
        lowest, highest = legal.transpose(1, 2, 0).copy()
        highest = np.minimum(highest, self.dice.sum(axis=0))
        none = lowest > highest
        return Position(
            self.hands[self.turn, FACES, self.all],
            self.dice[behind, self.all],
            players,
            self.palifico.copy(),
            self._has_calza & ~self.palifico & (players > 2),
            self._bids.copy(),
            self.quantities.copy(),
            self.faces.copy(),
            np.where(none, 1, lowest),
            np.where(none, 0, highest),
            self._flags,
            honesty(self._habits)[behind, self.all],
            self._habits[:, behind[1], self.all],
            self._habits[:, behind[players - 1, self.all], self.all],
        )

    def play(self, quantity: Array, face: Array) -> Calls:
        """A legal move at every table. Restart the games that it ends."""
        tables = np.flatnonzero(quantity <= CALLS_DUDO)
        calza, callers = quantity[tables] == CALLS_CALZA, self.turn[tables]
        self._learn(tables[~calza])
        surplus = self.counts[self.faces[0, tables], tables] - self.quantities[0, tables]
        # Whoever gains or loses a die opens next.
        openers = np.where(calza | (surplus >= 0), callers, self._behind(tables)[0][1])
        right = calza & (surplus == 0)
        for recent, newest in ((self.quantities, quantity), (self.faces, face)):
            recent[1:] = recent[:-1]
            recent[0] = newest
        self._bids += 1
        self.dice[openers, tables] = np.minimum(self.dice[openers, tables] + 2 * right - 1, DICE)
        first_in_line = (self.turn + 1) % SEATS
        first_in_line[tables] = openers
        self.turn = _FIRST_IN[self._still_in(self.all), first_in_line]
        self._roll(tables)
        return Calls(tables, np.where(right, NOBODY, openers))

    def _learn(self, tables: Array) -> None:
        behind, players = self._behind(tables)
        quantities, faces = self.quantities.take(tables, 1), self.faces.take(tables, 1)
        hands = self.hands[behind[:, None], FACES, tables]
        seen = tally(hands, players, self.palifico[tables], quantities, faces)
        self._tallies[:, :, behind, tables] += seen
        self._habits[..., tables] = habits(self._tallies.take(tables, axis=-1))

    def _roll(self, tables: Array) -> None:
        rolled = self.rng.integers(6, size=(DICE, SEATS, 1, len(tables)))
        in_hand = np.arange(DICE)[:, None, None, None] < self.dice.take(tables, 1)[:, None]
        hands = ((rolled == FACES) & in_hand).sum(axis=0)
        opener = self.turn[tables], tables
        first_time = ~self._was_down_to_one[opener] & (_PLAYERS[self._still_in(tables)] > 2)
        palifico = self._always[tables] | self._once[tables] & first_time
        palifico &= self.dice[opener] == 1
        self._was_down_to_one[opener] |= self.dice[opener] == 1
        self.hands[..., tables], self.palifico[tables] = hands, palifico
        self.counts[:, tables] = counting(hands.sum(axis=0), palifico)
        self.quantities[:, tables] = self.faces[:, tables] = self._bids[tables] = 0

    def _still_in(self, tables: Array) -> Array:
        """A bit for each seat that has dice."""
        bits: Array = ((self.dice.take(tables, 1) > 0) << _SEAT).sum(axis=0)
        return bits

    def _behind(self, tables: Array) -> tuple[Array, Array]:
        """The seats back from the one on turn, any that are out last; and how many are in."""
        bits = self._still_in(tables)
        return _BEHIND[bits, self.turn[tables]].T.copy(), _PLAYERS[bits]


def all_limits(rules: Rules) -> list[list[list[tuple[list[int], list[int]]]]]:
    """The engine's own legal bids at a full table, by palifico and the last quantity and face."""
    most = SEATS * DICE
    return [
        [
            [limits(legal_ranges(rules, most, palifico, quantity, face)) for face in range(1, 7)]
            for quantity in range(most + 1)
        ]
        for palifico in (False, True)
    ]


def _in_order(step: int) -> Array:
    def seats(bits: int, first: int) -> list[int]:
        circle = [(first + step * away) % SEATS for away in range(SEATS)]
        return sorted(circle, key=lambda seat: not bits >> seat & 1)

    return np.array([[seats(bits, first) for first in range(SEATS)] for bits in range(2**SEATS)])


_BEHIND = _in_order(-1)
_FIRST_IN = _in_order(1)[..., 0]
_PLAYERS = np.array([bits.bit_count() for bits in range(2**SEATS)])
