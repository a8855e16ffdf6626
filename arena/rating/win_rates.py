"""A 95% interval for each bot's win rate.

Games on one deal are not independent, so the variance is taken over deals. It is taken within
each set of deals, since the schedule fixes who meets whom and that is no matter of luck. It then
gives the number of independent games that the record is worth, for Wilson's interval.
"""

from math import sqrt

import numpy as np

from arena.rating.results import Floats, Results

Z = 1.96
# As if one more deal had gone unevenly, so that a short record with no variance proves little.
_LEAST_SQUARES = 0.25


def intervals(results: Results) -> list[tuple[float, float]]:
    games, wins, squares, freedom, alone = np.zeros((5, results.bots))
    for batch in results:
        games += np.bincount(batch.seating.ravel(), minlength=results.bots)
        wins += np.bincount(batch.seating[batch.places == 1], minlength=results.bots)
    for batch in results:
        played, won = batch.by_deal(batch.places > 0), batch.by_deal(batch.places == 1)
        deals, in_set, won_in_set = (
            np.add.reduceat(part, batch.set_starts) for part in (np.sign(played), played, won)
        )
        lone = deals < 2  # One deal has no variance of its own, so it is held to the bot's mean.
        rate = np.where(lone, _ratio(wins, games), _ratio(won_in_set, in_set))
        unbias = np.where(lone, 1, _ratio(deals, deals - 1))
        off = won - played * rate[batch.set_of_deal]
        squares += (off**2 * unbias[batch.set_of_deal]).sum(axis=0)
        freedom += np.where(lone, deals, deals - 1).sum(axis=0)
        alone += np.where(lone, deals, 0).sum(axis=0)
    from_the_mean = (alone == freedom) & (freedom > 1)  # which then costs a degree of freedom
    squares *= np.where(from_the_mean, _ratio(freedom, freedom - 1), 1)
    freedom -= from_the_mean
    return [_interval(*map(float, bot)) for bot in zip(games, wins, squares, freedom, strict=True)]


def student(freedom: Floats) -> Floats:
    """The 97.5th percentile of Student's t, to first order."""
    return Z * (1 + (Z**2 + 1) / (4 * freedom))


def _interval(games: float, wins: float, squares: float, freedom: float) -> tuple[float, float]:
    if not games:
        return 0.0, 1.0
    rate = wins / games
    worth = rate * (1 - rate) * games**2 / (squares + _LEAST_SQUARES) or games
    z = float(student(np.array(freedom)))
    middle = (rate + z**2 / (2 * worth)) / (1 + z**2 / worth)
    half = z * sqrt(rate * (1 - rate) / worth + z**2 / (4 * worth**2)) / (1 + z**2 / worth)
    return round(max(middle - half, 0.0), 4), round(min(middle + half, 1.0), 4)


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return top / np.maximum(bottom, 1)
