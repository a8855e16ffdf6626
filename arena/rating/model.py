"""Each bot's log strength, and the doubt in it, from all the games at once.

A choice is a set of bots of which one won. In Luce's model each wins with a chance in proportion
to its strength. Scored by wins, a game is one choice. Scored by places, it is a choice between
each two of its seats, which is Bradley and Terry's model. Fixed opponents have a log strength of 0.

Choices on one deal are not independent, so the covariance is the sandwich estimate, with deals as
its clusters. It measures noise by how far each deal strays from the fit, and so sees none in a bot
with one deal, which the fit follows exactly. So each bot gets one more deal's worth of the noise
that the model expects, and its noise is widened by Student's t. Both fade as the deals add up.
"""

from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.rating.estimate import Score
from arena.rating.games import Deals, Floats, Games, Ints
from arena.rating.win_rates import Z, student

# A weak normal prior, which keeps a bot that never loses at a finite strength.
_PRIOR_PRECISION = 0.25
# A likelihood is taken as normal about a fit with this prior, which a few games can't drag far.
# For a bot that lies far out all the same, it is eased to the pull of the long tail that `pooling`
# expects. Any further, and a bot that never wins would seem to have shown nothing.
_STEADYING, _TAIL, _STEADYING_FITS = 2.0, 5, 3
_CONVERGED = 1e-9
_MOST_STEPS = 200
_DENSE = 16  # A matrix with one cell in this many filled is quicker to multiply whole.


class Model(NamedTuple):
    """The fit, by index of fitted bot."""

    log_strengths: Floats
    covariance: Floats
    counted: NDArray[np.bool_]  # whether it took part in any choice


class Likelihood(NamedTuple):
    """How well each set of log strengths x explains some games: exp(pull x - x precision x / 2)."""

    precision: Floats
    pull: Floats


class _Choices(NamedTuple):
    bots: NDArray[np.intc]  # by member and choice, with the winners in row 0
    times: Floats | float  # how often each was made


def fit_model(games: Games, score: Score) -> Model:
    """Find the likeliest log strengths, and their covariance."""
    choices, deals = _gather(games, score)
    fitted = slice(games.fitted)
    prior = _PRIOR_PRECISION * np.eye(games.fitted)
    logs, information = _likeliest(games, choices, _PRIOR_PRECISION)
    noise = _noise(games, score, choices, logs, deals)[fitted, fitted] + prior
    root = np.linalg.solve(information + prior, np.linalg.cholesky(noise))
    return Model(logs[fitted], covariance=root @ root.T, counted=deals[fitted] > 0)


def likelihood(games: Games, score: Score) -> Likelihood:
    """Sum up games at tables of one size, so that they can be joined to others.

    It takes one measure of noise for all the bots, since each may have too few deals to give its
    own, and never less than games with independent dice would have.
    """
    choices, logs, noise = _gather(games, score)[0], np.zeros(games.indices), 1.0
    for _ in range(_STEADYING_FITS):
        steadying = 1 / (1 / _STEADYING + logs[: games.fitted] ** 2 / (_TAIL * noise))
        logs, information = _likeliest(games, choices, steadying)
        noise = _dispersion(games, score, logs, information)
    logs = logs[: games.fitted]
    return Likelihood(information / noise, (information @ logs + steadying * logs) / noise)


def _dispersion(games: Games, score: Score, logs: Floats, information: Floats) -> float:
    """Measure how many times as noisy the games are as the model takes them to be."""
    squares, freedom, all_freedom, noise = 0.0, 0, 0, 1.0
    for deals in games:
        appearances = _choices_in(deals, score, games.left_out)
        surprises = _surprises(_chances(logs[deals.bot[appearances]]))
        squares += float((deals.total(appearances, surprises) ** 2).sum())
        freedom += len(deals.bot) - int(deals.deal[-1]) - 1
        all_freedom += deals.finishers[1:].size
        if score == "places":  # The choices within one game go together.
            noise = (len(deals.finishers) + 1) / 3
    # The fit takes up some of the scatter of the deals, and a smaller part of that of the games.
    if (spare := freedom - games.fitted + 1) > 0:
        unbias = freedom / spare * (1 - (games.fitted - 1) / all_freedom)
        noise = max(noise, squares / information.trace() * unbias)
    return noise


