"""The site under load, on loopback, with the ladder running."""

import contextlib
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import mkdtemp
from time import perf_counter, sleep

from benchmarks import rig
from benchmarks.rig import Figure

_BOTS, _SEATS, _CLIENTS, _SECONDS = 20, 4, 50, 30
_THINKING_SECONDS = 1  # on average, between one client's pages
_TURNS = 3  # for each setup, since a busy site magnifies any drift in the machine's speed
_PAGES = {
    "/": "the leaderboard",
    "/bot": "a bot's page",
    "/bot/review": "its costliest moves",
    "/games": "a replay",
}
_Timing = tuple[str, float | None]  # None for an error


def web() -> Iterator[Figure]:
    """Runs the ladder under `nice`, as docs/hosting.md advises, and for comparison without."""
    few, many = _ladder_of(1000), _ladder_of(100_000)
    setups = [(few, True), (many, True), (few, False)]
    timings: list[list[_Timing]] = [[] for _ in setups]
    for _ in range(_TURNS):
        for setup, so_far in zip(setups, timings, strict=True):
            so_far += _under_load(*setup)
    usual, large, level = timings
    yield from _compared(large, usual, "with 100,000 games over 1,000")
    yield from _compared(level, usual, "without nice over with it")
    every = usual + large + level
    errors = sum(seconds is None for _, seconds in every)
    yield Figure(f"errors for {_CLIENTS} clients", errors, f"in {len(every):,} requests")


def _compared(first: list[_Timing], second: list[_Timing], how: str) -> Iterator[Figure]:
    for page, name in _PAGES.items():
        times = [
            [1000 * seconds for kind, seconds in run if kind == page and seconds is not None]
            for run in (first, second)
        ]
        slowest = [f"{quantiles(each, n=20)[-1]:.0f} ms" for each in times]
        yield Figure(
            f"the time for {name} {how}",
            median(times[0]) / median(times[1]),
            f"{median(times[0]):.1f} ms over {median(times[1]):.1f} ms; "
            f"95th percentiles {slowest[0]} and {slowest[1]}",
        )


def _ladder_of(games: int) -> Path:
    database = Path(shutil.copy(rig.field(_BOTS), f"load-{games}.db"))
    rig.timed(database, "ladder", "--until-idle", "--games", _SEATS * games // _BOTS)
    return database


def _under_load(ladder: Path, nice: bool) -> list[_Timing]:
    database = Path(shutil.copy(ladder, mkdtemp(dir=".")))
    with (
        rig.running(database, "ladder", "--games", 10_000_000, nice=nice),
        rig.running(database, "serve", "--port", 0) as serving,
        ThreadPoolExecutor(_CLIENTS) as clients,
    ):
        port = int(serving.readline().rpartition(":")[2])
        visits = clients.map(lambda number: _browse(port, Random(number)), range(_CLIENTS))
        return [timing for visit in visits for timing in visit]


def _browse(port: int, random: Random) -> list[_Timing]:
    bot, game = f"?name=trivial{random.randrange(_BOTS)}", f"/{random.randint(1, 1000)}"
    # A browser asks for a bot's review as soon as it has the bot's page.
    others = [[("/api/ratings", "")], [("/bot", bot), ("/bot/review", bot)], [("/games", game)]]
    visits = cycle(visit for other in others for visit in ([("/", "")], other))
    timings: list[_Timing] = []
    deadline = perf_counter() + _SECONDS
    with contextlib.closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        while perf_counter() < deadline:
            sleep(random.uniform(0, 2 * _THINKING_SECONDS))
            timings += [(page, _time(connection, page + which)) for page, which in next(visits)]
    return timings


def _time(connection: HTTPConnection, address: str) -> float | None:
    started = perf_counter()
    try:
        connection.request("GET", address)
        answer = connection.getresponse()
        return perf_counter() - started if answer.read() and answer.status == 200 else None
    except (OSError, HTTPException):
        connection.close()
        return None
