"""From a solved round to its page: rounded, and without what is never reached."""

import numpy as np
from numba import njit

from sample_bots.champion.mind.book import CODES, LINES, Duel, Page
from sample_bots.champion.mind.network import Array
from training.book.cfr import solve
from training.book.tree import PROBE, Side, after, sides

# The parts for a chance of 1. A page of up to six dice is small, so it can afford more.
_FINE, _COARSE, _MOST_PARTS = 8000, 4500, 100
_LEAST_PART = 0.15  # A hand is never rounded up to a move that it all but shuns.


def solved_page(duel: Duel, iterations: int, seed: int) -> Page:
    opener, other = sides(duel)
    solve(opener, other, iterations, seed)
    fineness = _FINE if duel.opener + duel.other <= 6 else _COARSE
    rounded = [_rounded(side, fineness) for side in (opener, other)]
    both = (_entries(opener, rounded[0], 0), _entries(other, rounded[1], LINES))
    lines, counts, hands, codes, weights = map(np.concatenate, zip(*both, strict=True))
    return Page(
        lines.astype(np.int32),
        np.concatenate([[0], counts.cumsum()]).astype(np.int32),
        hands.astype(np.uint8),
        codes.astype(np.uint8),
        weights,
    )


def _rounded(side: Side, fineness: int) -> Array:
    """By edge and hand, the average policy in whole parts; or zeros where the hand never comes.

    A hand that seldom comes to a line gets few parts, and so few moves, which keeps a page small.
    """
    lines = side.line[: side.nodes[0]]
    rounded = np.zeros((side.first[len(lines)], len(side.chances)), np.uint8)
    reach = np.zeros((len(lines), len(side.chances)))
    reach[lines < CODES] = side.chances
    # Fewer bids are left after a later one, so this puts every line after those that lead to it.
    for node in np.argsort(-_bids_left(side.menus)[lines % CODES], kind="stable").tolist():
        edges = slice(side.first[node], side.first[node + 1])
        if not reach[node].any() or (node == PROBE and not lines[node]):
            continue
        average = side.average[edges].astype(float)
        average[0] += average.sum(axis=0) == 0
        parts = np.ceil(reach[node] * fineness).clip(max=_MOST_PARTS).astype(int)
        rounded[edges] = _shared_out(average / average.sum(axis=0), reach[node], parts)
        _pass_on(side, node, rounded[edges] * reach[node] / np.maximum(parts, 1), reach)
    return rounded


@njit
def _shared_out(policy: Array, reach: Array, parts: Array) -> Array:
    """Round hand by hand, each making up for those before, so that every move keeps its total."""
    whole, owed = np.zeros(policy.shape, np.uint8), np.zeros(len(policy))
    for hand in np.argsort(-reach, kind="mergesort")[: np.count_nonzero(parts)]:
        wanted, part = policy[:, hand] * parts[hand], reach[hand] / parts[hand]
        whole[:, hand] = np.floor(wanted)
        owed += (wanted - whole[:, hand]) * part
        may_take = (wanted >= _LEAST_PART) | (wanted == wanted.max())
        for _ in range(parts[hand] - int(whole[:, hand].sum())):
            edge = np.where(may_take, owed, -np.inf).argmax() if may_take.any() else wanted.argmax()
            whole[edge, hand] += 1
            owed[edge] -= part
            may_take[edge] = False
    return whole


def _bids_left(menus: Array) -> Array:
    """By the standing bid, the most bids that can follow it."""
    left = np.zeros(CODES, int)
    for _ in range(CODES):
        left = np.where(menus > 0, left[menus] + 1, 0).max(axis=1)
    return left


@njit
def _pass_on(side: Side, node: int, by_edge: Array, reach: Array) -> None:
    """The opponent picks its bids, so a line counts as reached by its likeliest way."""
    for edge, taken in enumerate(by_edge):
        code = side.code[side.first[node] + edge]
        if code and taken.any():
            for answer in side.menus[code]:
                child = side.node_at[after(after(side.line[node], code), max(answer, 0))] - 1
                if answer > 0 and child >= 0:
                    reach[child] = np.maximum(reach[child], taken)


def _entries(side: Side, rounded: Array, turn: int) -> tuple[Array, ...]:
    lines, counts, entries = [], [], []
    for node in np.argsort(side.line[: side.nodes[0]]):
        edges = slice(side.first[node], side.first[node + 1])
        weights, codes = rounded[edges], side.code[edges]
        if weights.any():
            bids = weights[codes > 0].any(axis=0)
            edge, hand = np.nonzero(weights * bids)
            lines.append(turn + side.line[node])
            counts.append(len(hand))
            entries.append((hand, codes[edge], weights[edge, hand]))
    return np.array(lines), np.array(counts), *map(np.concatenate, zip(*entries, strict=True))
