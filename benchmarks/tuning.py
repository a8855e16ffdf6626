"""What `arena tune` gains, and how often it takes luck for a gain."""

import json
import os
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.rig import Figure, command

# The example of docs/tuning.md.
HEURISTIC = """
from arena.bot import Bid, Dudo, param

DOUBT = param("doubt", {doubt}, 0.05, 0.9)
TRUST = param("trust", 0.0, 0.0, 1.0)
OWN = param("own", 0.0, -0.2, 0.2)

def play(view):
    def belief(quantity, face):
        backers = {{bid.seat for bid in view.bids if bid.face == face}} - {{view.seat}}
        trusting = view.chance((quantity - len(backers), face))
        return TRUST * trusting + (1 - TRUST) * view.chance((quantity, face))

    if view.bid and (belief(*view.bid) < DOUBT or not view.legal):
        return Dudo()
    raises = [Bid(span.min, span.face) for span in view.legal]
    return max(raises, key=lambda bid: belief(*bid) + OWN * view.dice.count(bid.face))
"""
# Every value of its params plays equally well, and each plays other moves.
PLACEBO = """
import random
from arena.bot import param

SALT = param("a", 0.5, 0.0, 1.0), param("b", 500, 0, 1000)

def play(view):
    dice = random.Random(f"{SALT} {view.seed} {view.id}")
    if view.bid and (dice.random() < 0.4 or not view.legal):
        return "dudo"
    return dice.choice(view.legal_bids[:4])
"""
_PLACEBO_RUNS = 100


def tuning_gain() -> Iterator[Figure]:
    """Tune from a guess, and from the threshold that suits `odds` best against `champion1`."""
    for doubt in (0.4, 0.1):
        before = _cpu_seconds()
        found = _tune(HEURISTIC.format(doubt=doubt), "--field", "champion1", "--games", 3000)
        yield Figure(
            f"points gained in 3,000 games from a doubt of {doubt}",
            100 * found["difference"],
            f"{found}, in {_cpu_seconds() - before:.0f} s of CPU",
        )


def tuning_luck() -> Iterator[Figure]:
    """Tune a bot against itself. Two dice a player keep the games short."""
    flags = ("--field", "bot.py", "--games", 300, "--rule", "dice=2")
    verdicts = Counter(_tune(PLACEBO, *flags, seed=run)["verdict"] for run in range(_PLACEBO_RUNS))
    share = 100 * verdicts["better"] / _PLACEBO_RUNS
    yield Figure("% of tunings that call a placebo better", share, str(dict(verdicts)))


def _tune(source: str, *flags: object, seed: int = 1) -> Any:
    Path("bot.py").write_text(source)
    words = command(Path("none.db"), "tune", "bot.py", *flags, "--seed", seed, "--format", "json")
    return json.loads(subprocess.run(words, capture_output=True, check=True).stdout)


def _cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
