"""Each seat's chance of winning a game between equals, as a round begins.

The constants are fitted to the champion's games against itself. `python -m benchmarks forecasts`
says how well they hold.
"""

from functools import cache, lru_cache
from math import exp, log

import numpy as np

from arena.perudo.rules import MAX_DICE, Rules
from arena.rating.games import Floats

# Between two players: the log odds that the opener loses the round.
_FOR_FEWER_DICE = 0.5  # times the log of the ratio of their dice
_PALIFICO, _PALIFICO_FOR_FEWER_DICE = -log(5), 1.1  # With one die each, it wins five times in six.
# Among more: a player with `dice` loses them at a rate of `dice ** -_FRAILTY`.
_FRAILTY = 0.4
_TICK, _TICKS = 0.02, 2500  # Time enough for the largest hand to run out.


def win_chances(dice: tuple[int, ...], opener: int, rules: Rules) -> tuple[float, ...]:
    return _win_chances(dice, opener, rules.palifico == "always")


def after(dice: tuple[int, ...], seat: int, change: int, rules: Rules) -> tuple[float, ...]:
    """Give the chances once a round has ended with this change to a seat's dice."""
    left = min(dice[seat] + change, rules.dice)
    dice = (*dice[:seat], left, *dice[seat + 1 :])
    while not dice[seat]:
        seat = (seat + 1) % len(dice)
    return win_chances(dice, seat, rules)


@lru_cache(maxsize=16384)
def _win_chances(dice: tuple[int, ...], opener: int, always_palifico: bool) -> tuple[float, ...]:
    held = sorted(count for count in dice if count)
    if len(held) != 2:
        by_count = _race(tuple(held))
        return tuple(by_count.get(count, 0.0) for count in dice)
    first = _duel(dice[opener], sum(held) - dice[opener], always_palifico)
    return tuple(first if seat == opener else (1 - first) * (n > 0) for seat, n in enumerate(dice))


@cache
def _duel(opener: int, other: int, always_palifico: bool) -> float:
    """Give the opener's chance. Whoever loses a die opens next, which in palifico is a boon."""
    if not opener:
        return 0.0
    if always_palifico and opener == 1:
        log_odds = _PALIFICO + _PALIFICO_FOR_FEWER_DICE * log(other)
    else:
        log_odds = _FOR_FEWER_DICE * log(other / opener)
    loses = 1 / (1 + exp(-log_odds))
    if_lost = _duel(opener - 1, other, always_palifico)
    if_won = 1 - _duel(other - 1, opener, always_palifico)
    return loses * if_lost + (1 - loses) * if_won


@lru_cache(maxsize=4096)
def _race(held: tuple[int, ...]) -> dict[int, float]:
    """Give the chance that a hand of each size is the last to run out."""
    out_by = _out_by()[list(held)]
    middle = (out_by[:, 1:] + out_by[:, :-1]) / 2
    others_out = middle.prod(axis=0) / np.maximum(middle, 1e-300)
    last = (np.diff(out_by) * others_out).sum(axis=1)
    return dict(zip(held, (last / last.sum()).tolist(), strict=True))


@cache
def _out_by() -> Floats:
    """By size of hand and time, the chance that the hand has run out."""
    loses = _TICK * np.arange(1, MAX_DICE + 1) ** -_FRAILTY
    out = np.zeros((MAX_DICE + 1, _TICKS))
    out[0] = 1
    for tick in range(1, _TICKS):
        before = out[:, tick - 1]
        out[1:, tick] = before[1:] + loses * (before[:-1] - before[1:])
    return out
