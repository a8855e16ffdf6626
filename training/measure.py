"""The champion's win rates, by the `arena` command itself, with its sandbox and its dice."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import click

from training.build import CHAMPION

_HELD_OUT = Path(__file__).parent / "held_out"


class Contest(NamedTuple):
    opponent: str  # `odds_35` is the odds sample, doubting below 35%
    copies: int = 1
    flags: str = ""


_SAMPLES = ("odds", "reader", "cautious", "honest", "bluffer")
_STYLES = ("trusting", "liar", "quick", "slow")
_THRESHOLDS = (2, 5, 10, 15, 20, 25, 30, 35, 45, 50, 60, 75)  # The sample itself has 40.
PARTS = {
    "thresholds": [Contest(f"odds_{percent}") for percent in _THRESHOLDS],
    "samples": [Contest(name) for name in (*_SAMPLES, "random")],
    "tables": [Contest(name, copies) for copies in (3, 5) for name in _SAMPLES],
    "held-out": [Contest(name, copies) for copies in (1, 3) for name in _STYLES],
    "rules": [
        Contest(name, copies, flags)
        for flags in ("--rule raise_by=any", "--rules calza", "--rules simple")
        for name, copies in (("odds", 1), ("reader", 1), ("reader", 3))
    ],
    "strangers": [Contest(name, 1, "--match-games 1") for name in ("odds", "reader")],
    "responder": [Contest("responder")],
}


def report(contest: Contest, work: Path, games: int, workers: int) -> str:
    against = ",".join([contest.opponent] * contest.copies)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        arena(folder, "submit", "--no-check", CHAMPION, _source(contest.opponent, work, folder))
        printed = arena(
            folder,
            *("tournament", "--bots", "champion", "--against", against, *contest.flags.split()),
            *("--games", games if contest.copies == 1 else max(games // 2, 1)),
            *("--seed", f"measure {against}", "--workers", workers, "--format", "json"),
        )
    (row,) = [bot for bot in json.loads(printed)["bots"] if bot["name"] == "champion"]
    return (
        f"{contest.copies} × {contest.opponent:10} {contest.flags:20} "
        f"{row['wins'] / row['games']:.1%} "
        f"({row['win_rate_low']:.1%} to {row['win_rate_high']:.1%}) "
        f"in {row['games']:,} games, {row['faults']} faults"
    )


def _source(opponent: str, work: Path, scratch: Path) -> Path:
    if opponent == "responder":
        if not (work / opponent).is_dir():
            raise click.ClickException("There is no responder yet. Run the `responder` command.")
        return (work / opponent).resolve()
    if opponent.startswith("odds_"):
        sample = (CHAMPION.parent / "odds.py").read_text(encoding="utf-8")
        threshold = int(opponent.removeprefix("odds_")) / 100
        changed, found = re.subn(r"(?m)^DOUBT_BELOW = .*", f"DOUBT_BELOW = {threshold}", sample)
        if not found:
            raise click.ClickException("The odds sample no longer sets DOUBT_BELOW.")
        (scratch / f"{opponent}.py").write_text(changed, encoding="utf-8")
        return scratch / f"{opponent}.py"
    return (_HELD_OUT if opponent in _STYLES else CHAMPION.parent) / f"{opponent}.py"


def arena(folder: Path, *words: object) -> str:
    command = [sys.executable, "-m", "arena", *map(str, words), "--db", str(folder / "arena.db")]
    ran = subprocess.run(command, capture_output=True, text=True)
    if ran.returncode:
        raise click.ClickException(ran.stderr.strip())
    return ran.stdout
