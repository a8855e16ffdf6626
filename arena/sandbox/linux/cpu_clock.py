"""Counts a process's CPU time, less any that Linux credits to it while the machine is frozen.

When the host of a virtual machine holds it still, the process that was on the core can gain that
time as if it had computed. Such time is told apart by the timer's tick, which comes every few
milliseconds and notes who is running. Each time that a thread is put on a core, it can go unnoted
for one tick's length at most. Time beyond that was never its own, and no way of running or sleeping
makes real work look like it.
"""

import contextlib
import os
import time

from arena.sandbox.linux import proc

_TICKED, _EXACT = 0, 2  # the kinds of a process's clock
# Reading all of a runtime's threads would cost more than a move does, so only the busy are read.
_CHOOSE_EVERY_CPU_SECONDS = 0.02
_BUSY_SHARE = 0.1
_GONE = (FileNotFoundError, ProcessLookupError)  # Threads come and go.


def clock_id(pid: int, kind: int = _EXACT) -> int:
    """Give the id of a clock that counts a process's CPU time, for `time.clock_gettime`."""
    return ~pid << 3 | kind


class CpuClock:
    def __init__(self, pid: int, threaded: bool) -> None:
        self._folder = f"/proc/{pid}/task"
        self._threaded = threaded
        self._exact, self._ticked = clock_id(pid), clock_id(pid, _TICKED)
        self._busy: list[_Thread] = []
        self._ran_when_chosen: dict[str, float] = {}
        self._choose_at = self._noted = self._frozen = self._seconds = 0.0

    def seconds(self) -> float:
        """Give the time of all threads so far. Raise `OSError` if the process has gone."""
        # In this order, no freeze or tick that falls between two of these lines is misread.
        exact = time.clock_gettime(self._exact)
        noted = self._noted_seconds()
        due = 0.0
        for thread in self._busy:
            due += thread.sure_to_be_noted()
        if due:
            self._frozen += max(due - (self._noted_seconds() - self._noted), 0.0)
        self._noted = noted
        if exact >= self._choose_at:
            self._choose_threads()
            self._choose_at = exact + _CHOOSE_EVERY_CPU_SECONDS if self._threaded else float("inf")
        self._seconds = max(self._seconds, exact - self._frozen)
        return self._seconds

    def close(self) -> None:
        while self._busy:
            self._busy.pop().close()

    def _noted_seconds(self) -> float:
        return time.clock_gettime(self._ticked)

    def _choose_threads(self) -> None:
        ran = {}
        for name in os.listdir(self._folder):
            with contextlib.suppress(*_GONE):
                ran[name] = _parse(proc.read(f"{self._folder}/{name}/schedstat"))[0]
        lately = {name: ran[name] - self._ran_when_chosen.get(name, 0.0) for name in ran}
        self._ran_when_chosen = ran
        busy, tick = _BUSY_SHARE * sum(lately.values()), time.clock_getres(self._ticked)
        self.close()
        for name in (name for name in ran if lately[name] >= busy):
            with contextlib.suppress(*_GONE):
                self._busy.append(_Thread(f"{self._folder}/{name}/schedstat", tick))


class _Thread:
    def __init__(self, path: str, tick: float) -> None:
        self._tick = tick
        self._seconds, self._slices = _parse(proc.read(path))
        self._file = os.open(path, os.O_RDONLY)

    def sure_to_be_noted(self) -> float:
        """Give the least of its time since the last call that ticks have noted, if it was real."""
        try:
            seconds, slices = _parse(os.pread(self._file, 100, 0))
        except _GONE:
            return 0.0
        unnoted = (slices - self._slices + 1) * self._tick  # One slice may have begun before.
        ran, self._seconds, self._slices = seconds - self._seconds, seconds, slices
        return ran - unnoted if ran > unnoted else 0.0

    def close(self) -> None:
        os.close(self._file)


def _parse(schedstat: bytes) -> tuple[float, int]:
    """Give a thread's CPU seconds, and its slices: how often it has been put on a core."""
    nanoseconds, _, slices = schedstat.split()
    return int(nanoseconds) / 1e9, int(slices)
