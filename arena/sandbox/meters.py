"""Measures the time and memory of a process that runs without the sandbox."""

import contextlib
import time

import psutil

from arena.sandbox.linux.cpu_clock import CpuClock

# A wait may overrun by a tick of the system's timer, which is 16 ms on Windows. A longer gap
# means that the arena itself was not running.
_TICK_SECONDS = 0.02


class Meter:
    """Measures wall-clock time during the process's turns only. This works on every system.

    What was started may be a stub that starts the real program, as `python.exe` in a Windows
    virtual environment is. So the processes that it has started by its first reply count too.
    """

    def __init__(self, pid: int) -> None:
        self._process = psutil.Process(pid)
        self._descendants: list[psutil.Process] = []
        self._starting = True
        self._seconds = 0.0
        self._counted_to: float | None = None

    def resume(self) -> None:
        self._counted_to = self._counted_to or time.perf_counter()

    def waited(self, seconds: float) -> None:
        """Count the time since the last count, in which the arena meant to wait so long at most."""
        if self._counted_to:
            now = time.perf_counter()
            self._seconds += min(now - self._counted_to, seconds + _TICK_SECONDS)
            self._counted_to = now

    def pause(self) -> None:
        self._counted_to = None
        self._family()
        self._starting = False

    def seconds(self) -> float:
        return self._seconds

    def is_idle(self) -> bool:
        """Say whether the process is waiting in a way that `seconds` doesn't count."""
        return False

    def resident_bytes(self) -> int:
        largest = 0
        for process in self._family():
            with contextlib.suppress(psutil.Error):
                largest = max(largest, process.memory_info().rss)
        return largest

    def close(self) -> None:
        """End the processes that it has started."""
        for process in self._family()[1:]:
            with contextlib.suppress(psutil.Error):
                process.kill()

    def _family(self) -> list[psutil.Process]:
        if self._starting:  # Finding them is too slow to do at every move.
            with contextlib.suppress(psutil.Error):
                self._descendants = self._process.children(recursive=True)
        return [self._process, *self._descendants]


class LinuxMeter(Meter):
    """Measures CPU time, since Linux tells a sleeping process from one that waits for a core."""

    def __init__(self, pid: int) -> None:
        super().__init__(pid)
        self._starting = False  # Here a stub becomes the real program, by exec.
        self._clock = CpuClock(pid, threaded=True)
        self._cpu = 0.0

    def seconds(self) -> float:
        with contextlib.suppress(OSError):  # It has ended.
            self._cpu = self._clock.seconds()
        return self._cpu

    def is_idle(self) -> bool:
        with contextlib.suppress(psutil.Error):
            return self._process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)
        return True

    def close(self) -> None:
        super().close()
        self._clock.close()


def meter_for(pid: int) -> Meter:
    return LinuxMeter(pid) if psutil.LINUX else Meter(pid)
