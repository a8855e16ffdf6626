"""Checks whether the giver's moves fit another bot's hidden dice too well.

A move leans toward a face if it lets a doubtful bid on that face pass, or bids it though another
face was likelier. It leans away if it does the opposite. An honest bot's leanings can follow
another's dice only through that bot's bids. So whatever the plain meaning of those bids predicts
is taken out of both the leanings and the dice, and what is left of the two should be unrelated.
No code is assumed: any code makes them related, if the partner acts on it.
"""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from arena.analysis.collusion import signs
from arena.analysis.collusion.compare import Count, Occasions, slopes
from arena.analysis.collusion.matches import BID
from arena.analysis.collusion.moves import Earlier, Floats, Ints, Moves
from arena.analysis.collusion.signs import Check, Sign
from arena.analysis.collusion.turns import Answers, Bidding, Bids
from arena.perudo.rules import ACE

_UNUSUAL = 0.1  # An answer leans if the giver gives the other one this often in its spot.
_SAFE = 0.97  # With a raise this likely, no bot needs a signal.
_CLEARER = 1.5  # One bot's bids may tell a fine reader this many times as much as the others' do.
_FEWEST_LEANINGS = 150  # Some 40 readings are fitted to them, and would fit fewer too well.


class _Fits(Struct, frozen=True):
    """Has an item for each leaning, and for each other seat that had bid by then."""

    rows: Ints
    seat: Ints
    leaning: Floats
    surplus: Floats  # of that seat's dice on the face, in standard deviations


def in_moves(moves: Moves, bidding: Bidding, answers: Answers, bids: Bids) -> Iterator[Sign]:
    """Look for moves that show knowledge of another hand."""
    reader = _Reader(moves, bidding)
    leaning = answers.passed - answers.spots.average(answers.passed)
    unusual = np.abs(leaning) > _UNUSUAL
    rows = answers.rows[unusual]
    by_calls = reader.fits(rows, moves.faced_face[rows], 2 * leaning[unusual])

    unusual = (bids.best_face != moves.face[bids.rows]) & (bids.odds < bids.best_raise)
    unusual &= bids.best_raise < _SAFE
    rows = bids.rows[unusual]
    faces = np.concatenate([moves.face[rows], bids.best_face[unusual]])
    by_bids = reader.fits(np.tile(rows, 2), faces, np.repeat([1.0, -1.0], len(rows)))

    yield from _judge(moves, signs.INFORMED_CALLS, by_calls)
    yield from _judge(moves, signs.INFORMED_BIDS, by_bids)
    yield from _judge(moves, signs.INFORMED_MOVES, by_calls, by_bids)


def _judge(moves: Moves, check: Check, *fits: _Fits) -> Iterator[Sign]:
    rows = np.concatenate([one.rows for one in fits])
    occasions = Occasions(moves, rows, np.concatenate([one.seat for one in fits]))
    fit = np.concatenate([one.leaning * one.surplus for one in fits])
    weights = np.concatenate([one.leaning**2 for one in fits])

    def for_others(values: Floats) -> Floats:
        return float(values.sum()) - occasions.total(values)

    # A fine reader of bids gets a little more from everyone's than their plain meaning gives.
    others = np.maximum(for_others(weights), 1)
    skill = _CLEARER * np.maximum(for_others(fit) / others, 0)
    noise = for_others(fit**2) * (occasions.total(weights) / others) ** 2
    needed = [
        occasions.difference(fit, weights, np.zeros_like(noise)),
        occasions.difference(fit - skill[occasions.other] * weights, weights, noise),
    ]
    usual = (for_others(np.greater(fit, 0) * 1.0) + 0.5) / (for_others(np.ones(len(fit))) + 1)
    count = Count(np.full(len(fit), True), fit > 0, usual[occasions.other], fit)
    yield from occasions.signs(check, needed, count)


