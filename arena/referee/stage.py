"""Where one host keeps bots' files and starts their processes."""

import os
import secrets
import shutil
import sys
import tempfile
import time
from pathlib import Path
from typing import Self

from arena.errors import ArenaError, MachineError
from arena.programs.program import Program, write_out
from arena.programs.runtimes import RUNTIMES, Runtime, command_for, probe_for
from arena.referee.connection import Connection
from arena.referee.faults import Limits
from arena.sandbox.choose import open_launcher
from arena.sandbox.log import Log
from arena.sandbox.process import Command

_PROBE_SECONDS = 120


class Stage:
    def __init__(
        self,
        limits: Limits,
        sandboxed: bool,
        duplicate_deals: bool = False,
        within: Path | None = None,
    ) -> None:
        self.limits = limits
        self._launcher = open_launcher(sandboxed, settle_access_times=duplicate_deals)
        self._folder = Path(tempfile.mkdtemp(prefix="arena-", dir=within)).resolve()
        self._commands: dict[Program, Command] = {}
        self._working: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._launcher.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def install(self, program: Program, archive: bytes) -> None:
        if program in self._commands:
            return
        self.require(RUNTIMES[program.entry])
        try:
            home = self._new_folder()
            write_out(archive, home)
            (home / program.entry).chmod(0o700)
            self._commands[program] = command_for(program, home, self.limits.memory_mb)
        except OSError as error:
            raise MachineError(
                f"A bot's files can't be written to {self._folder.parent}: {error.strerror}. "
                "Make room there, or set TMPDIR."
            ) from error

    def connect(self, program: Program, log: Log) -> Connection:
        command = self._commands[program]
        if not os.path.exists(os.path.join(command.home, program.entry)):
            raise MachineError(f"Something deleted a bot's files from {self._folder.parent}.")
        return Connection(
            self._launcher.start(command, log),
            RUNTIMES[program.entry],
            self.limits,
            log,
            command.home,
        )

    def require(self, runtime: Runtime) -> None:
        """Raise unless the runtime works here, so that no bot is blamed for it."""
        if runtime.name in self._working:
            return
        if runtime.binary:
            self._probe(runtime)
        elif runtime is RUNTIMES["bot"]:
            if not sys.platform.startswith("linux"):
                raise ArenaError("A Linux executable can only play on Linux.")
            if os.statvfs(self._folder).f_flag & os.ST_NOEXEC:
                raise ArenaError(f"{self._folder.parent} forbids executables; set TMPDIR.")
        self._working.add(runtime.name)

    def _probe(self, runtime: Runtime) -> None:
        log = Log()
        command = probe_for(runtime, self._new_folder(), self.limits.memory_mb)
        process = self._launcher.start(command, log)
        try:
            deadline = time.monotonic() + _PROBE_SECONDS
            while not process.usage().ended and time.monotonic() < deadline:
                log.write(process.read(0.01) or b"")
        finally:
            status = process.stop().status
        if status:
            said = log.text().strip().partition("\n")[0] or f"status {status}"
            raise ArenaError(
                f"{runtime.name} at {command.argv[0]} does not start ({said}). "
                f"Put the real {runtime.binary}, not a wrapper script, first on PATH."
            )

    def _new_folder(self) -> Path:
        # A bot can `stat` any path that it can name, so it must not be able to guess another's.
        folder = self._folder / secrets.token_hex(8)
        folder.mkdir()
        return folder
