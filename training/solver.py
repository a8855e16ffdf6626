"""Solves a round with one die each, by discounted counterfactual regret minimisation (CFR).

It knows no rules: the legal moves and the winners all come from the arena's engine.
"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from arena.bot import Bid, Dudo, Rules, State
from sample_bots.champion.mind.endgame import MOVES, row, table_name
from sample_bots.champion.mind.network import Array

ITERATIONS = 1000
_DIE = range(1, 7)
_FULL = 2**16 - 1  # A table holds each chance in two bytes.

# By depth: for each edge and die, the chance that the player on turn takes that edge.
Strategy = list[Array]
Bids = tuple[tuple[int, int], ...]


class Level(NamedTuple):
    """The edges that leave all the positions with the same number of bids."""

    rows: Array  # by position, its row in a table
    first: Array  # by position, its first edge
    source: Array  # by edge, its position
    move: Array  # by edge, its index in `MOVES`
    raises: Array  # the edges that lead to the next level's positions, in order
    calls: Array  # the other edges
    payoffs: Array  # by call, the opener's die and the other die: +1 if the opener wins, or -1


class OneDieGame:
    def __init__(self, rules: Rules, palifico: bool | None = None) -> None:
        self._rules, self._palifico = rules, palifico
        self._showdowns: dict[tuple[int, tuple[int, int]], Array] = {}
        self._levels: list[Level] = []
        positions: list[Bids] = [()]
        while positions:
            positions = self._add_level(positions)

    def solve(self, iterations: int = ITERATIONS) -> Strategy:
        regrets = [np.zeros((len(level.move), 6)) for level in self._levels]
        average = [np.zeros_like(regret) for regret in regrets]
        current = self._normalised(regrets)

        def follow(depth: int, values: Array, reach: Array) -> Array:
            level, regret = self._levels[depth], regrets[depth]
            expected: Array = np.add.reduceat(current[depth] * values, level.first)
            regret += values - expected[level.source]
            regret *= np.where(regret > 0, 1 - 1 / (iteration**1.5 + 1), 0.5)
            average[depth] += iteration**2 * reach
            current[depth] = _in_proportion(level, np.maximum(regret, 0))
            return expected

        for iteration in range(1, iterations + 1):  # noqa: B007 - `follow` reads it
            for player in (0, 1):
                self._walk(current, player, follow)
        return self._normalised(average)

    def value(self, strategy: Strategy) -> float:
        """What the opener expects when both play this strategy."""

        def follow(depth: int, values: Array, reach: Array) -> Array:
            expected: Array = np.add.reduceat(strategy[depth] * values, self._levels[depth].first)
            return expected

        return self._walk(strategy, 0, follow)

    def exploitability(self, strategy: Strategy) -> float:
        """What an exact best response wins from it, averaged over the two seats."""

        def best(depth: int, values: Array, reach: Array) -> Array:
            most: Array = np.maximum.reduceat(values, self._levels[depth].first)
            return most

        return (self._walk(strategy, 0, best) + self._walk(strategy, 1, best)) / 2

    def to_table(self, strategy: Strategy) -> Array:
        """By row, die and move, as the champion reads it."""
        table = np.zeros((2 ** (len(MOVES) - 1), 6, len(MOVES)), np.uint16)
        for level, chances in zip(self._levels, strategy, strict=True):
            table[level.rows[level.source], :, level.move] = np.rint(chances * _FULL)
        return table

    def from_table(self, table: Array) -> Strategy:
        return self._normalised(
            [table[level.rows[level.source], :, level.move] / _FULL for level in self._levels]
        )

    def _walk(
        self, strategy: Strategy, player: int, decide: Callable[[int, Array, Array], Array]
    ) -> float:
        """The player's value. At its own turns, `decide` turns edges' values into positions'."""
        reach = np.ones((2, 1, 6))
        reaches = []
        for depth, level in enumerate(self._levels):
            reach = reach.take(level.source, axis=1)
            reach[depth % 2] *= strategy[depth]
            reaches.append(reach)
            reach = reach.take(level.raises, axis=1)
        below = np.zeros((0, 6))
        for depth, level in reversed(list(enumerate(self._levels))):
            payoffs = -level.payoffs.transpose(0, 2, 1) if player else level.payoffs
            values = np.empty((len(level.move), 6))
            values[level.raises] = below
            values[level.calls] = np.einsum(
                "cab,cb->ca", payoffs, reaches[depth][1 - player, level.calls]
            )
            if depth % 2 == player:
                below = decide(depth, values, reaches[depth][player])
            else:
                below = np.add.reduceat(values, level.first)
        return float(below.sum() / 36)

    def _normalised(self, weights: list[Array]) -> Strategy:
        return [_in_proportion(*pair) for pair in zip(self._levels, weights, strict=True)]

    def _add_level(self, positions: list[Bids]) -> list[Bids]:
        edges: list[tuple[int, Bid | Dudo]] = []
        for index, bids in enumerate(positions):
            view = self._state(1, 1, bids).view()
            edges += [(index, bid) for bid in view.legal_bids]
            edges += [(index, Dudo())] if "dudo" in view.calls else []
        source = np.array([index for index, _ in edges])
        is_call = np.array([isinstance(move, Dudo) for _, move in edges])
        payoffs = [self._showdown(positions[index]) for index in source[is_call]]
        self._levels.append(
            Level(
                np.array([row(bids) for bids in positions]),
                np.searchsorted(source, np.arange(len(positions))),
                source,
                np.array([MOVES.index(move) for _, move in edges]),
                np.flatnonzero(~is_call),
                np.flatnonzero(is_call),
                np.array(payoffs, float).reshape(-1, 6, 6),
            )
        )
        return [
            (*positions[index], (move.quantity, move.face))
            for index, move in edges
            if isinstance(move, Bid)
        ]

    def _showdown(self, bids: Bids) -> Array:
        key = (len(bids) % 2, bids[-1])  # Only the last bid and its bidder decide a call.
        if key not in self._showdowns:
            states = [self._state(*dice, bids) for dice in product(_DIE, _DIE)]
            for state in states:
                state.play(Dudo())
            self._showdowns[key] = np.array([1 if one.places[0] == 1 else -1 for one in states])
        return self._showdowns[key]

    def _state(self, opener_die: int, other_die: int, bids: Bids) -> State:
        hands = [[opener_die], [other_die]]
        return State.at(hands, bids, palifico=self._palifico, rules=self._rules, seed=0)


def every_endgame() -> Iterator[tuple[str, OneDieGame]]:
    """Each one-die game that some rule set can end in, by the name of its table."""
    yield table_name(Rules(), True), OneDieGame(Rules(), True)
    for aces in ("double", "low", "high"):
        for raise_by in ("up", "any", "one"):
            for open_on_aces in (True, False):
                rules = Rules(aces=aces, raise_by=raise_by, open_on_aces=open_on_aces)
                yield table_name(rules, False), OneDieGame(rules, False)


def _in_proportion(level: Level, weights: Array) -> Array:
    """Even, at a position where nothing has weight."""
    weights = weights + 1e-100
    shares: Array = weights / np.add.reduceat(weights, level.first)[level.source]
    return shares