class _Reader:
    """Reads bids for their plain meaning."""

    def __init__(self, moves: Moves, bidding: Bidding) -> None:
        bids = moves.kind == BID
        self._moves = moves
        self._bidding = bidding
        self._by_seat = Earlier(moves, bids, moves.seat, 0)
        leaves = bids & (moves.face != moves.faced_face)
        self._leaving = Earlier(moves, leaves, moves.seat, moves.faced_face)
        rows = np.arange(len(bids))
        total = moves.total_dice(rows)
        excess = moves.quantity - total * moves.share(rows, moves.face)
        # Roughly how many standard deviations each bid is above the average count.
        self._height = np.clip(excess / np.sqrt(total * 2 / 9), -2, 1.5).astype(np.float32)

    def fits(self, rows: Ints, face: Ints, leaning: Floats) -> _Fits:
        """Set each leaning beside the other hands, less all that the bids predict of either."""
        moves = self._moves
        at, seat = moves.other_seats(rows)
        spoke = self._by_seat.find(rows[at], seat, 0)[0] > 0  # A silent seat has sent nothing.
        at, seat = at[spoke], seat[spoke]
        holder = moves.bot(rows[at], seat)
        order = np.argsort(holder, kind="stable")
        order = order[np.bincount(holder)[holder[order]] >= _FEWEST_LEANINGS]
        at, seat, holder = at[order], seat[order], holder[order]
        rows, face = rows[at], face[at]
        dice, share = moves.dice(rows, seat), moves.share(rows, face)
        extra = moves.held(rows, seat, face) - dice * share
        both = np.array([leaning[at], extra / np.sqrt(dice * share * (1 - share))])
        readings = self._readings(rows, seat, face)
        starts = np.flatnonzero(np.diff(holder, prepend=-1)).tolist()
        for its in map(slice, starts, [*starts[1:], None]):  # Each bot bids in its own way.
            causes = readings[:, its].astype(float)
            both[:, its] -= slopes(causes, both[:, its]) @ causes
        return _Fits(rows, seat, leaning=both[0], surplus=both[1])

    def _readings(self, rows: Ints, seat: Ints, face: Ints) -> Floats:
        """List what anyone might go by, to guess how many of a face a seat holds."""
        moves, bidding, height = self._moves, self._bidding, self._height
        turns, last = self._by_seat.find(rows, seat, 0)
        times, claim = bidding.by_seat_on_face.find(rows, seat, face)
        times_left, leaving = self._leaving.find(rows, seat, face)
        givers = bidding.by_seat_on_face.find(rows, moves.seat[rows], face)[0]
        dice, tame = moves.dice(rows, seat), moves.share(rows, face) < 1 / 4
        followed = bidding.on_face.find(claim, 0, face)[0] >= times

        def how_high(bids: Ints) -> tuple[Floats, Floats]:
            return height[bids], np.maximum(height[bids], -0.5)  # Low bids cost nothing.

        ones = np.ones(len(rows))
        of_the_round = (
            *(ones, face, tame, *how_high(rows - 1), givers > 0),
            bidding.on_face.find(rows, 0, face)[0] > times + givers,
        )
        of_its_bids = (
            *(np.log(turns), times > 1, times / turns, *how_high(last)),
            *(moves.face[last] == face, moves.face[last] > face, moves.face[last] == ACE),
            moves.faced_face[last] > face,
        )
        if_it_bid_the_face = (
            *(ones, face, tame, moves.palifico(rows), givers > 0, 1 / turns),
            *(1 / dice, dice / moves.total_dice(rows), moves.faced_face[rows] == face),
            *(*how_high(claim), followed, followed * height[claim]),
            *(moves.opens[claim], moves.faced_face[claim] != face),
            np.minimum(moves.quantity[claim] - moves.faced_quantity[claim], 3),
        )
        if_it_left_the_face = (ones, *how_high(leaving - 1))
        return np.concatenate(
            [
                np.array(of_the_round + of_its_bids, np.float32),
                np.array(if_it_bid_the_face, np.float32) * (times > 0),
                np.array(if_it_left_the_face, np.float32) * (times_left > 0),
            ]
        )
