"""The champion's win rates, by the `arena` command itself, with its sandbox and its dice."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import click

from arena.programs.samples import samples_by_name

_HELD_OUT = {path.stem: path for path in sorted(Path(__file__).parent.glob("held_out/*.py"))}
_STYLES = {path.stem: path for path in sorted(Path(__file__).parent.glob("styles/*.py"))}
_SAMPLES = ("odds", "reader", "honest", "bluffer", "cautious", "random")


class Contest(NamedTuple):
    opponent: str
    copies: int = 1
    flags: str = ""


PARTS = {
    "champion1": [
        Contest("champion1"),
        Contest("champion1", 3),
        Contest("champion1", 3, "--rules calza"),
    ],
    "samples": [Contest(name) for name in _SAMPLES],
    "styles": [Contest(name) for name in _STYLES],
    "held-out": [Contest(name) for name in _HELD_OUT],
    "tables": [Contest(name, 3) for name in ("odds", "reader")],
    "rules": [Contest("reader", 1, f"--rules {preset}") for preset in ("calza", "simple")],
    "strangers": [Contest(name, 1, "--match-games 1") for name in ("reader", "champion1")],
}


def report(contest: Contest, games: int, workers: int) -> str:
    against = ",".join([contest.opponent] * contest.copies)
    opponent = (samples_by_name() | _STYLES | _HELD_OUT)[contest.opponent]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        arena(folder, "submit", "--no-check", samples_by_name()["champion"], opponent)
        printed = arena(
            folder,
            *("tournament", "--bots", "champion", "--against", against, *contest.flags.split()),
            *("--games", games, "--seed", f"measure {against}"),
            *("--workers", workers, "--format", "json"),
        )
    (row,) = [bot for bot in json.loads(printed)["bots"] if bot["name"] == "champion"]
    return (
        f"{contest.copies} × {contest.opponent:10} {contest.flags:20} "
        f"{row['wins'] / row['games']:.1%} "
        f"({row['win_rate_low']:.1%} to {row['win_rate_high']:.1%}) "
        f"in {row['games']:,} games, {row['faults']} faults"
    )


def arena(folder: Path, *words: object) -> str:
    command = [sys.executable, "-m", "arena", *map(str, words), "--db", str(folder / "arena.db")]
    ran = subprocess.run(command, capture_output=True, text=True)
    if ran.returncode:
        raise click.ClickException(ran.stderr.strip())
    return ran.stdout
