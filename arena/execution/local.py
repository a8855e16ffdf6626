"""A pool of workers on this machine.

Each worker has its own pipe, so one that is killed takes only its own match with it.
"""

import contextlib
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from itertools import count
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Self

from arena.errors import MachineError
from arena.execution import worker
from arena.execution.watchdog import Watchdog
from arena.execution.worker_log import open_worker_log
from arena.execution.workers import Archives, Conditions, Lost
from arena.programs.program import Program
from arena.records import MatchResult
from arena.referee.match import Match

HOST = "local"
# Elsewhere fork is missing or unsafe. The variable lets the tests stand in for such a system.
_FORKS = sys.platform.startswith("linux") and "_ARENA_SPAWN" not in os.environ
_GRACE_SECONDS = 5


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 60)  # Windows waits on at most 63 handles.


class LocalWorkers:
    def __init__(self, size: int | None, conditions: Conditions, archives: Archives) -> None:
        self._size = size or usable_cores()
        self._conditions = conditions
        self._archives = archives
        self._numbers = count(1)
        self._workers: list[_Worker] = []
        try:
            self._scratch = Path(tempfile.mkdtemp(prefix="arena-"))
        except OSError as error:
            raise MachineError(
                f"There is no room for bots' files: {error}", "set TMPDIR."
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for each in self._workers:
            each.process.terminate()
        while self._workers:
            self._workers.pop().close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def free_hosts(self) -> list[str]:
        return [HOST] * (self._size - sum(each.playing is not None for each in self._workers))

    def start(self, host: str, match: Match) -> None:
        free = next((each for each in self._workers if each.playing is None), None) or self._hire()
        archives = worker.new_archives(match, free.installed, self._archives)
        free.playing = match.number
        with free.watchdog.waiting(), contextlib.suppress(OSError):  # `wait` finds if it has died.
            free.channel.send((match, archives))

    def wait(self, seconds: float) -> list[MatchResult | Lost]:
        busy = [each for each in self._workers if each.playing is not None]
        with contextlib.ExitStack() as watched:
            for each in busy:
                watched.enter_context(each.watchdog.waiting())
            ready = wait([each.channel for each in busy], seconds)
            return [self._receive(each) for each in busy if each.channel in ready]

    def _receive(self, sender: "_Worker") -> MatchResult | Lost:
        assert sender.playing is not None
        try:
            reply: MatchResult | Lost = sender.channel.recv()
        except (EOFError, OSError):
            reply = Lost(sender.playing, sender.watchdog.cause_of_death())
        sender.playing = None
        if isinstance(reply, Lost):  # Whatever went wrong, a new worker is free of it.
            sender.process.terminate()
            self._workers.remove(sender)
            sender.close()
        return reply

    def _hire(self) -> "_Worker":
        name, others = f"worker-{next(self._numbers)}", [each.channel for each in self._workers]
        try:
            with _signals_held():
                hired = _Worker(name, self._conditions, self._scratch, others, self._free_core())
                self._workers.append(hired)
        except OSError as error:
            raise MachineError(
                f"A worker could not start: {error.strerror}", "use fewer --workers."
            ) from error
        return hired

    def _free_core(self) -> int | None:
        """A referee and its bots take turns, and waking a process on another core is slow.

        With fewer workers than cores, the kernel knows better which cores other programs leave.
        """
        cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()
        if len(cores) != self._size:
            return None
        return min(cores - {each.core for each in self._workers})


class _Worker:
    def __init__(
        self,
        name: str,
        conditions: Conditions,
        scratch: Path,
        others: list[Connection],
        core: int | None,
    ) -> None:
        self.core = core
        self.playing: int | None = None
        self.installed: set[Program] = set()
        context = (
            multiprocessing.get_context("fork") if _FORKS else multiprocessing.get_context("spawn")
        )
        self.channel, theirs = context.Pipe()
        self._log = open_worker_log(_FORKS)
        inherited = [*others, self.channel] if _FORKS else []
        self.process = context.Process(
            target=worker.serve,
            args=(theirs, conditions, scratch, self._log, inherited, core),
            name=name,
            daemon=True,
        )
        with theirs:
            self.process.start()
        self._log.started()
        assert self.process.pid
        self.watchdog = Watchdog(self.process.pid, self.process.kill)

    def close(self) -> None:
        self.watchdog.close()
        self.channel.close()
        self.process.join(_GRACE_SECONDS)
        self.process.kill()
        self.process.join(_GRACE_SECONDS)
        self._log.close()


@contextlib.contextmanager
def _signals_held() -> Iterator[None]:
    """A new worker must not be interrupted before it has handlers of its own."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(
        signal.SIG_BLOCK, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    )
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
