"""Where matches are played: on this machine, or on a cluster."""

import contextlib
from collections.abc import Callable, Mapping
from importlib.util import find_spec

from msgspec import Struct

from arena.errors import ArenaError
from arena.execution.cluster.address import Scheduler
from arena.execution.fresh import FreshWorkers
from arena.execution.local import LocalWorkers, usable_cores
from arena.execution.workers import Archives, Confinement, Workers
from arena.referee.faults import Limits
from arena.sandbox import packages


class Machines(Struct, frozen=True, kw_only=True):
    sandboxed: bool
    workers: int | None  # the most matches at once, if not one for each core
    warn: Callable[[str], None]
    cluster: Scheduler | None = None
    may_fork: bool = True  # False where this process is not the arena's own

    def open(
        self,
        limits: Limits,
        duplicate_deals: bool,
        archives: Archives,
        package_versions: Mapping[str, str] | None = None,
    ) -> contextlib.AbstractContextManager[Workers]:
        """Get workers. They must have these versions of the packages, or else this machine's."""
        if package_versions is None:
            package_versions = packages.versions(limits.packages)
        confinement = Confinement(limits, self.sandboxed, duplicate_deals, dict(package_versions))
        if self.cluster is None and not self.may_fork:
            return FreshWorkers(self.workers or usable_cores(), confinement, archives)
        if self.cluster is None:
            return LocalWorkers(self.workers, confinement, archives)
        if not find_spec("distributed"):
            raise ArenaError(
                "A cluster needs Dask", "install perudo-arena with its [cluster] extra."
            )
        from arena.execution.cluster.pool import ClusterWorkers

        return ClusterWorkers(self.cluster, self.workers, confinement, archives, self.warn)
