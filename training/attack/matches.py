"""An attacker's wins, on the arena's rules engine and dice.

The attackers run in this process: they need the training code, and more time than a bot is given.
"""

from collections.abc import Callable
from statistics import fmean, stdev

import numpy as np

from arena import lab
from arena.rating.win_rates import student
from training.attack.targets import FOLDERS


def report(
    attacker: Callable[[], lab.Strategy], target: str, matches: int, games: int, seed: int
) -> str:
    """The interval is taken over matches, since the games of one share the bots' memory."""
    won = []
    for match in range(matches):
        seat, bots = match % 2, [lab.load(FOLDERS[target])]
        bots.insert(seat, attacker())
        records = lab.play_match(bots, games, seed=seed * 1_000_000 + match)
        won.append([record.places[seat] == 1 for record in records])
    shares = [fmean(one) for one in won]
    share = fmean(shares)
    half = float(student(np.array(matches - 1))) * stdev(shares) / matches**0.5
    by_third = ", ".join(f"{part.mean():.0%}" for part in np.array_split(np.array(won), 3, axis=1))
    return (
        f"{share:.1%} ({share - half:.1%} to {share + half:.1%}) of {matches * games:,} games "
        f"against {target}; by thirds of a match, {by_third}"
    )
