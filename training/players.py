"""The champion's ways of playing, and the retired champion, at many tables at once."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from sample_bots.champion.mind.book import CODES, LINES, MEMORY, Duel, Page
from sample_bots.champion.mind.network import DUDO, Array, Weights, assess, without_slips
from sample_bots.retired.champion1.mind import network as first
from training.batch.features import describe
from training.batch.position import Position, counting
from training.hands import hand_numbers
from training.tables import CALLS_CALZA, CALLS_DUDO

# By move and table, it gives a quantity or a call, and its chance. Move `m` is on face `m % 6`.
Player = Callable[[Position], tuple[Array, Array]]

CHAMPION = Path(__file__).parent.parent / "sample_bots" / "champion"
CHAMPION1 = CHAMPION.parent / "retired" / "champion1"
_HANDS = 256  # more than there are


def network(weights: Weights) -> Player:
    def play(at: Position) -> tuple[Array, Array]:
        choice = describe(at)
        return with_calls(choice.quantities), without_slips(assess(weights, choice).policy)

    return play


def champion1() -> Player:
    """Its inputs are the first of today's. Here it has no calza, and no last-round table."""
    with np.load(CHAMPION1 / "data" / "network.npz") as stored:
        weights = dict(stored)

    def play(at: Position) -> tuple[Array, Array]:
        choice = describe(at)
        its = first.Choice(
            choice.by_face[: weights["face"].shape[1]],
            choice.by_table[: weights["table"].shape[1]],
            choice.standing,
            *(by_move[:-1] for by_move in choice[3:]),
        )
        policy = first.without_slips(first.judge(first.forward(weights, its).outputs, its).policy)
        return with_calls(choice.quantities)[:-1], policy / policy.sum(axis=0)

    return play


def sound(page_for: Callable[[Duel], Page]) -> Player:
    """Heads-up under `perudo`."""

    @cache
    def rows(duel: Duel) -> tuple[Array, Array]:
        """Each line and hand that has entries, as one number, and its chances by code."""
        page = page_for(duel)
        lines = np.repeat(page.lines.astype(np.int64), np.diff(page.starts))
        keys, row = np.unique(lines * _HANDS + page.hands, return_inverse=True)
        chances = np.zeros((len(keys), CODES), np.uint8)
        chances[row, page.codes] = page.weights
        return keys, chances

    def play(at: Position) -> tuple[Array, Array]:
        tables, turn = np.arange(len(at.players)), at.bids % 2
        kinds = (at.dice[turn, tables] * 6 + at.dice[1 - turn, tables]) * 2 + at.palifico
        policy, hands = np.zeros((len(tables), CODES)), hand_numbers(at.hand)
        for kind in np.unique(kinds).tolist():
            duel, here = Duel(kind // 12, kind // 2 % 6, bool(kind % 2)), tables[kinds == kind]
            lines = _lines(duel, at.quantities[:MEMORY, here], at.faces[:MEMORY, here], turn[here])
            keys, chances = rows(duel)
            wanted = lines * _HANDS + hands[here]
            row = keys.searchsorted(wanted).clip(max=len(keys) - 1)
            found = keys[row] == wanted
            policy[here[found]] = chances[row[found]]
        held = counting(at.hand, at.palifico)
        lacking = np.where(at.highest > 0, at.lowest - held, CODES)
        face = lacking.argmin(axis=0)
        raises = (held[at.faces[0], tables] >= at.quantities[0]) & at.highest.any(axis=0)
        unlisted = ~policy.any(axis=1)
        policy[unlisted, ((at.lowest[face, tables] * 6 + face) * raises)[unlisted]] = 1
        quantities = np.broadcast_to(np.arange(CODES)[:, None] // 6, policy.T.shape)
        return quantities, policy.T / policy.sum(axis=1)

    return play


def with_calls(quantities: Array) -> Array:
    marked = quantities.copy()
    marked[DUDO:] = [[CALLS_DUDO], [CALLS_CALZA]]
    return marked


def _lines(duel: Duel, quantities: Array, faces: Array, turn: Array) -> Array:
    raised = np.where(faces > 0, np.maximum(quantities, duel.floor - 1), quantities)
    lines: Array = turn * LINES + CODES ** np.arange(MEMORY) @ (raised * 6 + faces)
    return lines
