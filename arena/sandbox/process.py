"""Defines what to start, and what a started process offers, with or without the sandbox."""

from typing import Protocol

from msgspec import Struct

from arena.sandbox.log import Log
from arena.sandbox.packages import Package

MB = 1024 * 1024
MAX_THREADS = 64
# How long one of the arena's own processes may take over what should be done in a moment.
PATIENCE_SECONDS = 60.0


class Command(Struct, frozen=True):
    """A program to run in `home`, which it may read.

    With a `module`, the program is that Python module's `main(*argv)`, in a single thread.
    If the module has a `rehearse()`, a launcher may call it beforehand, to warm it up.
    It may import `packages`. The modules in `preload` are imported before it starts, and so are
    those in `package_preload`, which belong to the packages, if that can be done safely.
    Without a module it is the executable `argv[0]`, which may start threads.
    With `reads_own_stat` it may read /proc/self/stat, which tells of nothing but itself.
    """

    home: str
    argv: tuple[str, ...]
    address_space_mb: int
    module: str | None = None
    preload: tuple[str, ...] = ()
    packages: tuple[Package, ...] = ()
    package_preload: tuple[str, ...] = ()
    env: tuple[tuple[str, str], ...] = ()
    readable: tuple[str, ...] = ()
    reads_own_stat: bool = False


class Usage(Struct, frozen=True):
    ended: bool
    peak_bytes: int
    too_many_threads: bool = False


class Exit(Struct, frozen=True):
    status: int  # negative for a signal
    peak_bytes: int


class Process(Protocol):
    """A started process. Any method raises `MachineError` if it was lost by no act of its own."""

    pid: int

    def send(self, data: bytes) -> None:
        """Let the process run, and queue `data` for its input. Never blocks."""

    def read(self, seconds: float) -> bytes | None:
        """Wait for anything to happen, and return new output, or `None` if nothing did."""

    def pause(self) -> None:
        """Keep the process off the CPU until the next `send`."""

    def cpu_seconds(self) -> float:
        """Give the CPU time that all the process's threads have used so far."""

    def is_idle(self) -> bool:
        """Say whether the process is waiting by choice, and not for a core, a disk or the arena."""

    def usage(self) -> Usage: ...

    def poke(self) -> bool:
        """Send SIGUSR1, and say whether this system has it."""

    def stop(self) -> Exit:
        """End the process, move its unread output to the log, and free all that it held."""


class Launcher(Protocol):
    def start(self, command: Command, log: Log) -> Process:
        """Start a process whose standard error goes to `log`."""

    def close(self) -> None: ...
