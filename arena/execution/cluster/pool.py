"""A Dask cluster as a run's workers.

Dask's client is driven from an event loop in a thread of its own, so a slow or dead worker never
holds up the run. Each task is tied to one worker; if that goes, the match comes back as lost.
"""

import asyncio
import contextlib
import logging
import queue
import threading
import warnings
from collections import Counter
from collections.abc import Callable, Coroutine, Iterable
from concurrent.futures import Future
from typing import Self, TypeVar

from distributed import Client, Security
from distributed.versions import VersionMismatchWarning

from arena.errors import MachineError
from arena.execution.cluster.address import Scheduler
from arena.execution.cluster.agent import Agent
from arena.execution.cluster.roster import Roster
from arena.execution.workers import Archives, Confinement, Lost, Overran, Reply
from arena.programs.program import Program
from arena.records import MatchResult
from arena.referee.match import Match

_CONNECT_SECONDS = 10
_CLOSE_SECONDS = 3
_T = TypeVar("_T")


class ClusterWorkers:
    def __init__(
        self,
        scheduler: Scheduler,
        size: int | None,
        confinement: Confinement,
        archives: Archives,
        warn: Callable[[str], None],
    ) -> None:
        self._scheduler = scheduler
        self._size = size
        self._confinement = confinement
        self._archives = archives
        self._warn = warn
        self._loop = asyncio.new_event_loop()
        self._client: Client | None = None
        self._roster: Roster
        self._playing: dict[int, Agent] = {}  # by match
        self._news: queue.SimpleQueue[Future[MatchResult | Lost] | Overran | None] = (
            queue.SimpleQueue()
        )

    def __enter__(self) -> Self:
        # Whatever goes wrong, the arena says so itself, in a sentence.
        for name in list(logging.root.manager.loggerDict):
            if name.partition(".")[0] in ("distributed", "tornado", "asyncio"):
                logging.getLogger(name).disabled = True
        warnings.simplefilter("ignore", VersionMismatchWarning)
        threading.Thread(target=self._run_loop, name="cluster", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(OSError):
            self._schedule(self._close()).result(_CLOSE_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)

    def require(self, programs: Iterable[Program]) -> None:
        """Check the workers. The first call connects, and waits until one of them can play."""
        one_of_each = list({program.entry: program for program in programs}.values())
        if self._client:
            self._schedule(self._roster.require(one_of_each)).result()
            return
        self._client = self._schedule(self._connect()).result()
        self._roster = Roster(
            self._client, one_of_each, self._confinement, self._warn, self._news.put
        )
        self._watching = self._schedule(self._roster.watch())
        self._watching.add_done_callback(self._wake)
        while not self._roster.ready:
            self.wait(1)

    def free_hosts(self, spare: int = 0) -> list[str]:
        """List a host for each idle thread, the least busy worker's first."""
        busy = Counter(self._playing.values())
        ready = self._roster.ready
        idle = [(at, agent) for agent in ready for at in range(busy[agent], agent.threads + spare)]
        room = max(self._size + spare - len(self._playing), 0) if self._size else None
        self._offered = [agent for _, agent in sorted(idle, key=lambda slot: slot[0])]
        return [str(agent.host) for agent in self._offered[:room]]

    def start(self, host: str, match: Match) -> None:
        agent = next(agent for agent in self._offered if agent.host == host)
        self._offered.remove(agent)
        played = self._schedule(self._roster.play(agent, match, self._archives))
        self._playing[match.number] = agent
        played.add_done_callback(self._news.put)

    def break_off(self, number: int) -> None:
        self._schedule(self._roster.break_off(self._playing[number], number))

    def wait(self, seconds: float) -> list[Reply]:
        replies: list[Reply] = []
        with contextlib.suppress(queue.Empty):
            while True:
                news = self._news.get(timeout=seconds)
                if isinstance(news, Overran):
                    replies.append(news)
                elif news:
                    replies.append(news.result())
                    del self._playing[replies[-1].number]
                seconds = 0
        if not replies and self._watching.done():
            self._watching.result()
        return replies

    def _run_loop(self) -> None:
        with contextlib.closing(self._loop):
            self._loop.run_forever()

    def _wake(self, *_: object) -> None:
        self._news.put(None)

    def _schedule(self, work: Coroutine[None, None, _T]) -> Future[_T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def _connect(self) -> Client:
        address, tls = self._scheduler.address, self._scheduler.tls
        try:
            security = Security(
                require_encryption=bool(tls.cert),
                tls_ca_file=tls.ca_file and str(tls.ca_file),
                tls_client_cert=tls.cert and str(tls.cert),
                tls_client_key=tls.key and str(tls.key),
            )
            client: Client = await Client(
                address,
                asynchronous=True,
                security=security,
                timeout=_CONNECT_SECONDS,
                name="perudo-arena",
                direct_to_workers=False,
            )
        except OSError as error:
            cause = error.__cause__ or error
            raise MachineError(
                f"No Dask scheduler let the arena in at {address} ({cause})",
                f"check that it is running{', and the certificates' if tls.cert else ''}.",
            ) from error
        return client

    async def _close(self) -> None:
        if self._client:
            self._watching.cancel()
            await self._client.close()
