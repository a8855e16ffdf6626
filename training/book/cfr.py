"""Counterfactual regret minimisation (CFR), for all hands at once, compiled by Numba.

Each iteration, each player in turn tries all its moves against the other's policy, and shifts
towards those that did better. The average of its policies tends to one that can't be exploited.
A *range* gives, for each hand of the opponent's, the chance that it was dealt and played so far.
A value is the wins less the losses against a range, for each of the player's own hands.

The loops are written out because that is what Numba makes fast.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from sample_bots.champion.mind.book import CODES, MOST_DICE
from sample_bots.champion.mind.network import Array
from training.book.tree import PROBE, ROOT, Side, after, node_for

# A raise rarer than this is followed only now and then, and is otherwise valued from memory.
_RARE = np.float32(0.005)
# After a bid that the player itself seldom makes, up to ten times as much counts as rare.
_LEAST_HEED = np.float32(0.1)
_MEMORY_RATE = np.float32(0.5)
_FORGIVENESS = np.float32(0.7)  # A negative regret shrinks by this at each visit.
_ZERO, _ONE = np.float32(0), np.float32(1)
_COUNTS = MOST_DICE + 2


class _Scratch(NamedTuple):
    by_edge: Array  # by depth, edge and own hand
    values: Array  # by depth and own hand
    ranges: Array  # by depth and the opponent's hand
    tails: Array


@njit
def solve(opener: Side, other: Side, iterations: int, seed: int) -> None:
    np.random.seed(seed)
    for_opener, for_other = _scratch(opener, other), _scratch(other, opener)
    for iteration in range(1, iterations + 1):
        # Late policies count for most. Adding one to the average is slow, so most are left out.
        weight = np.float32(iteration**2 * (iteration % 3 == 0))
        for root in (ROOT, PROBE):
            for_opener.ranges[0] = other.chances
            _walk(opener, other, root, 0, for_opener, weight, _RARE)
        for edge in range(opener.first[PROBE + 1]):
            dealt = opener.chances * opener.policy[edge]
            opener.average[edge] += weight * dealt
            followed = min(dealt.sum() / _RARE, _ONE)
            if opener.code[edge] and np.random.random() < followed:
                for_other.ranges[0] = dealt / followed
                node = node_for(other, opener.code[edge])
                _walk(other, opener, node, 0, for_other, weight, _RARE)


@njit
def _scratch(me: Side, it: Side) -> _Scratch:
    return _Scratch(
        np.zeros((CODES, CODES, len(me.chances)), np.float32),
        np.zeros((CODES, len(me.chances)), np.float32),
        np.zeros((CODES, len(it.chances)), np.float32),
        np.zeros(2 * _COUNTS, np.float32),
    )


@njit(fastmath=True, error_model="numpy", _nrt=False)
def _walk(
    me: Side, it: Side, node: int, depth: int, at: _Scratch, weight: float, rare: np.float32
) -> None:
    """Value a node against `at.ranges[depth]`, into `at.values[depth]`, and learn from it."""
    me.visits[node] += 1
    line, first, last = me.line[node], me.first[node], me.first[node + 1]
    reach, onward, deeper = at.ranges[depth], at.ranges[depth + 1], at.values[depth + 1]
    for edge in range(first, last):
        code, value = me.code[edge], at.by_edge[depth, edge - first]
        if not code:
            if line:
                _showdown(me, it, line % CODES, reach, -_ONE, at.tails, value)
            else:  # The probe declines, and takes the value that the root has just left here.
                for hand in range(len(value)):
                    value[hand] = at.values[0, hand]
            continue
        answer = it.node_at[after(line, code)] - 1
        if answer < 0:
            _showdown(me, it, code, reach, _ONE, at.tails, value)
            continue
        _follow(it, it.first[answer], reach, weight, onward)
        _showdown(me, it, code, onward, _ONE, at.tails, value)
        rarer = rare / _heed(me, edge)
        lot = np.random.random()  # One draw for all the raises spreads the visits evenly.
        for raised in range(it.first[answer] + 1, it.first[answer + 1]):
            mass = _follow(it, raised, reach, weight, onward) if it.played[raised] else _ZERO
            if mass == 0:
                continue
            child = me.node_at[after(it.line[answer], it.code[raised])] - 1
            if child >= 0:
                for hand in range(len(value)):
                    value[hand] += mass * me.worth[child, hand]
            followed = min(mass / rarer, _ONE)
            lot -= float(followed)
            if lot < 0:
                lot += 1
                child = node_for(me, after(it.line[answer], it.code[raised]))
                for hand in range(len(onward)):
                    onward[hand] /= followed
                _walk(me, it, child, depth + 1, at, weight, rarer)
                mass /= followed
                rate = (_MEMORY_RATE if me.visits[child] > 1 else _ONE) / mass
                for hand in range(len(value)):
                    surprise = deeper[hand] - mass * me.worth[child, hand]
                    value[hand] += surprise
                    me.worth[child, hand] += rate * surprise
    _learn(me, first, last, at.by_edge[depth], at.values[depth], deeper)


@njit(fastmath=True, inline="always")
def _heed(me: Side, edge: int) -> np.float32:
    share = _ZERO
    if me.played[edge]:
        for hand in range(len(me.chances)):
            share += me.chances[hand] * me.policy[edge, hand]
    heed: np.float32 = max(np.sqrt(share), _LEAST_HEED)
    return heed


@njit(fastmath=True, inline="always")
def _follow(it: Side, edge: int, reach: Array, weight: float, onward: Array) -> np.float32:
    """Find the range that takes this edge, and its sum. It counts towards the average too."""
    mass = _ZERO
    for hand in range(len(reach)):
        onward[hand] = reach[hand] * it.policy[edge, hand]
        mass += onward[hand]
    if mass > 0 and weight > 0:
        for hand in range(len(reach)):
            it.average[edge, hand] += weight * onward[hand]
    return mass


@njit(fastmath=True, inline="always")
def _showdown(
    me: Side, it: Side, code: int, reach: Array, sign: np.float32, tails: Array, value: Array
) -> None:
    """The value of a bid that is doubted: to its bidder, or with a `sign` of -1 to the caller."""
    quantity, face = code // 6, code % 6
    for needed in range(min(max(quantity - MOST_DICE, 0), _COUNTS), min(quantity + 1, _COUNTS)):
        total = _ZERO
        for hand in range(len(reach)):
            total += reach[hand] * it.has[face, needed, hand]
        tails[needed] = sign * total
    for held in range(MOST_DICE + 1):
        tails[_COUNTS + held] = tails[min(max(quantity - held, 0), _COUNTS - 1)]
    for hand in range(len(value)):
        value[hand] = tails[_COUNTS + me.held[face, hand]]


@njit(fastmath=True, error_model="numpy", _nrt=False)
def _learn(me: Side, first: int, last: int, by_edge: Array, value: Array, total: Array) -> None:
    """Find the node's value, and then play each edge as much as not playing it is regretted."""
    for hand in range(len(value)):
        value[hand] = total[hand] = 0
    for edge in range(first, last):
        if me.played[edge]:
            for hand in range(len(value)):
                value[hand] += by_edge[edge - first, hand] * me.policy[edge, hand]
    for edge in range(first, last):
        for hand in range(len(value)):
            regret = me.regret[edge, hand] + by_edge[edge - first, hand] - value[hand]
            me.regret[edge, hand] = max(regret, regret * _FORGIVENESS)
            total[hand] += max(regret, _ZERO)
    for hand in range(len(value)):
        total[hand] = _ONE / total[hand] if total[hand] > 1e-20 else _ZERO
    for edge in range(first, last):
        taken = _ZERO
        for hand in range(len(value)):
            share = max(me.regret[edge, hand], _ZERO) * total[hand]
            me.policy[edge, hand] = share if total[hand] > 0 else me.policy[edge, hand]
            taken += me.policy[edge, hand]
        me.played[edge] = taken > 0
