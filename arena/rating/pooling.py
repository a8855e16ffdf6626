"""One set of strengths from the stages of a tournament, whose fields differ.

A bot's strength is its strength in the whole field. A late stage measures something a little
different, since a few opponents may happen to suit a bot, and no number of games against those few
removes that. So a bot's log strength is taken to drift as the field shrinks. In a field of k, the
drift has a variance of `spread` squared over k - 1, less the same for the whole field, where
`spread` is how much it matters whom a bot meets.

Each stage is fitted by itself. What the last one says is blurred by the drift and added to the one
before, and so on back to the first. The spread is unknown, so this is done for several, and each
answer counts for as much as its spread explains the stages' disagreements.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from arena.rating.estimate import Part, Score
from arena.rating.games import Floats, Games, Ints
from arena.rating.model import PRIOR_PRECISION, Model, likelihood

_SPREADS = np.geomspace(0.05, 0.8, 9)


class _Evidence(NamedTuple):
    """A likelihood of some bots' log strengths, as they are in a field of some size."""

    bots: Ints
    precision: Floats
    pull: Floats
    narrowness: float  # 1 / (k - 1)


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
    fits = [_join(stages, ties, len(ranked), spread**2) for spread in _SPREADS]
    scores, means, covariances = (np.array(each) for each in zip(*fits, strict=True))
    weights = np.exp(scores - scores.max())
    weights /= weights.sum()
    mean = weights @ means
    covariance = np.tensordot(weights, covariances, 1) + (means - mean).T * weights @ (means - mean)
    return Model(mean, covariance, counted)


def _join(
    stages: list[_Evidence], ties: list[_Evidence], bots: int, variance: float
) -> tuple[float, Floats, Floats]:
    """Give the log likelihood of one spread, and the mean and covariance that follow from it."""
    precision, pull, score = np.zeros((bots, bots)), np.zeros(bots), 0.0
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
    precision += PRIOR_PRECISION * np.eye(bots)
    covariance = np.linalg.inv(precision).astype(float)
    mean = covariance @ pull
    return score + (pull @ mean - np.linalg.slogdet(precision)[1]) / 2, mean, covariance
