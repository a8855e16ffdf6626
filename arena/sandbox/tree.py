"""Defines a step of a build and the tree of processes that runs it, and runs one unconfined."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import IO, Protocol

import psutil
from msgspec import Struct

from arena.sandbox.process import PATIENCE_SECONDS


class BuildLimits(Struct, frozen=True, kw_only=True):
    """Bounds all the steps of one build together."""

    seconds: float = 60
    memory_mb: int = 2048
    processes: int = 64  # at once, counting each thread
    printed_mb: int = 1
    written_mb: int = 512
    files: int = 10_000


class Step(Struct, frozen=True, kw_only=True):
    argv: tuple[str, ...]  # begins with a whole path
    cwd: Path
    env: dict[str, str]
    toolchain: tuple[str, ...]  # the files and folders that it may read and run


class Load(Struct):
    """What a tree has used, and what it holds now."""

    cpu_seconds: float = 0.0
    resident_bytes: int = 0
    deleted_bytes: int = 0  # in files that it keeps open, which no folder shows
    is_idle: bool = False  # waiting by choice, and not for a core, a disk or the arena
    too_many_processes: bool = False


class Tree(Protocol):
    """A started step, with all that it starts in turn."""

    def wait(self, seconds: float) -> bool:
        """Wait for the first process to end, and say whether it has."""

    def load(self) -> Load: ...

    def stop(self) -> int:
        """End every process, and give the first one's status, which is negative for a signal."""


class PortableTree:
    """A step that runs with all the user's rights, through calls that every system has."""

    def __init__(self, step: Step, folder: Path, limits: BuildLimits, output: IO[bytes]) -> None:
        # Windows can start nothing without the first, and macOS finds its tools by the others.
        needed = ("SYSTEMROOT", "DEVELOPER_DIR", "SDKROOT")
        self._limits = limits
        self._child = subprocess.Popen(
            step.argv,
            cwd=step.cwd,
            env={name: os.environ[name] for name in needed if name in os.environ} | step.env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            # Ctrl-C must not reach a compiler, or the entry would be blamed.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._first = psutil.Process(self._child.pid)
        self._cpu_seconds: dict[psutil.Process, float] = {}

    def wait(self, seconds: float) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(seconds)
        return self._child.returncode is not None

    def load(self) -> Load:
        family, resident = self._family(), 0
        for process in family:
            with contextlib.suppress(psutil.Error):
                self._cpu_seconds[process] = sum(process.cpu_times()[:2])
                resident += process.memory_info().rss
        crowded = len(family) > self._limits.processes
        return Load(sum(self._cpu_seconds.values()), resident, too_many_processes=crowded)

    def stop(self) -> int:
        family = self._family()
        if sys.platform != "win32" and self._child.returncode is None:
            with contextlib.suppress(OSError):
                os.killpg(self._child.pid, signal.SIGKILL)
        for process in {*family, *self._cpu_seconds}:
            with contextlib.suppress(psutil.Error):
                process.kill()
        return self._child.wait(PATIENCE_SECONDS)

    def _family(self) -> list[psutil.Process]:
        with contextlib.suppress(psutil.Error):
            return [self._first, *self._first.children(recursive=True)]
        return []
