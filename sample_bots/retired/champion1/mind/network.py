"""The network. All six faces share its weights, and meet in one layer that sees the table.

Training runs this same code on many tables at once, so the last axis of every array is the table.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Weights = dict[str, Array]

RUNGS = 5  # the quantities weighed on each face
DUDO = RUNGS * 6  # Move `rung * 6 + face` is a bid, and dudo comes after them all.
# Each rung has four outputs: a leaning, its truth, and the risk if true and if false. Dudo has two.
OUTPUTS = 4 * RUNGS + 2
# How far the policy follows the estimated risks, before its own leanings.
_PRUDENCE = 16


class Choice(NamedTuple):
    by_face: Array  # feature, face, table
    by_table: Array  # feature, table
    standing: Array  # by face, 1 for that of the last bid
    quantities: Array  # by move; for dudo, that of the last bid
    chances: Array  # by move, the exact chance of that bid
    legal: Array  # by move


class Layers(NamedTuple):
    table: Array
    faces: Array
    pooled: Array
    context: Array
    moves: Array
    outputs: Array


class Judgement(NamedTuple):
    """By move. A risk is the chance of losing a die in this round."""

    policy: Array
    holds: Array  # the chance that the bid is true, given the bidding and the bidders' habits
    risk_if_true: Array
    risk_if_false: Array
    risk: Array


def forward(weights: Weights, choice: Choice) -> Layers:
    table = _relu(weights["table"] @ choice.by_table, weights["table_bias"])
    faces = _relu(across(weights["face"], choice.by_face), (weights["to_face"] @ table)[:, None])
    standing = np.einsum("hft,ft->ht", faces, choice.standing)
    pooled = np.concatenate([table, faces.sum(axis=1) / 6, standing])
    context = _relu(weights["context"] @ pooled, weights["context_bias"])
    shared = weights["to_move"] @ context + weights["move_bias"]
    moves = _relu(across(weights["move"], faces), shared[:, None])
    outputs = across(weights["output"], moves)
    outputs += weights["output_bias"][:, None]
    return Layers(table, faces, pooled, context, moves, outputs)


def judge(outputs: Array, choice: Choice) -> Judgement:
    leaning, truth, if_true, if_false = outputs[:-2].reshape(4, RUNGS, 6, -1)
    dudo_leaning, dudo_truth = (outputs[-2:] * choice.standing).sum(axis=1)
    # The network only corrects the exact odds, so what is certain stays certain.
    likelier = choice.chances * _exp(by_move(truth, dudo_truth))
    holds = likelier / (likelier + (1 - choice.chances))
    risk_if_true = by_move(1 / (1 + _exp(-if_true)), np.ones_like(dudo_truth))
    risk_if_false = by_move(1 / (1 + _exp(-if_false)), np.zeros_like(dudo_truth))
    risk = risk_if_false + holds * (risk_if_true - risk_if_false)
    scores = np.where(choice.legal, by_move(leaning, dudo_leaning) - _PRUDENCE * risk, -1e9)
    policy = _exp(scores - scores.max(axis=0)) * choice.legal
    return Judgement(policy / policy.sum(axis=0), holds, risk_if_true, risk_if_false, risk)


def without_slips(policy: Array) -> Array:
    """Training keeps every move alive, to explore. In play, the rarest are only mistakes."""
    kept: Array = policy * (policy >= 0.08 * policy.max(axis=0))
    return kept


def by_move(bids: Array, dudo: Array) -> Array:
    return np.concatenate([bids.reshape(DUDO, -1), dudo[None]])


def across(matrix: Array, by_face: Array) -> Array:
    """One matrix applied to every face."""
    product: Array = matrix @ by_face.reshape(len(by_face), -1)
    return product.reshape(len(matrix), 6, -1)


def _relu(fresh: Array, bias: Array) -> Array:
    fresh += bias
    fresh *= fresh > 0
    return fresh


def _exp(values: Array) -> Array:
    """Bounded, since denormal numbers are slow and infinite ones spread."""
    bounded: Array = np.exp(np.minimum(np.maximum(values, -20), 20))
    return bounded
