"""The arena's end of a confined process: its pipes, its clock and its meters."""

import contextlib
import os
import re
import select
import signal
from collections.abc import Callable, Sequence

from arena.errors import MachineError
from arena.sandbox.linux import proc
from arena.sandbox.linux.cpu_clock import CpuClock
from arena.sandbox.linux.gate import Gate
from arena.sandbox.log import Log
from arena.sandbox.process import Exit, Usage

_PIPE_BYTES = 64 * 1024
_STATUS_FIELD = re.compile(rb"\n(State|VmHWM|Threads):\s+(\w+)")
_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM)  # The filter keeps these from the process.


class ConfinedProcess:
    def __init__(
        self,
        pid: int,
        descriptors: Sequence[int],
        gate: Gate | None,
        log: Log,
        reap: Callable[[int], Exit],
    ) -> None:
        """Take over `descriptors`, which begin with the process's input, output and error pipes."""
        self.pid = pid
        self._descriptors = descriptors
        self._input, self._output, self._errors = pipes = descriptors[:3]
        self._gate = gate
        self._log = log
        self._reap = reap
        self._unsent = bytearray()
        self._clock = CpuClock(pid, threaded=gate is not None)
        self._poller = select.poll()
        for pipe in pipes:
            os.set_blocking(pipe, False)
        for source in (self._output, self._errors, *([gate.listener] if gate else [])):
            self._poller.register(source, select.POLLIN)

    def send(self, data: bytes) -> None:
        if self._unsent:
            self._unsent += data
        elif (written := self._write(data)) < len(data):
            self._unsent += data[written:]
            self._poller.register(self._input, select.POLLOUT)
        try:
            os.kill(self.pid, signal.SIGCONT)
        except OSError as error:
            raise _lost(error) from error

    def read(self, seconds: float) -> bytes | None:
        output = None
        for source, event in self._poller.poll(seconds * 1000):
            if source == self._output and event & select.POLLIN:
                output = os.read(source, _PIPE_BYTES)
            else:
                self._serve(source, event)
                output = output or b""
        return output

    def pause(self) -> None:
        try:
            os.kill(self.pid, signal.SIGSTOP)
        except OSError as error:
            raise _lost(error) from error

    def cpu_seconds(self) -> float:
        try:
            return self._clock.seconds()
        except OSError as error:
            raise _lost(error) from error

    def is_idle(self) -> bool:
        states: set[bytes] = set()
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # Threads come and go.
            threads = os.listdir(f"/proc/{self.pid}/task") if self._gate else [str(self.pid)]
            states = {proc.stat(f"/proc/{self.pid}/task/{one}")[proc.STATE] for one in threads}
        if b"T" in states:  # Something else stopped it in mid-turn.
            self.send(b"")
        # With anything left to serve, it may be waiting for the arena.
        return states == {b"S"} and not self._poller.poll(0)

    def usage(self) -> Usage:
        try:
            status = self._status()
            # A process whose first thread has ended can no longer be measured, so that ends it.
            ended = status[b"State"] == b"Z"
            ended_by = int(proc.stat(f"/proc/{self.pid}")[proc.EXIT_CODE]) if ended else 0
        except OSError as error:
            raise _lost(error) from error
        if ended_by in _FROM_OUTSIDE:
            name = signal.Signals(ended_by).name
            raise MachineError(
                f"Something outside the arena ended a bot with {name}",
                "if the machine is short of memory, use fewer workers.",
            )
        flooded = bool(self._gate and self._gate.refused_a_thread)
        return Usage(ended, int(status.get(b"VmHWM", 0)) * 1024, flooded)

    def poke(self) -> bool:
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, signal.SIGUSR1)
        self.send(b"")
        return True

    def stop(self) -> Exit:
        try:
            return self._reap(self.pid)
        finally:
            self._clock.close()
            for pipe in (self._output, self._errors):
                with contextlib.suppress(BlockingIOError):
                    self._log.write(os.read(pipe, _PIPE_BYTES))
            for descriptor in self._descriptors:
                os.close(descriptor)

    def _write(self, data: bytes | bytearray) -> int:
        """Write what fits, and return how many bytes are done with."""
        try:
            return os.write(self._input, data)
        except BlockingIOError:
            return 0
        except BrokenPipeError:  # It will be found to have ended, or run out of time.
            return len(data)

    def _serve(self, source: int, event: int) -> None:
        if source == self._input:
            del self._unsent[: self._write(self._unsent)]
            if not self._unsent:
                self._poller.unregister(source)
        elif not event & select.POLLIN:
            self._poller.unregister(source)
        elif source == self._errors:
            self._log.write(os.read(source, _PIPE_BYTES))
        elif self._gate:
            self._gate.answer(lambda: int(self._status()[b"Threads"]))

    def _status(self) -> dict[bytes, bytes]:
        return dict(_STATUS_FIELD.findall(proc.read(f"/proc/{self.pid}/status")))


def _lost(error: OSError) -> MachineError:
    return MachineError(f"The arena lost hold of a bot's process: {error.strerror}.")