def _likeliest(
    games: Games, choices: list[_Choices], precision: Floats | float
) -> tuple[Floats, Floats]:
    """Give the log strengths by index, and the information on the fitted ones."""
    fitted = slice(games.fitted)
    prior = precision * np.eye(games.fitted)
    logs = np.zeros(games.indices)
    logs[games.left_out] = -np.inf
    for _ in range(_MOST_STEPS):  # Newton's method
        slope, information = _derivatives(choices, logs)
        curvature = information[fitted, fitted] + prior
        step = np.linalg.solve(curvature, slope[fitted] - precision * logs[fitted])
        size = np.abs(step).max(initial=0)
        logs[fitted] += step / max(size, 1)
        if size < _CONVERGED:
            break
    return logs, information[fitted, fitted]


def _choices_in(deals: Deals, score: Score, left_out: int) -> Ints:
    """List the appearances in each choice that the model counts, by member and choice."""
    places = range(len(deals.finishers))
    members = np.array(list(combinations(places, 2)) if score == "places" else [places]).T
    appearances: Ints = deals.appearances[members].reshape(len(members), -1)
    modelled = deals.bot[appearances] != left_out
    return appearances.compress(modelled[0] & modelled[1:].any(axis=0), axis=1)


def _gather(games: Games, score: Score) -> tuple[list[_Choices], Floats]:
    """Collect the choices, and count how many equal deals each bot's deals are worth."""
    choices: list[_Choices] = []
    duels = np.zeros((games.indices, games.indices))  # They repeat, so they are merged.
    made, squares = np.zeros((2, games.indices))
    for deals in games:
        appearances = _choices_in(deals, score, games.left_out)
        bots, on_deal = deals.bot[appearances], deals.total(appearances)
        np.add.at(made, deals.bot, on_deal)
        np.add.at(squares, deals.bot, on_deal**2)
        if len(bots) == 2:
            np.add.at(duels.ravel(), bots[0] * games.indices + bots[1], 1.0)
        else:
            choices.append(_Choices(bots.astype(np.intc), times=1.0))
    choices.append(_Choices(np.array(duels.nonzero(), np.intc), times=duels[duels > 0]))
    return choices, made**2 / np.maximum(squares, 1)


def _chances(logs: Floats) -> Floats:
    """Turn log strengths, by member and choice, into chances of winning."""
    strengths = np.exp(logs - logs.max(axis=0))
    chances: Floats = strengths / strengths.sum(axis=0)
    return chances


def _surprises(chances: Floats) -> Floats:
    """Subtract each member's chance from its result, which is 1 for the winner and else 0."""
    return np.vstack([1 - chances[0], -chances[1:]])


def _derivatives(choices: Iterable[_Choices], logs: Floats) -> tuple[Floats, Floats]:
    """Give the slope of the log likelihood, and its curvature, which is the information."""
    size = len(logs)
    slope, links = np.zeros(size), np.zeros((size, size))
    for bots, times in choices:
        chances = _chances(logs[bots])
        slope += np.bincount(bots.ravel(), (times * _surprises(chances)).ravel(), size)
        for one, other in combinations(range(len(bots)), 2):
            pairs = bots[one] * size + bots[other]
            np.add.at(links.ravel(), pairs, times * chances[one] * chances[other])
    links = links + links.T
    return slope, np.diag(links.sum(axis=1)) - links


def _noise(
    games: Games, score: Score, choices: Iterable[_Choices], logs: Floats, deals_of: Floats
) -> Floats:
    """Estimate the covariance of the slope. A choice is as doubtful as its least seen bot."""
    seen = np.maximum(deals_of, 1)
    seen[games.fitted :] = np.inf
    widen = student(np.maximum(seen - 1, 1)) / Z
    one_more_deal = (
        _Choices(bots, times * (widen**2 / seen)[bots].max(axis=0)) for bots, times in choices
    )
    _, noise = _derivatives(one_more_deal, logs)
    for deals in games:
        appearances = _choices_in(deals, score, games.left_out)
        bots = deals.bot[appearances]
        surprises = _surprises(_chances(logs[bots])) * widen[bots].max(axis=0)
        _add_products(noise, deals, deals.total(appearances, surprises))
    return noise


def _add_products(sums: Floats, deals: Deals, values: Floats) -> None:
    """Add, by pair of bots, the product of the values of each two appearances on one deal."""
    size, deal, bot = len(sums), deals.deal, deals.bot
    if (deal[-1] + 1) * size < _DENSE * len(values):
        by_deal = np.zeros((deal[-1] + 1, size))
        by_deal[deal, bot] = values
        sums += by_deal.T @ by_deal
        return
    for apart in range(np.bincount(deal).max()):
        one = np.flatnonzero(deal[apart:] == deal[: len(deal) - apart])
        other = one + apart
        products = values[one] * values[other]
        np.add.at(sums.ravel(), bot[one] * size + bot[other], products)
        if apart:
            np.add.at(sums.ravel(), bot[other] * size + bot[one], products)
