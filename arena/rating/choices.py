"""Learns which of several options each bot tends to choose (a conditional logit model)."""

import numpy as np
from numpy.typing import NDArray

from arena.rating.games import Ints

Singles = NDArray[np.float32]

_PULL = 0.02  # toward no preference, so that a bot that never wavers has finite weights
_STEPS = 12


class Choice:
    """`traits` are by trait, option and case, and `allowed` is by option and case."""

    def __init__(self, bots: int) -> None:
        self._bots = bots
        self._weights = np.zeros((0, bots), np.float32)

    def appeal(self, bot: Ints, traits: Singles, allowed: NDArray[np.bool_]) -> Singles:
        """Give the logarithm of each option's chance, up to a constant for each case."""
        appeal = np.einsum("toc,tc->oc", traits, self._weights.take(bot, axis=1))
        return np.where(allowed, appeal, np.float32(-1e4))

    def fit(self, bot: Ints, traits: Singles, allowed: NDArray[np.bool_], chosen: Ints) -> None:
        known = allowed[chosen, np.arange(len(chosen))] & (allowed.sum(axis=0) > 1)
        cases = (known & (bot == one) for one in range(self._bots))
        weights = [_fit(traits[..., at], allowed[:, at], chosen[at]) for at in cases]
        self._weights = np.array(weights, np.float32).T


def _fit(traits: Singles, allowed: NDArray[np.bool_], chosen: Ints) -> NDArray[np.float64]:
    """Use Newton's method, and halve any step that overshoots."""
    gaps = (traits - traits[:, chosen, np.arange(len(chosen))][:, None]).astype(float)
    flat = gaps.reshape(len(gaps), -1)
    weights, step, best = np.zeros(len(gaps)), np.zeros(len(gaps)), np.inf
    for _ in range(_STEPS):
        tried = weights - step
        odds = np.exp(np.minimum(tried @ flat, 100)).reshape(allowed.shape) * allowed
        loss = np.log(odds.sum(axis=0)).sum() + _PULL * tried @ tried / 2
        if loss > best:
            step /= 2
            continue
        weights, best = tried, loss
        weighted = gaps * (odds / odds.sum(axis=0))
        means = weighted.sum(axis=1)
        curve = weighted.reshape(flat.shape) @ flat.T - means @ means.T
        slope = means.sum(axis=1) + _PULL * weights
        step = np.linalg.solve(curve + _PULL * np.eye(len(gaps)), slope)
    return weights
