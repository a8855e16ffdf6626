"""What the network learns from a batch of moves, and the backward pass that carries it."""

from typing import NamedTuple

import numpy as np

from sample_bots.champion.mind.network import (
    DUDO,
    OUTPUTS,
    RUNGS,
    Array,
    Choice,
    Judgement,
    Layers,
    Weights,
    across,
    forward,
    judge,
)
from training.batch.features import FACE_FEATURES, TABLE_FEATURES

_TABLE, _FACE, _CONTEXT = 64, 64, 128
_POLICY_WEIGHT, _RISK_WEIGHT, _BID_TRUTH_WEIGHT, _DUDO_TRUTH_WEIGHT = 3.0, 0.7, 0.1, 0.4


class Lesson(NamedTuple):
    choice: Choice
    true: Array  # by move, whether the bid held, which only training knows
    move: Array


def fresh_weights(rng: np.random.Generator) -> Weights:
    shapes = {
        "table": (_TABLE, TABLE_FEATURES),
        "face": (_FACE, FACE_FEATURES),
        "to_face": (_FACE, _TABLE),
        "context": (_CONTEXT, _TABLE + 2 * _FACE),
        "move": (_FACE, _FACE),
        "to_move": (_FACE, _CONTEXT),
        "output": (OUTPUTS, _FACE),
    }
    weights = {name: rng.normal(0, shape[1] ** -0.5, shape) for name, shape in shapes.items()}
    weights["output"] *= 0.1
    for name in ("table", "context", "move", "output"):
        weights[f"{name}_bias"] = np.zeros((shapes[name][0], 1))
    return {name: values.astype(np.float32) for name, values in weights.items()}


def hindsight(judged: Judgement, true: Array) -> Array:
    """Each move's risk for one who knows which bids hold. That takes most of the luck out."""
    risk: Array = judged.risk_if_false + true * (judged.risk_if_true - judged.risk_if_false)
    return risk


def gradient(weights: Weights, lesson: Lesson, outcome: Array, entropy: float) -> Weights:
    """`outcome` is 1 or 0 if the round ended first, or else the risk at the player's next turn."""
    choice, true, move = lesson
    layers = forward(weights, choice)
    judged = judge(layers.outputs, choice)
    policy, risk = judged.policy, hindsight(judged, true)
    tables = np.arange(len(move))
    surprise = np.zeros_like(policy)
    surprise[move, tables] = outcome - risk[move, tables]

    # Every move is scored by its estimated risk, and the one that was made corrects the estimate.
    cost = policy * (risk + entropy * np.log(policy + 1e-12)) + surprise
    leaning = _POLICY_WEIGHT * (cost - policy * cost.sum(axis=0))
    truth = (judged.holds - true) * choice.legal
    if_true = -_RISK_WEIGHT * surprise * true
    if_false = -_RISK_WEIGHT * surprise - if_true

    bids = [leaning[:DUDO], _BID_TRUTH_WEIGHT * truth[:DUDO], if_true[:DUDO], if_false[:DUDO]]
    dudo = np.array([leaning[DUDO], _DUDO_TRUTH_WEIGHT * truth[DUDO]])[:, None] * choice.standing
    slope = np.concatenate([*(part.reshape(RUNGS, 6, -1) for part in bids), dudo])
    return backward(weights, choice, layers, slope)


def backward(weights: Weights, choice: Choice, layers: Layers, outputs: Array) -> Weights:
    """From a loss's slope at the outputs to its slope at each weight."""
    moves = across(weights["output"].T, outputs)
    moves *= layers.moves > 0
    shared = moves.sum(axis=1)
    context = (weights["to_move"].T @ shared) * (layers.context > 0)
    table, mean, standing = np.split(weights["context"].T @ context, [_TABLE, _TABLE + _FACE])
    faces = across(weights["move"].T, moves)
    faces += mean[:, None] / 6
    faces += standing[:, None] * choice.standing
    faces *= layers.faces > 0
    to_face = faces.sum(axis=1)
    table = (table + weights["to_face"].T @ to_face) * (layers.table > 0)
    return {
        "table": table @ choice.by_table.T,
        "face": _outer(faces, choice.by_face),
        "to_face": to_face @ layers.table.T,
        "context": context @ layers.pooled.T,
        "move": _outer(moves, layers.faces),
        "to_move": shared @ layers.context.T,
        "output": _outer(outputs, layers.moves),
        "table_bias": table.sum(axis=1, keepdims=True),
        "context_bias": context.sum(axis=1, keepdims=True),
        "move_bias": shared.sum(axis=1, keepdims=True),
        "output_bias": outputs.sum(axis=(1, 2))[:, None],
    }


def _outer(slope: Array, inputs: Array) -> Array:
    product: Array = slope.reshape(len(slope), -1) @ inputs.reshape(len(inputs), -1).T
    return product
