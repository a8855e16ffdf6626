"""One set of strengths from the stages of a tournament, whose fields differ.

A bot's strength is its strength in the whole field. Two things would make a plain fit to all the
games too sure of it.

A late stage measures something a little different, since a few opponents may happen to suit a bot,
and no number of games against those few removes that. So a bot's log strength is taken to drift as
the field shrinks. In a field of k, the drift has a variance of `matchups` squared over k - 1, less
the same for the whole field. Each stage is fitted by itself. What the last one says is blurred by
the drift and added to the one before, and so on back to the first.

A cut keeps the lucky, who never meet the unlucky again, so the gap between the two would stay too
wide. The cure is to expect log strengths to lie within some `spread` of each other. They are taken
to follow Student's t, whose long tails leave room for a bot that is far better or worse.

Both numbers are unknown. So the fit is done for many pairs of them, and each answer counts for as
much as its pair explains the games.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from arena.rating.estimate import Part, Score
from arena.rating.games import Floats, Games, Ints
from arena.rating.model import Model, likelihood

_MATCHUPS = np.geomspace(0.05, 0.8, 7)
_SPREADS = np.geomspace(0.15, 3, 16)
_FREEDOM = 4  # of Student's t
_STEPS = 20
# A real field is not shaped just so. So however large it is, it shows its spread only as well as
# this many bots would.
_SHAPE_BOTS = 8


class _Evidence(NamedTuple):
    """A likelihood of some bots' log strengths, as they are in a field of some size."""

    bots: Ints
    precision: Floats
    pull: Floats
    narrowness: float  # 1 / (k - 1)


class _Fit(NamedTuple):
    score: float  # the log of how well its assumptions explain the games
    mean: Floats
    covariance: Floats


def pool(parts: Iterable[Part], ranked: Sequence[int], score: Score) -> Model:
    """Fit the ranked bots to the parts of a tournament, which come in the order of play."""
    index = {bot: at for at, bot in enumerate(ranked)}
    stages: list[_Evidence] = []
    ties: list[_Evidence] = []
    counted = np.zeros(len(ranked), bool)
    for part in parts:
        bots = [bot for bot in part.bots if bot in index]
        if len(bots) > 1:
            found = likelihood(Games(part.outcomes, ranked=bots, fixed=(), past=()), score)
            among = np.array([index[bot] for bot in bots])
            counted[among] |= found.precision.diagonal() > 0
            (ties if part.is_tie else stages).append(_Evidence(among, *found, 1 / (len(bots) - 1)))
    joined = [_join(stages, ties, len(ranked), matchups**2) for matchups in _MATCHUPS]
    widths = _widths(*joined[len(joined) // 2][1:])
    fits = [_over_spreads(*one, widths) for one in joined]
    _, shares = _shares(np.array([fit.score for fit in fits]))
    mean, between = _mixture(shares, np.array([fit.mean for fit in fits]))
    within = np.tensordot(shares, np.array([fit.covariance for fit in fits]), 1)
    return Model(mean, within + between, counted)


def _join(
    stages: list[_Evidence], ties: list[_Evidence], bots: int, variance: float
) -> tuple[float, Floats, Floats]:
    """Give the stages' joint likelihood: the log of its constant, its precision and its pull."""
    score, precision, pull = 0.0, np.zeros((bots, bots)), np.zeros(bots)
    later = ties  # Each tie drifts from the last stage on its own.
    for stage in reversed(stages):
        precision, pull = np.zeros((bots, bots)), np.zeros(bots)
        for part in (stage, *later):
            drift = variance * max(part.narrowness - stage.narrowness, 0)
            blur = np.eye(len(part.bots)) + drift * part.precision
            blurred = np.linalg.solve(blur, np.column_stack([part.precision, part.pull]))
            precision[np.ix_(part.bots, part.bots)] += blurred[:, :-1]
            pull[part.bots] += blurred[:, -1]
            score += (drift * part.pull @ blurred[:, -1] - np.linalg.slogdet(blur)[1]) / 2
        known = np.flatnonzero(precision.diagonal())
        later = [_Evidence(known, precision[np.ix_(known, known)], pull[known], stage.narrowness)]
    return score, precision, pull


def _widths(precision: Floats, pull: Floats) -> Floats:
    """Find how many spreads from the middle each bot may lie, which is more for an outlier."""
    variances = np.ones(len(pull))
    spread = 1.0
    for _ in range(_STEPS if len(pull) else 0):  # expectation and maximisation
        covariance = np.linalg.inv(precision + np.diag(1 / (variances * spread**2)))
        squares = (covariance @ pull) ** 2 + covariance.diagonal()
        variances = (_FREEDOM + squares / spread**2) / (_FREEDOM + 1)
        spread = max(np.sqrt((squares / variances).sum() / (1 / variances).sum()), _SPREADS[0])
    return np.sqrt(variances)


def _over_spreads(score: float, precision: Floats, pull: Floats, widths: Floats) -> _Fit:
    """Average the fits for each spread. One set of axes makes them all diagonal."""
    along, axes = np.linalg.eigh(precision * np.outer(widths, widths))
    axes = axes * widths[:, None]
    pulls, prior = pull @ axes, _SPREADS[:, None] ** -2
    variances = 1 / (along + prior)  # by spread and axis
    scores = (pulls**2 * variances + np.log(prior * variances)).sum(axis=1) / 2
    total, shares = _shares(scores)[0], _shares(scores / max(len(pull) / _SHAPE_BOTS, 1))[1]
    mean, between = _mixture(shares, (pulls * variances) @ axes.T)
    return _Fit(score + total, mean, axes * (shares @ variances) @ axes.T + between)


def _shares(scores: Floats) -> tuple[float, Floats]:
    """Turn logs of weights into the log of their sum, and each one's share of it."""
    total = float(np.logaddexp.reduce(scores))
    return total, np.exp(scores - total)


def _mixture(shares: Floats, means: Floats) -> tuple[Floats, Floats]:
    """Give the mean of some means, and the covariance that their differences add."""
    mean = shares @ means
    return mean, (means - mean).T * shares @ (means - mean)
