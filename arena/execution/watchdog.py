"""Ends a worker process that has stalled, so that no wait for it lasts for ever."""

import contextlib
import threading
from collections.abc import Callable, Iterator

import psutil

from arena.sandbox.process import PATIENCE_SECONDS

# A worker may itself have to wait out the sandbox's helper process.
STALL_SECONDS = 2 * PATIENCE_SECONDS
_LOOKS = 20


class Watchdog:
    """A match may take any time, but its referee keeps using the CPU, if only to watch a bot.

    So a worker has stalled if it uses none at all while it is waited for. Looks are counted, and
    not seconds, so that time in which the whole arena was suspended doesn't count.
    """

    def __init__(self, pid: int, kill: Callable[[], None]) -> None:
        self._kill = kill
        self._waiting = False
        self._stalled = False
        self._closed = threading.Event()
        if psutil.POSIX:  # Windows counts CPU time too coarsely to tell.
            threading.Thread(target=self._watch, args=(pid,), name="watchdog", daemon=True).start()

    @contextlib.contextmanager
    def waiting(self) -> Iterator[None]:
        self._waiting = True
        try:
            yield
        finally:
            self._waiting = False

    def cause_of_death(self) -> str:
        """Give the reason why a match's worker has gone."""
        if self._stalled:
            return f"Its worker did nothing for {STALL_SECONDS:g} s, and was ended."
        return "Its worker was killed; is the machine short of memory?"

    def close(self) -> None:
        self._closed.set()

    def _watch(self, pid: int) -> None:
        with contextlib.suppress(psutil.Error):  # It has ended.
            process, last_used, still = psutil.Process(pid), 0.0, 0
            while still < _LOOKS:
                if self._closed.wait(STALL_SECONDS / _LOOKS):
                    return
                used = sum(process.cpu_times()[:2])
                still = still + self._waiting if used == last_used else 0
                last_used = used
            self._stalled = True
            self._kill()
