"""Muon, which makes each hidden matrix's step orthogonal; and Adam for the other weights."""

import numpy as np
import torch

from sample_bots.champion.mind.network import Array, Weights
from training.model import PRECISION

_MOMENTUM, _MEMORY, _DECAY = 0.8, 0.99, 0.06


class Optimiser:
    def __init__(self, weights: Weights) -> None:
        self._mean = {name: np.zeros_like(values) for name, values in weights.items()}
        self._square = {name: np.zeros_like(values) for name, values in weights.items()}

    def step(self, weights: Weights, slopes: Weights, rate: float) -> None:
        for name, slope in slopes.items():
            mean, square = self._mean[name], self._square[name]
            mean += (1 - _MOMENTUM) * (slope - mean)
            if name in ("bids", "calls") or name.endswith("_bias"):
                square += (1 - _MEMORY) * (slope**2 + 1e-12 - square)
                direction = mean / np.sqrt(square)
            else:
                direction = 0.25 * max(mean.shape) ** 0.5 * _orthogonal(mean)
            mean += 1e-15  # An idle unit's mean would sink to denormal numbers, which are slow.
            weights[name] -= rate * (direction + _DECAY * weights[name])


def _orthogonal(values: Array) -> Array:
    """Newton-Schulz steps, which bring every singular value near to 1."""
    if values.shape[0] > values.shape[1]:
        return _orthogonal(values.T).T
    matrix = torch.from_numpy(values / (float(np.linalg.norm(values)) + 1e-9)).to(PRECISION)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    orthogonal: Array = matrix.float().numpy()
    return orthogonal
