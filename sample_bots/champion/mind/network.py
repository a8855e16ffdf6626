"""The network. All six faces share its first and last layers, and meet in the middle ones.

Training runs this same code on many tables at once, so the last axis of every array is the table.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Weights = dict[str, Array]

RUNGS = 5  # the quantities weighed on each face
DUDO = RUNGS * 6  # Move `rung * 6 + face` is a bid, and the two calls come after them all.
CALZA = DUDO + 1
# How far the policy follows the estimated risks, before its own leanings.
_PRUDENCE = 16
_SLIP = 0.08


class Choice(NamedTuple):
    by_face: Array  # feature, face, table
    by_table: Array  # feature, table
    standing: Array  # by face, 1 for that of the last bid
    quantities: Array  # by move; for a call, that of the last bid
    chances: Array  # by move, the exact chance of that bid; for calza, that it is exact
    legal: Array  # by move


class Judgement(NamedTuple):
    """By move. A risk is the chance of losing a die in this round."""

    policy: Array
    holds: Array  # the chance that the bid is true, given the bidding; for calza, that it is exact
    risk_if_true: Array
    risk_if_false: Array
    risk: Array


def load(path: Path) -> Weights:
    with np.load(path) as stored:
        return {name: values.astype(np.float32) for name, values in stored.items()}


def assess(weights: Weights, choice: Choice) -> Judgement:
    return judge(*forward(weights, choice[:3], _relu), choice)


def forward(weights: Mapping[str, Any], inputs: Any, relu: Callable[[Any], Any]) -> tuple[Any, Any]:
    """The outputs for bids and for calls. It takes NumPy's arrays, or in training PyTorch's."""
    by_face, by_table, standing = inputs
    count = by_table.shape[1]

    def each_face(name: str, values: Any) -> Any:
        return (weights[name] @ values.reshape(len(values), -1)).reshape(-1, 6, count)

    table = relu(weights["table"] @ by_table + weights["table_bias"])
    faces = relu(each_face("face", by_face) + (weights["table_to_face"] @ table)[:, None])
    context = relu(
        weights["faces_to_context"] @ faces.reshape(-1, count)
        + weights["standing_to_context"] @ (faces * standing).sum(1)
        + weights["table_to_context"] @ table
    )
    context = context + relu(weights["context"] @ context + weights["context_bias"])
    shared = (weights["context_to_moves"] @ context).reshape(-1, 6, count)
    moves = relu(each_face("face_to_moves", faces) + shared)
    return each_face("bids", moves), weights["calls"] @ context


def judge(bids: Array, calls: Array, choice: Choice) -> Judgement:
    """Each move has a leaning and a truth, and a bid also has its risk if true and if false."""
    leaning, truth, if_true, if_false = bids.reshape(4, DUDO, -1)
    # The network only corrects the exact odds, so what is certain stays certain.
    likelier = choice.chances * _exp(np.concatenate([truth, calls[2:]]))
    holds = likelier / (likelier + (1 - choice.chances))
    lost, kept = np.ones_like(calls[:1]), np.zeros_like(calls[:1])
    risk_if_true = np.concatenate([1 / (1 + _exp(-if_true)), lost, kept])
    risk_if_false = np.concatenate([1 / (1 + _exp(-if_false)), kept, lost])
    risk = risk_if_false + holds * (risk_if_true - risk_if_false)
    scores = np.concatenate([leaning, calls[:2]]) - _PRUDENCE * risk
    return Judgement(softmax(scores, choice.legal), holds, risk_if_true, risk_if_false, risk)


def softmax(scores: Array, legal: Array) -> Array:
    scores = np.where(legal, scores, -1e9)
    weights = _exp(scores - scores.max(axis=0)) * legal
    shares: Array = weights / weights.sum(axis=0)
    return shares


def without_slips(policy: Array) -> Array:
    """Training keeps every move alive, to explore. In play, the rarest are only mistakes."""
    kept = policy * (policy >= _SLIP * policy.max(axis=0))
    shares: Array = kept / kept.sum(axis=0)
    return shares


def _relu(values: Array) -> Array:
    return np.maximum(values, 0)


def _exp(values: Array) -> Array:
    """Bounded, since denormal numbers are slow and infinite ones spread."""
    bounded: Array = np.exp(np.minimum(np.maximum(values, -20), 20))
    return bounded
