"""A temporary folder in which a build's steps run, within limits that they all share."""

import contextlib
import os
import signal
import stat
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Self

from msgspec import Struct

from arena.errors import MachineError
from arena.sandbox.process import MB
from arena.sandbox.tree import BuildLimits, Load, Step, Tree

_CHECK_EVERY_SECONDS = 0.02
_SLOWEST_MACHINE = 20  # times the time limit, by the wall clock
_WRITTEN_AT = 946684800  # One date for every file, since C's __TIMESTAMP__ shows it.
FROM_OUTSIDE = (-9, -signal.SIGTERM)  # Windows has no name for KILL.


class Outcome(Struct, frozen=True):
    status: int
    output: str
    overstep: str | None  # the limit that ended it, as in "took more than 60 s to build"


class Workspace:
    def __init__(
        self, start: Callable[[Step, Path, BuildLimits, IO[bytes]], Tree], limits: BuildLimits
    ) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="arena-")).resolve()
        self.limits = limits
        self._start = start
        self._seconds = self._waited = 0.0
        self._printed = self._given_bytes = self._given_files = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(OSError):
            _remove(self.folder)

    def write(self, path: Path, content: bytes) -> None:
        """Give the build a file, which doesn't count against its limits."""
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        os.utime(path, (_WRITTEN_AT, _WRITTEN_AT))
        self._given_bytes += len(content)
        self._given_files += 1

    def read(self, path: Path) -> bytes | None:
        """Read what a build left, unless it is missing, a link or not an ordinary file."""
        with contextlib.suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            found = path.lstat()
            if stat.S_ISREG(found.st_mode) and found.st_nlink == 1 and path.resolve() == path:
                return path.read_bytes()
        return None

    def run(self, step: Step) -> Outcome:
        """Run a step until it ends or oversteps a limit. Nothing that it started is left."""
        with tempfile.TemporaryFile(prefix="arena-", buffering=0) as output:
            tree = self._start(step, self.folder, self.limits, output)
            try:
                overstep = self._watch(tree, output)
            finally:
                try:
                    status = tree.stop()
                except subprocess.TimeoutExpired:
                    raise MachineError("A build can't be ended", "is a disk stuck?") from None
            output.seek(0)
            printed = output.read(self.limits.printed_mb * MB)
        if status in FROM_OUTSIDE and not overstep:
            raise killed_from_outside()
        self._printed += len(printed)
        # Once more, since a process that was left behind may have written until it was stopped.
        overstep = overstep or self._overfull(0)
        return Outcome(status, printed.decode(errors="replace"), overstep)

    def _watch(self, tree: Tree, output: IO[bytes]) -> str | None:
        limits, pause, cpu_seconds = self.limits, _CHECK_EVERY_SECONDS, 0.0
        while True:
            ended = tree.wait(pause)
            began, load = time.thread_time(), tree.load()
            # Time is counted in pauses, so that none passes while the arena is suspended.
            self._waited += pause
            self._seconds += max(load.cpu_seconds - cpu_seconds, pause if load.is_idle else 0)
            cpu_seconds = max(cpu_seconds, load.cpu_seconds)
            if (overstep := self._overstep(load, os.fstat(output.fileno()).st_size)) or ended:
                return overstep
            if self._waited > max(limits.seconds, BuildLimits().seconds) * _SLOWEST_MACHINE:
                raise MachineError("A build made too little progress", "is the machine overloaded?")
            # A large folder takes long to measure, and that must not take a whole core.
            pause = _CHECK_EVERY_SECONDS + 3 * (time.thread_time() - began)

    def _overstep(self, load: Load, printed: int) -> str | None:
        limits = self.limits
        if load.too_many_processes:
            return f"needed more than {limits.processes} processes and threads to build"
        if load.resident_bytes > limits.memory_mb * MB:
            return f"needed more than {limits.memory_mb:,} MB of memory to build"
        if self._printed + printed > limits.printed_mb * MB:
            return f"made its compiler print more than {limits.printed_mb} MB"
        if self._seconds > limits.seconds:
            return f"took more than {limits.seconds:g} s to build"
        return self._overfull(load.deleted_bytes)

    def _overfull(self, size: int) -> str | None:
        try:
            for count, entry in enumerate(walk(self.folder), 1):
                if count > self._given_files + self.limits.files:
                    return f"made its compiler write more than {self.limits.files:,} files"
                with contextlib.suppress(FileNotFoundError):
                    size += entry.stat(follow_symlinks=False).st_size
        except _TooDeepError:
            return "made its compiler nest folders too deeply"
        full = size >= self._given_bytes + self.limits.written_mb * MB
        return too_much_written(self.limits) if full else None


class _TooDeepError(Exception):
    """A path is so long that what lies beneath it might not be measurable."""


def walk(folder: Path) -> Iterator[os.DirEntry[str]]:
    """List all that is beneath a folder, which may be changing, without following links."""
    pending = [str(folder)]
    while pending:
        with (
            contextlib.suppress(FileNotFoundError, NotADirectoryError),
            os.scandir(pending.pop()) as entries,
        ):
            for entry in entries:
                if len(os.fsencode(entry.path)) > 3000:  # Linux takes 4,096.
                    raise _TooDeepError
                yield entry
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)


def too_much_written(limits: BuildLimits) -> str:
    return f"made its compiler write more than {limits.written_mb:,} MB"


def killed_from_outside() -> MachineError:
    return MachineError(
        "Something outside the arena ended a compiler", "is the machine short of memory?"
    )


def _remove(top: Path) -> None:
    """Remove a folder of any depth, as `shutil.rmtree` can't, by moving each level to the top."""
    while left := list(top.iterdir()):
        for path in left:
            if stat.S_ISDIR(path.lstat().st_mode):
                for inner in list(path.iterdir()):
                    if stat.S_ISDIR(inner.lstat().st_mode):
                        inner.rename(top / os.urandom(8).hex())
                    else:
                        inner.unlink()
                path.rmdir()
            else:
                path.unlink()
    top.rmdir()
