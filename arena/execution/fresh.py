"""A pool of workers on this machine, for a caller whose process is not the arena's own.

Such a process may have threads, which make a fork unsafe, and a script that `multiprocessing`
would run again in each worker. So each of these workers is a new Python.
"""

import contextlib
import os
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Self

from arena import signals
from arena.errors import MachineError
from arena.execution.local import HOST
from arena.execution.worker import Worker, require_runtimes
from arena.execution.workers import Archives, Confinement, Overran, Reply
from arena.programs.program import Program
from arena.referee.bot_files import new_temporary_folder
from arena.referee.match import Match


class FreshWorkers:
    def __init__(self, size: int, confinement: Confinement, archives: Archives) -> None:
        self._size = size
        self._confinement = confinement
        self._archives = archives
        self._cores: dict[Worker, int | None] = {}  # of every worker
        # Windows can't wait on several pipes, so each reply is awaited by a thread.
        self._threads = ThreadPoolExecutor(size)
        self._busy: dict[Future[Reply], Worker] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for each in self._cores:
            each.stop()
        for each in self._cores:
            each.close()
        self._threads.shutdown()

    def require(self, programs: Iterable[Program]) -> None:
        require_runtimes(programs, self._confinement)

    def free_hosts(self, spare: int = 0) -> list[str]:
        return [HOST] * (self._size - len(self._busy))

    def start(self, host: str, match: Match) -> None:
        idle = (each for each in self._cores if each not in self._busy.values())
        free = next(idle, None) or self._hire()
        free.send(match, self._confinement, self._archives)
        self._busy[self._threads.submit(free.receive)] = free

    def break_off(self, number: int) -> None:
        for each in self._cores:
            if each.playing == number:
                each.stop()

    def wait(self, seconds: float) -> list[Reply]:
        done = wait(self._busy, seconds, FIRST_COMPLETED).done
        for answered in done:
            each = self._busy.pop(answered)
            if isinstance(answered.result(), Overran):
                self._busy[self._threads.submit(each.receive)] = each
            elif each.spent:
                del self._cores[each]
                each.close()
        return [answered.result() for answered in done]

    def _hire(self) -> Worker:
        cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()
        # As in the local pool, a worker and its bots share a core if there is one for each.
        core = min(cores - set(self._cores.values())) if len(cores) == self._size else None
        try:
            with signals.held():  # A new worker must not be interrupted before it has handlers.
                worker = Worker.as_subprocess(new_temporary_folder(None))
                self._cores[worker] = core
        except OSError as error:
            hint = "check that TMPDIR has room, or use fewer workers."
            raise MachineError(f"A worker could not start: {error.strerror}", hint) from error
        if core is not None and worker.process.pid:
            with contextlib.suppress(OSError):  # It is only for speed.
                os.sched_setaffinity(worker.process.pid, {core})
        return worker
