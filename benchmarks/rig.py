"""Runs and measures the real command."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from time import perf_counter
from typing import IO

from arena.programs.samples import samples_folder

# A four-seat game takes it about as many decisions as it takes the samples.
TRIVIAL = """
def play(view):
    if view.bid and view.bid.quantity * 2 > view.total_dice:
        return "dudo"
    return view.legal[-1].min, view.legal[-1].face
"""
CORES = sorted(os.sched_getaffinity(0))
_numbers = count()


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    basis: str


@dataclass(frozen=True)
class Run:
    seconds: float
    games: int
    decisions: int
    peak_mb: float  # of the main process
    database: Path


@contextlib.contextmanager
def on_cores(cores: int) -> Iterator[None]:
    """Pins this process, and so all that it starts."""
    os.sched_setaffinity(0, CORES[:cores])
    try:
        yield
    finally:
        os.sched_setaffinity(0, CORES)


def command(database: Path, *words: object) -> list[str]:
    return [sys.executable, "-m", "arena", *map(str, words), "--db", str(database)]


def timed(database: Path, *words: object) -> float:
    started = perf_counter()
    subprocess.run(command(database, *words), check=True, capture_output=True)
    return perf_counter() - started


@contextlib.contextmanager
def running(database: Path, *words: object, nice: bool = False) -> Iterator[IO[str]]:
    """Keep a command running, and give what it says."""
    line = ["nice"] * nice + command(database, *words)
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as run:
        assert run.stderr
        try:
            yield run.stderr
            assert run.poll() is None, run.stderr.read()
        finally:
            run.terminate()
            run.communicate()


def field(bots: int | None) -> Path:
    """A database with so many different trivial bots, or else with the plain samples."""
    database = Path(f"field-{bots}.db")
    if not database.exists():
        paths = [Path(f"trivial{number}.py") for number in range(bots or 0)]
        for path in paths:
            path.write_text(f"# {path}{TRIVIAL}")
        timed(database, "submit", "--no-check", *(paths or samples_folder().glob("*.py")))
    return database


def tournament(bots: int | None, games: int, *flags: object, cores: int = 1) -> Run:
    database = Path(shutil.copy(field(bots), f"run-{next(_numbers)}.db"))
    with on_cores(cores):
        words = ("tournament", "--games", games, "--seed", "benchmark", *flags)
        seconds, peak_mb, _ = measured(database, *words)
    with contextlib.closing(sqlite3.connect(database)) as stored:
        played, moves, faults = stored.execute(
            "SELECT played_games, (SELECT sum(moves) FROM seats), (SELECT count(*) FROM faults) "
            "FROM competitions"
        ).fetchone()
    assert not faults, "A run with faults measures something else."
    return Run(seconds, played, moves, peak_mb, database)


def measured(database: Path, *words: object) -> tuple[float, float, str]:
    """Run a command, and give its seconds, its own process's peak megabytes and what it said."""
    peak_kib, started = [0], perf_counter()
    line = command(database, *words)
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        threading.Thread(target=_watch_memory, args=(run, peak_kib)).start()
        said = run.communicate()[1].decode()
    assert run.returncode == 0, said
    return perf_counter() - started, peak_kib[0] / 1024, said


def _watch_memory(run: "subprocess.Popen[bytes]", peak_kib: list[int]) -> None:
    pause = threading.Event()
    with contextlib.suppress(OSError, IndexError):  # until it has ended
        while not pause.wait(0.05):
            status = Path(f"/proc/{run.pid}/status").read_text()
            peak_kib[0] = int(status.split("VmHWM:")[1].split()[0])
