"""A pool of workers on this machine."""

import contextlib
import multiprocessing
import os
import sys
from collections.abc import Iterable, Sequence
from itertools import count
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Self

from arena import signals
from arena.errors import MachineError
from arena.execution.worker import Worker, require_runtimes, serve
from arena.execution.worker_log import WorkerLog, open_worker_log
from arena.execution.workers import Archives, Confinement, Reply
from arena.programs.program import Program
from arena.referee.bot_files import new_temporary_folder
from arena.referee.match import Match

HOST = "local"
# Elsewhere fork is missing or unsafe. The variable lets the tests stand in for such a system.
_FORKS = sys.platform.startswith("linux") and "_ARENA_SPAWN" not in os.environ


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, 60)  # Windows waits on at most 63 handles.


class LocalWorkers:
    def __init__(self, size: int | None, confinement: Confinement, archives: Archives) -> None:
        self._size = size or usable_cores()
        self._confinement = confinement
        self._archives = archives
        self._numbers = count(1)
        self._workers: list[_LocalWorker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for each in self._workers:
            each.stop()
        while self._workers:
            self._workers.pop().close()

    def require(self, programs: Iterable[Program]) -> None:
        require_runtimes(programs, self._confinement)

    def free_hosts(self, spare: int = 0) -> list[str]:
        busy = sum(each.playing is not None for each in self._workers)
        return [HOST] * (self._size + spare - busy)

    def start(self, host: str, match: Match) -> None:
        free = next((each for each in self._workers if each.playing is None), None) or self._hire()
        free.send(match, self._confinement, self._archives)

    def break_off(self, number: int) -> None:
        for each in self._workers:
            if each.playing == number:
                each.stop()

    def wait(self, seconds: float) -> list[Reply]:
        busy = [each for each in self._workers if each.playing is not None]
        with contextlib.ExitStack() as watched:
            for each in busy:
                watched.enter_context(each.watchdog.waiting())
            ready = wait([each.pipe for each in busy], seconds)
        replies = []
        for each in (each for each in busy if each.pipe in ready):
            replies.append(each.receive())
            if each.spent and each.playing is None:
                self._workers.remove(each)
                each.close()
        return replies

    def _hire(self) -> "_LocalWorker":
        name, others = f"worker-{next(self._numbers)}", [each.pipe for each in self._workers]
        try:
            with signals.held():  # A new worker must not be interrupted before it has handlers.
                self._workers.append(_LocalWorker(name, others, self._free_core()))
        except OSError as error:
            hint = "check that TMPDIR has room, or use fewer workers."
            raise MachineError(f"A worker could not start: {error.strerror}", hint) from error
        return self._workers[-1]

    def _free_core(self) -> int | None:
        """Pick a core for a worker and its bots, since waking a process on another one is slow.

        With fewer workers than cores, the kernel knows better which cores other programs leave.
        """
        cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()
        if len(cores) != self._size:
            return None
        return min(cores - {each.core for each in self._workers}, default=None)


class _LocalWorker(Worker):
    def __init__(self, name: str, others: list[Connection], core: int | None) -> None:
        context = (
            multiprocessing.get_context("fork") if _FORKS else multiprocessing.get_context("spawn")
        )
        self.core = core
        self.pipe, theirs = context.Pipe()
        self._log = open_worker_log(_FORKS)
        folder, inherited = new_temporary_folder(None), [*others, self.pipe] if _FORKS else []
        process = context.Process(
            target=_begin, args=(theirs, folder, self._log, inherited, core), name=name, daemon=True
        )
        with theirs:
            process.start()
        self._log.started()
        super().__init__(process, process.join, self.pipe, folder)

    def close(self) -> None:
        super().close()
        self._log.close()


def _begin(
    pipe: Connection,
    folder: Path,
    worker_log: WorkerLog,
    inherited: Sequence[Connection],
    core: int | None,
) -> None:
    for other in inherited:  # Held open, they would hide the main process's death.
        other.close()
    if core is not None:
        with contextlib.suppress(OSError):  # It is only for speed.
            os.sched_setaffinity(0, {core})
    worker_log.attach()
    serve(pipe, folder, orphaned=worker_log.abandon)
