"""What ten times the games, or ten times the bots, costs."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks import rig
from benchmarks.rig import Figure, Run
from benchmarks.speed import GAMES


def more_games() -> Iterator[Figure]:
    few, many = rig.tournament(5, GAMES), rig.tournament(5, 10 * GAMES)
    yield _time_per_game("time per game at ten times the games", many, few)
    yield Figure(
        "the main process's peak memory at ten times the games",
        many.peak_mb / few.peak_mb,
        f"{many.peak_mb:.0f} MB over {few.peak_mb:.0f} MB",
    )


def more_bots() -> Iterator[Figure]:
    few, many = (rig.tournament(bots, 16_000 // bots, "--match-games", 10) for bots in (20, 200))
    yield _time_per_game("time per game at 200 bots over 20", many, few)


def size() -> Iterator[Figure]:
    run = rig.tournament(None, 4000, cores=len(rig.CORES))
    yield Figure(
        "database size per four-seat game, in KB",
        run.database.stat().st_size / run.games / 1000,
        f"the whole file, with {run.games:,} games of the samples",
    )


def reading() -> Iterator[Figure]:
    # One die each makes a game short, and the ratings never read its moves.
    short = ("--rule", "dice=1", "--table-size", 2, "--match-games", 50)
    runs = [rig.tournament(5, games, *short, cores=len(rig.CORES)) for games in (400, 40_000)]
    assert [run.games for run in runs] == [1000, 100_000]
    times = [[rig.timed(run.database, "ratings") for run in runs] for _ in range(7)]
    few, many = map(median, zip(*times, strict=True))
    basis = f"{many:.2f} s over {few:.2f} s"
    yield Figure("`arena ratings` at 100,000 games over 1,000", many / few, basis)


def report() -> Iterator[Figure]:
    runs = [rig.tournament(bots, 40, cores=len(rig.CORES)) for bots in (60, 600)]
    times = [
        [rig.timed(run.database, "report", f"site-{run.games}") for run in runs] for _ in "abc"
    ]
    few, many = map(median, zip(*times, strict=True))
    yield Figure(
        "`arena report` for 600 bots over 60", many / few, f"{many:.1f} s over {few:.1f} s"
    )


def vast() -> Iterator[Figure]:
    """Start ten million games for each of the plain samples."""
    database = Path(shutil.copy(rig.field(None), "vast.db"))
    least, started = rig.timed(database, "bots"), perf_counter()
    with rig.running(database, "tournament", "--games", 10_000_000) as said:
        for words, what in (("Drawing", "the first progress"), ("Played", "the first games")):
            assert any(line.startswith(words) for line in said)
            seconds = perf_counter() - started
            basis = f"{seconds:.1f} s over {least:.1f} s"
            yield Figure(f"time to {what}, over `arena bots`", seconds / least, basis)


def _time_per_game(what: str, run: Run, base: Run) -> Figure:
    ours, theirs = (1000 * each.seconds / each.games for each in (run, base))
    basis = f"{ours:.1f} ms in {run.games:,} games over {theirs:.1f} ms in {base.games:,}"
    return Figure(what, ours / theirs, basis)
