"""From finishing places to a `Confidence`. The same games always give the same figures."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from arena.rating import strengths, win_rates
from arena.rating.confidence import Confidence, Spread
from arena.rating.results import Floats, Results
from arena.rating.tally import Outcome

_DRAWS = 4000
_CLEAR = 2.0  # standard errors
# If the true gap is as measured, this many standard errors of it settle things four times in five.
_SETTLING = 2.5
_HOPELESS_FACTOR = 100
_MOST_CYCLES = 3


def assess(outcomes: Iterable[Outcome], bots: int, ranked: Sequence[int]) -> Confidence:
    """Of the bots numbered below `bots`, only those in `ranked` compete for a rank."""
    if not ranked:
        return Confidence({}, None, [], [])
    results = Results(outcomes, bots)
    ahead, lead_variance = strengths.duels_won(results)
    strength, covariance = strengths.fit(results, ahead)
    strength, covariance = strength[list(ranked)], covariance[np.ix_(ranked, ranked)]
    ranks = _drawn_ranks(strength, covariance)
    lows, highs = np.quantile(ranks, (0.025, 0.975), axis=0, method="nearest").tolist()
    p_first = (ranks == 1).mean(axis=0)
    rates = win_rates.intervals(results)
    spreads = {
        bot: Spread(*rates[bot], lows[at], highs[at], float(p_first[at]))
        for at, bot in enumerate(ranked)
    }
    beats = ahead - ahead.T > _CLEAR * np.sqrt(lead_variance)
    factor = _games_factor(strength, covariance, p_first)
    return Confidence(spreads, factor, ahead.astype(int).tolist(), _cycles(beats, ranked))


def _drawn_ranks(strength: Floats, covariance: Floats) -> NDArray[np.intp]:
    """By draw and bot: its rank, if the strengths were as in that draw."""
    # Unlike NumPy's newer generators, this one promises the same stream in every version.
    noise = np.random.RandomState(0).standard_normal((_DRAWS // 2, len(strength)))
    drawn = strength + np.vstack([noise, -noise]) @ np.linalg.cholesky(covariance).T
    return (-drawn).argsort(axis=1).argsort(axis=1) + 1


def _games_factor(strength: Floats, covariance: Floats, p_first: Floats) -> float | None:
    if len(strength) < 2:
        return None
    one, other = np.lexsort((strength, p_first))[-2:]
    variance = covariance[one, one] + covariance[other, other] - 2 * covariance[one, other]
    squared_gap = (strength[one] - strength[other]) ** 2
    if _SETTLING**2 * variance > _HOPELESS_FACTOR * squared_gap:
        return None
    return round(float(_SETTLING**2 * variance / squared_gap), 2)


def _cycles(beats: NDArray[np.bool_], among: Sequence[int]) -> list[list[int]]:
    found: list[list[int]] = []
    beaten = {bot: [other for other in among if beats[bot, other]] for bot in among}
    for bot in among:
        told = any(bot in cycle for cycle in found)
        if len(found) < _MOST_CYCLES and not told and (cycle := _shortest_cycle(beaten, bot)):
            found.append(cycle)
    return found


def _shortest_cycle(beaten: dict[int, list[int]], start: int) -> list[int] | None:
    paths, seen = [[start]], {start}
    for path in paths:  # It grows as it is read, which makes the search breadth first.
        for bot in beaten[path[-1]]:
            if bot == start:
                return path
            if bot not in seen:
                seen.add(bot)
                paths.append([*path, bot])
    return None
