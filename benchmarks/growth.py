"""What ten times the games, or ten times the bots, costs."""

from collections.abc import Iterator
from statistics import median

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


def _time_per_game(what: str, run: Run, base: Run) -> Figure:
    ours, theirs = (1000 * each.seconds / each.games for each in (run, base))
    basis = f"{ours:.1f} ms in {run.games:,} games over {theirs:.1f} ms in {base.games:,}"
    return Figure(what, ours / theirs, basis)
