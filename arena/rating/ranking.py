"""From an `Estimate` to a `Ranking` of some bots. The same input always gives the same figures.

The contenders come first, in order of fitted strength, then the bots that forfeit every game, and
last those with no games. Each of the last two groups shares one rank, and contends for nothing.

The strength that is shown is a bot's chance of finishing ahead of an opponent, which rises with
the fitted value. The contenders' fitted values are then drawn many times, as their covariance
allows. A bot's ranks in those draws give both its range of ranks and its chance of being strongest.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from arena.rating.estimate import SETTLED, Estimate, Ranked, Ranking
from arena.rating.games import Floats, Ints
from arena.rating.win_rates import Z

_DRAWS = 4000
_ALIKE = 1e-7  # Log strengths this close differ only by rounding.
# If the true gap is as measured, this many standard errors of it settle things four times in five.
_SETTLING = 2.5
_HOPELESS_FACTOR = 100
_MOST_CYCLES = 3


class _Place(NamedTuple):
    rank: int
    low: int
    high: int
    p_first: float = 0.0


class _Share(NamedTuple):
    value: float | None = None
    low: float | None = None
    high: float | None = None


def rank(
    estimate: Estimate, bots: Sequence[int], progress: Mapping[int, float] | None = None
) -> Ranking:
    """Rank just these bots. One that the estimate doesn't cover is treated as having no games.

    A bot with more `progress` through a tournament's stages ranks higher, whatever its strength.
    """
    wanted = set(bots)
    index = {bot: at for at, bot in enumerate(estimate.bots) if bot in wanted}
    played = {bot: at for bot, at in index.items() if estimate.log_strengths[at] is not None}
    logs = np.array([estimate.log_strengths[at] for at in played.values()], float)
    covariance = _covariance(estimate, list(played.values()))
    shares = dict(zip(played, _shares(logs, covariance, estimate.against_fixed), strict=False))

    forfeiters = {bot for bot, at in played.items() if estimate.always_forfeits[at]}
    contenders = [bot for bot in played if bot not in forfeiters]
    contends = np.array([bot not in forfeiters for bot in played], bool)
    logs, covariance = logs[contends], covariance[np.ix_(contends, contends)]
    places = dict(zip(contenders, _places(logs, covariance), strict=True))
    p_first = np.array([place.p_first for place in places.values()])
    for bot in wanted.difference(contenders):
        last = 1 + len(contenders if bot in forfeiters else played)
        places[bot] = _Place(rank=last, low=last, high=last)
    shares |= dict.fromkeys(forfeiters, _Share(value=0.0, low=0.0, high=0.0))
    if progress:
        places = _by_progress(places, progress)

    order = sorted(bots, key=lambda bot: places[bot].rank)
    return Ranking(
        rows=[
            _row(bot, places[bot], shares.get(bot, _Share()), estimate, index.get(bot))
            for bot in order
        ],
        ahead=_ahead(estimate, [index.get(bot, -1) for bot in order]),
        cycles=_cycles({bot: estimate.beats[index[bot]] for bot in order if bot in index}),
        games_factor=_games_factor(logs, covariance, p_first),
    )


def _by_progress(places: Mapping[int, _Place], progress: Mapping[int, float]) -> dict[int, _Place]:
    """Rank by progress first. A range of ranks is widened to hold the new rank."""
    keys = {bot: (-progress[bot], place.rank) for bot, place in places.items()}
    in_order = sorted(keys.values())
    ranks = {bot: 1 + bisect_left(in_order, key) for bot, key in keys.items()}
    return {
        bot: _Place(ranks[bot], min(old.low, ranks[bot]), max(old.high, ranks[bot]), old.p_first)
        for bot, old in places.items()
    }


def _row(bot: int, place: _Place, share: _Share, estimate: Estimate, at: int | None) -> Ranked:
    mean_place = None if at is None else estimate.mean_places[at]
    return Ranked(
        bot=bot,
        rank=place.rank,
        rank_low=place.low,
        rank_high=place.high,
        p_first=place.p_first,
        strength=share.value,
        strength_low=share.low,
        strength_high=share.high,
        mean_place=None if mean_place is None else round(mean_place, 3),
        win_rate_low=0.0 if at is None else round(estimate.win_rate_lows[at], 4),
        win_rate_high=1.0 if at is None else round(estimate.win_rate_highs[at], 4),
    )


def _covariance(estimate: Estimate, among: list[int]) -> Floats:
    size = len(estimate.bots)
    lower = np.zeros((size, size))
    lower[np.tril_indices(size)] = np.frombuffer(estimate.covariance, "<f8")
    return (lower + np.tril(lower, -1).T)[np.ix_(among, among)]


def _ahead(estimate: Estimate, among: list[int]) -> list[list[int]]:
    """Pick out head-to-head counts. Index -1 stands for a bot that met nobody."""
    size = len(estimate.bots)
    counts = np.pad(np.array(estimate.ahead, np.intp).reshape(size, size), (0, 1))
    ahead: list[list[int]] = counts[np.ix_(among, among)].tolist()
    return ahead


def _shares(logs: Floats, covariance: Floats, against_fixed: bool) -> list[_Share]:
    """Give each bot's chance of finishing ahead of an opponent, or nothing if there is none.

    The interval is by the delta method, on the scale of log odds.
    """
    if against_fixed:
        log_odds, variance = logs, np.diag(covariance)
    elif len(logs) < 2:
        return []
    else:
        chances = _logistic(logs[:, None] - logs)
        np.fill_diagonal(chances, 0)
        won, lost, links = chances.sum(axis=1), chances.sum(axis=0), chances * chances.T
        slopes = (np.diag(links.sum(axis=1)) - links) * (1 / won + 1 / lost)[:, None]
        log_odds, variance = np.log(won / lost), (slopes @ covariance * slopes).sum(axis=1)
    shares = _logistic(log_odds[:, None] + np.outer(np.sqrt(variance), (0, -Z, Z))).round(4)
    return [_Share(value, low, high) for value, low, high in shares.tolist()]


def _logistic(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))


def _places(logs: Floats, covariance: Floats) -> list[_Place]:
    """Give each contender's rank, its range of ranks and its chance of being strongest.

    A range grows from the bot's own rank, toward the side that has more of its draws left.
    """
    ranks = 1 + (logs > logs[:, None] + _ALIKE).sum(axis=1)
    within = _draws_within(logs, covariance)
    bots, low, high = np.arange(len(logs)), ranks.copy(), ranks.copy()
    while True:
        better, worse = within[bots, low - 1], _DRAWS - within[bots, high]
        short = (_DRAWS - better - worse) / _DRAWS < SETTLED
        if not short.any():
            break
        low -= short & (better > worse)
        high += short & (better <= worse)
    return [
        _Place(int(ranks[at]), int(low[at]), int(high[at]), p_first=int(within[at, 1]) / _DRAWS)
        for at in range(len(logs))
    ]


def _draws_within(logs: Floats, covariance: Floats) -> Ints:
    """Count, by bot and by rank from 0, the draws in which it has that rank or a better one."""
    size = len(logs)
    # Unlike NumPy's newer generators, this one promises the same stream in every version.
    noise = np.random.RandomState(0).standard_normal((_DRAWS // 2, size))
    errors = noise @ np.linalg.cholesky(covariance).T
    best_first = (np.vstack([errors, -errors]) - logs).argsort(axis=1)
    cells = best_first * (size + 1) + np.arange(1, size + 1)
    counts = np.bincount(cells.ravel(), minlength=size * (size + 1))
    return counts.reshape(size, size + 1).cumsum(axis=1)


def _games_factor(logs: Floats, covariance: Floats, p_first: Floats) -> float | None:
    if len(logs) < 2:
        return None
    one, other = np.lexsort((logs, p_first))[-2:]
    variance = covariance[one, one] + covariance[other, other] - 2 * covariance[one, other]
    squared_gap = (logs[one] - logs[other]) ** 2
    if _SETTLING**2 * variance > _HOPELESS_FACTOR * squared_gap:
        return None
    return round(float(_SETTLING**2 * variance / squared_gap), 2)


def _cycles(beats: Mapping[int, list[int]]) -> list[list[int]]:
    """Find a few cycles among the keys, each the shortest through a bot not yet named."""
    bots = list(beats)
    bits = {bot: 1 << at for at, bot in enumerate(bots)}
    beaten = [sum(bits.get(other, 0) for other in beats[bot]) for bot in bots]
    found: list[list[int]] = []
    for start in range(len(bots)):
        told = any(start in cycle for cycle in found)
        if len(found) < _MOST_CYCLES and not told and (cycle := _shortest_cycle(beaten, start)):
            found.append(cycle)
    return [[bots[at] for at in cycle] for cycle in found]


def _shortest_cycle(beaten: list[int], start: int) -> list[int] | None:
    """Search breadth first. Sets of bots are bits, which keeps a large field quick."""
    paths, seen = [[start]], 1 << start
    for path in paths:  # It grows as it is read.
        if beaten[path[-1]] >> start & 1:
            return path
        fresh = beaten[path[-1]] & ~seen
        seen |= fresh
        while fresh:
            paths.append([*path, (fresh & -fresh).bit_length() - 1])
            fresh &= fresh - 1
    return None
