"""A 95% interval for each bot's win rate.

Games on one deal are not independent, so the variance is taken over deals. It is taken within
each set of deals, since the schedule fixes who meets whom and that is no matter of luck. It then
gives the number of independent games that the record is worth, for Wilson's interval.
"""

from math import sqrt

import numpy as np

from arena.rating.games import Floats, Games

Z = 1.96
# As if one more deal had gone unevenly, so that a short record with no variance proves little.
_LEAST_SQUARES = 0.25


def intervals(games: Games, *, played: Floats, wins: Floats) -> tuple[list[float], list[float]]:
    """Give the ranked bots' low bounds and high bounds, from each bot's games and wins."""
    squares, freedom, alone = np.zeros((3, games.indices))
    for deals in games:
        # Each of these is by appearance: one bot on one deal.
        on_deal, won = deals.total(deals.appearances), deals.total(deals.appearances[0])
        _, group = np.unique(deals.deal_set * games.indices + deals.bot, return_inverse=True)
        set_deals, in_set, won_in_set = (
            np.bincount(group, part).astype(float)[group] for part in (None, on_deal, won)
        )
        lone = set_deals < 2  # One deal has no variance of its own, so it is held to the mean.
        rate = np.where(lone, _ratio(wins, played)[deals.bot], won_in_set / in_set)
        unbias = np.where(lone, 1, _ratio(set_deals, set_deals - 1))
        np.add.at(squares, deals.bot, (won - on_deal * rate) ** 2 * unbias)
        freedom += np.bincount(deals.bot, 1 / unbias, games.indices).round()
        alone += np.bincount(deals.bot[lone], minlength=games.indices)
    from_the_mean = (alone == freedom) & (freedom > 1)  # which then costs a degree of freedom
    squares *= np.where(from_the_mean, _ratio(freedom, freedom - 1), 1)
    freedom -= from_the_mean
    by_bot = np.column_stack([played, wins, squares, freedom])[: games.ranked]
    bounds = [_interval(*bot) for bot in by_bot.tolist()]
    return [low for low, _ in bounds], [high for _, high in bounds]


def student(freedom: Floats) -> Floats:
    """Give the 97.5th percentile of Student's t, to first order."""
    return Z * (1 + (Z**2 + 1) / (4 * freedom))


def _interval(games: float, wins: float, squares: float, freedom: float) -> tuple[float, float]:
    if not games:
        return 0.0, 1.0
    rate = wins / games
    worth = rate * (1 - rate) * games**2 / (squares + _LEAST_SQUARES) or games
    z = float(student(np.array(freedom)))
    middle = (rate + z**2 / (2 * worth)) / (1 + z**2 / worth)
    half = z * sqrt(rate * (1 - rate) / worth + z**2 / (4 * worth**2)) / (1 + z**2 / worth)
    return max(middle - half, 0.0), min(middle + half, 1.0)


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return top / np.maximum(bottom, 1)
