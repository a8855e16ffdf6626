"""Stages with real bots, in a field such as a class hands in: samples with a number changed."""

import contextlib
import json
import shutil
import sqlite3
import subprocess
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from random import Random

import numpy as np

from arena.programs.samples import samples_by_name, samples_folder
from benchmarks import rig
from benchmarks.rig import Figure

_BOTS = 60
# A sample, the text in it that ends with the number, and the range of the new number.
_CHANGES = (
    ("odds", "DOUBT_BELOW = 0.4", 0.15, 0.55),
    ("bluffer", "BLUFF_RATE = 0.35", 0.0, 0.9),
    ("cautious", "view.bid.face) + 0.5", 0.0, 2.0),
    ("honest", "view.bid.face)) < 0.5", 0.4, 0.9),
)
_FAVOURITE = """
import expert, reader
def play(view):
    return (reader if view.seed % 7 else expert).play(view)
"""
# Seats, the budget, and the games and the match's length in the round-robin that gives the truth.
_CASES = ((2, 236, 2360, 10), (4, 160, 1920, 4))


def real_stages(runs: int = 8) -> Iterator[Figure]:
    """Finds the strongest bot by a long round-robin, and counts how often shorter events do."""
    blank = Path("classroom.db")
    rig.timed(blank, "submit", "--no-check", _write_favourite(), *_write_bots())
    for seats, games, long, length in _CASES:
        size = ("--table-size", seats)
        best, sure = _winner(blank, "truth", *size, "--games", long, "--match-games", length)
        yield Figure(f"% sure of {best}", 100 * sure, f"{seats} seats, {long} games")
        yield from _neighbour_effects(Path("truth.db"), seats)
        for kind, flags in (("stages", ("--stages", "auto")), ("a round-robin", ())):
            found = [
                _winner(blank, f"run-{run}", *size, "--games", games, *flags) for run in range(runs)
            ]
            wrong = sum(name != best and chance >= 0.95 for name, chance in found)
            basis = f"{seats} seats, {games} games, {runs} runs, {wrong} settled wrongly"
            yield Figure(f"runs won by {best} in {kind}", sum(n == best for n, _ in found), basis)


def _write_favourite() -> Path:
    """Write a bot that is a little ahead of the rest, who are too alike to have a clear best."""
    folder = Path(shutil.copytree(samples_by_name()["champion1"], "favourite"))
    (folder / "bot.py").rename(folder / "expert.py")
    shutil.copy(samples_folder() / "reader.py", folder)
    (folder / "bot.py").write_text(_FAVOURITE)
    return folder


def _write_bots() -> Iterator[Path]:
    random = Random(0)
    for number, (sample, old, low, high) in enumerate(islice(cycle(_CHANGES), _BOTS - 1)):
        source = (samples_folder() / f"{sample}.py").read_text()
        assert source.count(old) == 1, sample
        new = f"{old.rpartition(' ')[0]} {random.uniform(low, high):.3f}"
        path = Path(f"{sample}-{number}.py")
        path.write_text(source.replace(old, new))
        yield path


def _winner(blank: Path, name: str, *flags: object) -> tuple[str, float]:
    database = Path(shutil.copy(blank, f"{name}.db"))
    command = rig.command(database, "tournament", "--seed", name, "--format", "json", *flags)
    rows = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["bots"]
    assert not any(row["faults"] for row in rows), "A run with faults measures something else."
    return rows[0]["name"], rows[0]["p_first"]


def _neighbour_effects(database: Path, seats: int) -> Iterator[Figure]:
    """Explains each bot's mean place at each table by who sat where, with least squares."""
    with contextlib.closing(sqlite3.connect(database)) as stored:
        query = "SELECT seating, places, deal_set FROM games JOIN matches ON match = number"
        games = stored.execute(query).fetchall()
    seated, places = (np.array([game[at].split(",") for game in games], int) for at in (0, 1))
    # Heads-up, a pair is one table however many deal sets it plays.
    table = np.array([game[2] for game in games])[:, None] if seats > 2 else seated[:, ::-1]
    _, first, cell = np.unique((table * _BOTS + seated).ravel(), True, True)
    counts = np.bincount(cell)
    means = np.bincount(cell, places.ravel()) / counts
    noise = np.bincount(cell, (places.ravel() - means[cell]) ** 2) / (counts - 1) / counts
    who = [np.eye(_BOTS)[np.roll(seated, back, axis=1).ravel()[first]] for back in range(seats)]
    effects, _, used, _ = np.linalg.lstsq(np.hstack(who), means, rcond=None)
    unexplained = ((means - np.hstack(who) @ effects) ** 2).sum() / (len(means) - used)
    own, following = effects[:_BOTS].std(), effects[_BOTS : 2 * _BOTS].std()
    matchups = max(unexplained - noise.mean(), 0) ** 0.5
    basis = f"{seats} seats, as a part of the spread of the bots' own effects"
    if seats > 2:
        yield Figure("the effect of the bot that one follows", following / own, basis)
    yield Figure("the effect of particular opponents", matchups / own, basis)
