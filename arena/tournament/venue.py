"""Where a tournament is played: on this machine, or on a cluster."""

import contextlib
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

from msgspec import Struct

from arena.errors import ArenaError, UsageError
from arena.execution.cluster.address import Tls
from arena.execution.local import LocalWorkers
from arena.execution.worker import require_runtimes
from arena.tournament.run import OpenWorkers
from arena.tournament.start import Preflight, Warn


class Venue(Struct, frozen=True):
    preflight: Preflight
    open_workers: OpenWorkers


@contextlib.contextmanager
def open_venue(
    cluster: str | None, tls: Tls, workers: int | None, sandboxed: bool, warn: Warn
) -> Iterator[Venue]:
    if cluster is None:
        if tls != Tls():
            raise UsageError("The --tls flags go with --cluster", "add that, or leave them out.")
        yield Venue(partial(require_runtimes, sandboxed=sandboxed), partial(LocalWorkers, workers))
        return
    if not find_spec("distributed"):
        raise ArenaError("--cluster needs Dask", "install perudo-arena with its [cluster] extra.")
    from arena.execution.cluster.pool import Cluster

    with Cluster(cluster, tls, workers, sandboxed, warn) as opened:
        yield Venue(opened.preflight, opened.workers)
