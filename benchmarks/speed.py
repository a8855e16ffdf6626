"""Decisions a second, on one core and on two, and the time to start a bot."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from time import perf_counter

import msgspec

from arena.perudo.rules import Rules
from arena.programs.submission import read_submission
from arena.protocol import greeting
from arena.referee.faults import Limits
from arena.referee.runner import BotRunner
from arena.sandbox.log import Log
from benchmarks import echo, rig
from benchmarks.rig import Figure

GAMES = 640  # for each of five bots: about 100,000 decisions
ROUNDS = 5
_STARTS = 200


def decisions() -> Iterator[Figure]:
    """The echo and the runs take turns, since a shared machine's speed drifts."""
    rounds = []
    for _ in range(ROUNDS):
        with rig.on_cores(1):
            before = echo.round_trips_a_second()
            one = rig.tournament(5, GAMES)
        with rig.on_cores(1):
            floor = (before + echo.round_trips_a_second()) / 2
        two = rig.tournament(5, GAMES, cores=2) if len(rig.CORES) > 1 else None
        rounds.append((one.decisions / one.seconds, floor, two and one.seconds / two.seconds))
    rates, floors, gains = zip(*rounds, strict=True)
    ratios = [rate / floor for rate, floor in zip(rates, floors, strict=True)]
    yield Figure(
        "decisions a second over the echo's round trips",
        median(ratios),
        f"{median(rates):,.0f} over {median(floors):,.0f}; {one.decisions:,} decisions; "
        f"from {min(ratios):.2f} to {max(ratios):.2f}",
    )
    if all(gains):
        basis = f"from {min(gains):.2f} to {max(gains):.2f}"
        yield Figure("two workers on two cores over one on one", median(gains), basis)


def samples() -> Iterator[Figure]:
    with rig.on_cores(1):
        floor = echo.round_trips_a_second()
    run = rig.tournament(None, 800)
    rate = run.decisions / run.seconds
    basis = f"{rate:,.0f} over {floor:,.0f}; {run.games / run.seconds:.0f} games a second"
    yield Figure("the sample bots' decisions over the echo's round trips", rate / floor, basis)


def starting() -> Iterator[Figure]:
    Path("started.py").write_text(rig.TRIVIAL)
    bot = read_submission(Path("started.py"), "started")
    hello = msgspec.json.encode(greeting(Rules())) + b"\n"
    times = []
    with rig.on_cores(1), BotRunner(Limits(), sandboxed=True, duplicate_deals=True) as runner:
        runner.install(bot.program, bot.archive)
        for _ in range(_STARTS):
            started = perf_counter()
            connection = runner.connect(bot.program, Log())
            connection.ask(hello, 10)
            ready = perf_counter()
            connection.close()
            times.append((ready - started, perf_counter() - started, *_fresh_python()))
    up, gone, fresh_up, fresh_gone = (1000 * median(each) for each in zip(*times, strict=True))
    for what, ours, theirs in (
        ("to its first line", up, fresh_up),
        ("to its end", gone, fresh_gone),
    ):
        basis = f"{ours:.1f} ms over {theirs:.1f} ms"
        yield Figure(f"starting a confined bot over a fresh python, {what}", ours / theirs, basis)


def _fresh_python() -> tuple[float, float]:
    started = perf_counter()
    with subprocess.Popen([sys.executable, "-uc", "print()"], stdout=subprocess.PIPE) as python:
        assert python.stdout
        python.stdout.readline()
        ready = perf_counter()
    return ready - started, perf_counter() - started
