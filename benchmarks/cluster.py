"""How many matches a second a cluster's coordinator and scheduler can take.

Two cores can't hold enough workers to saturate either, so this measures their CPU time a match.
"""

import logging
import resource
from collections.abc import Iterator
from time import process_time

from distributed import LocalCluster

from benchmarks import rig
from benchmarks.rig import Figure
from benchmarks.speed import GAMES

_MATCH_GAMES = 10


def coordinator() -> Iterator[Figure]:
    rig.field(5)
    with LocalCluster(
        host="127.0.0.1",
        dashboard_address=None,
        n_workers=1,
        threads_per_worker=len(rig.CORES),
        silence_logs=logging.CRITICAL,
    ) as cluster:
        # The difference between two runs leaves out the cost of starting.
        few, many = (_cost(cluster.scheduler_address, games) for games in (GAMES // 4, 4 * GAMES))
    matches, *seconds = (more - less for more, less in zip(many, few, strict=True))
    for who, cpu in zip(("coordinator", "scheduler"), seconds, strict=True):
        basis = f"{1000 * cpu / matches:.1f} ms of CPU for each of {matches:.0f} matches"
        yield Figure(f"matches a second that the {who} can take", matches / cpu, basis)


def _cost(address: str, games: int) -> tuple[float, float, float]:
    """Matches played, and the CPU seconds of the command and of the scheduler, which runs here."""
    command, scheduler = _children_seconds(), process_time()
    run = rig.tournament(5, games, "--cluster", address, cores=len(rig.CORES))
    return run.games / _MATCH_GAMES, _children_seconds() - command, process_time() - scheduler


def _children_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime
