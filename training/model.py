"""The champion's network in PyTorch, which finds its slopes and runs it on large batches."""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import pad

from sample_bots.champion.mind.network import (
    DUDO,
    Array,
    Choice,
    Judgement,
    Weights,
    forward,
    judge,
)
from training.batch.features import FACE_FEATURES, TABLE_FEATURES

Tensors = dict[str, torch.Tensor]
# bfloat16 is four times as fast on a processor that is built for it, and very slow on any other.
PRECISION = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
_TABLE, _FACE, _CONTEXT = 64, 48, 160


class Pass(NamedTuple):
    """One run of the network, from which its slopes can be found later."""

    weights: Tensors
    outputs: tuple[torch.Tensor, torch.Tensor]
    judged: Judgement


def fresh_weights(rng: np.random.Generator) -> Weights:
    shapes = {
        "table": (_TABLE, TABLE_FEATURES),
        "face": (_FACE, FACE_FEATURES),
        "table_to_face": (_FACE, _TABLE),
        "faces_to_context": (_CONTEXT, 6 * _FACE),
        "standing_to_context": (_CONTEXT, _FACE),
        "table_to_context": (_CONTEXT, _TABLE),
        "context": (_CONTEXT, _CONTEXT),
        "context_to_moves": (6 * _FACE, _CONTEXT),
        "face_to_moves": (_FACE, _FACE),
        "bids": (4 * DUDO // 6, _FACE),
        "calls": (4, _CONTEXT),
    }
    weights = {name: rng.normal(0, shape[1] ** -0.5, shape) for name, shape in shapes.items()}
    for name in ("bids", "calls"):
        weights[name] *= 0.1
    for name in ("table", "context"):
        weights[f"{name}_bias"] = np.zeros((shapes[name][0], 1))
    return {name: values.astype(np.float32) for name, values in weights.items()}


def tensors(weights: Weights, learning: bool = False) -> Tensors:
    """A copy, which later steps leave alone."""
    return {
        name: torch.from_numpy(values).to(PRECISION, copy=True).requires_grad_(learning)
        for name, values in weights.items()
    }


def run(weights: Tensors, choice: Choice) -> Pass:
    count = choice.legal.shape[1]
    # PyTorch compiles code for each size of batch that it meets, so keep to a few sizes.
    inputs = [pad(torch.from_numpy(part).to(PRECISION), (0, -count % 128)) for part in choice[:3]]
    bids, calls = forward(weights, inputs, torch.relu_)
    bids, calls = outputs = bids[..., :count], calls[:, :count]
    judged = judge(bids.detach().float().numpy(), calls.detach().float().numpy(), choice)
    return Pass(weights, outputs, judged)


def slopes(done: Pass, at_outputs: tuple[Array, Array]) -> Weights:
    """From a loss's slope at the outputs to its slope at each weight."""
    given = [
        torch.from_numpy(slope).to(PRECISION).reshape(output.shape)
        for slope, output in zip(at_outputs, done.outputs, strict=True)
    ]
    found = torch.autograd.grad(done.outputs, list(done.weights.values()), given)
    return {name: slope.float().numpy() for name, slope in zip(done.weights, found, strict=True)}
