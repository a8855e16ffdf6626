"""Each bot's strength, and the doubt in it, from all the games at once.

A game counts as a duel between each two of its players, and the duels are fitted by Bradley and
Terry's model. Duels on one deal are not independent, so the covariance is the sandwich estimate,
with deals as its clusters.
"""

import numpy as np

from arena.rating.results import Floats, Results
from arena.rating.win_rates import Z, student

# A weak normal prior, which keeps a bot that never loses at a finite strength.
_PRIOR_PRECISION = 0.25
_CONVERGED = 1e-9
_MOST_STEPS = 200


def fit(results: Results, ahead: Floats) -> tuple[Floats, Floats]:
    """The strengths as log odds, and their covariance. `ahead` counts duels won, by pair."""
    prior = _PRIOR_PRECISION * np.eye(results.bots)
    duels = ahead + ahead.T
    strength = np.zeros(results.bots)
    for _ in range(_MOST_STEPS):  # Newton's method
        chance = 1 / (1 + np.exp(strength[None, :] - strength[:, None]))
        weight = duels * chance * chance.T
        curvature = np.diag(weight.sum(axis=1)) - weight + prior
        step = np.linalg.solve(curvature, (ahead - duels * chance).sum(axis=1) - prior @ strength)
        size = np.abs(step).max()
        strength += step / max(size, 1)
        if size < _CONVERGED:
            break
    noise, deals = np.zeros_like(prior), np.zeros(results.bots)
    for batch in results:
        surprise = np.zeros(batch.seating.shape)
        for seat, bot, other, won in batch.duels():
            surprise[:, seat] += won - chance[bot, other]
        by_deal = batch.by_deal(surprise)
        noise += by_deal.T @ by_deal
        deals += np.sign(batch.by_deal(batch.places > 0)).sum(axis=0)
    # The sandwich is too thin on few deals, by one degree of freedom and by Student's t.
    freedom = np.maximum(deals - 1, 1)
    widen = np.sqrt(1 + 1 / freedom) * student(freedom) / Z
    noise = noise * np.outer(widen, widen) + prior
    inverse = np.linalg.inv(curvature)
    return strength, inverse @ noise @ inverse


def duels_won(results: Results) -> tuple[Floats, Floats]:
    """By pair: how often the first was ahead, and the variance of its lead were they equal."""
    bots = results.bots
    ahead, variance = np.zeros((2, bots * bots))
    for batch in results:
        duels = [(bot * bots + other, won) for _, bot, other, won in batch.duels()]
        pairs, won = (np.concatenate(column) for column in zip(*duels, strict=True))
        ahead += np.bincount(pairs, won, bots * bots)
        deals = np.tile(batch.deal, len(duels))
        cells, cell = np.unique(deals * bots**2 + pairs, return_inverse=True)
        lead = np.bincount(cell, 2.0 * won - 1)
        variance += np.bincount(cells % bots**2, lead**2, bots * bots)
    return ahead.reshape(bots, bots), variance.reshape(bots, bots)
