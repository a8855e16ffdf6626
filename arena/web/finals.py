"""Runs `arena tournament` for the site, as a process of its own that ends with the server.

So a final takes none of the pages' time, and is played exactly as it would be from a shell.
"""

import contextlib
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from arena.errors import ArenaError
from arena.settings.model import Settings

_SHOWN_BYTES = 8000


class Finals:
    def __init__(self, target: str, settings: Settings, sandboxed: bool) -> None:
        # Not as a flag, since anyone on the machine could read a password there.
        self._env = {**os.environ, "ARENA_DB": target, "ARENA_NO_SANDBOX": str(int(not sandboxed))}
        self._file, self._workers = settings.file, settings.workers
        self._folder = tempfile.TemporaryDirectory(prefix="arena-final-")
        self._log = Path(self._folder.name, "log")
        self._process: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()

    @property
    def is_busy(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def has_failed(self) -> bool:
        return self._process is not None and bool(self._process.poll())

    def said(self) -> str:
        """Give the end of what the last run had to say, which is not its table."""
        with contextlib.suppress(FileNotFoundError):
            return self._log.read_bytes()[-_SHOWN_BYTES:].decode(errors="replace")
        return ""

    def start(self, name: str, games: str, hold: bool) -> None:
        """Start a tournament with the contest's file. What is left empty comes from there."""
        flags = [f"--{key}={value}" for key, value in (("name", name), ("games", games)) if value]
        file = [str(self._file.absolute())] if self._file else []
        self._run(*file, *flags, "--hold" if hold else "--no-hold")

    def resume(self, number: int) -> None:
        workers = [f"--workers={self._workers}"] if self._workers else []
        self._run("--resume", f"--tournament={number}", *workers)

    def close(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.wait()
        self._folder.cleanup()

    def _run(self, *words: str) -> None:
        if any("\0" in word for word in words):
            raise ArenaError("That is not plain text", "type it again.")
        with self._starting:
            if self.is_busy:
                raise ArenaError("The site is playing a tournament", "wait for it, or cancel it.")
            self._log.parent.mkdir(0o700, exist_ok=True)  # Old temporary folders get swept away.
            with self._log.open("wb") as log:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "arena", "tournament", *words],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=log,
                    env=self._env,
                    process_group=0,  # so that Ctrl-C reaches it once, through `close`
                )
