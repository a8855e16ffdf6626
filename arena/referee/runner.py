"""Starts bots' processes on this machine, and makes sure that no bot is blamed for the machine."""

import logging
import os
import sys
import time
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Self, TypeVar

from arena.errors import ArenaError, MachineError
from arena.languages.base import Runtime
from arena.languages.registry import RUNTIMES
from arena.programs.program import Program
from arena.programs.runtimes import command_for, installed_files, probe_for
from arena.referee.bot_files import BotFiles
from arena.referee.connection import Connection
from arena.referee.faults import Limits
from arena.sandbox.choose import open_launcher
from arena.sandbox.log import Log
from arena.sandbox.process import PATIENCE_SECONDS, Command

logger = logging.getLogger(__name__)

_REPLAYS = 3
_T = TypeVar("_T")


class FilesLostError(MachineError):
    """A bot's files were deleted or changed from outside, so what it just played doesn't count."""


class BotRunner:
    def __init__(
        self,
        limits: Limits,
        sandboxed: bool,
        duplicate_deals: bool = False,
        within: Path | None = None,
    ) -> None:
        self.limits = limits
        self._launcher = open_launcher(sandboxed, settle_access_times=duplicate_deals)
        self._files = BotFiles(within, read_only=sandboxed)
        self._commands: dict[Program, Command] = {}
        self._working: dict[str, dict[str, int | None]] = {}  # each runtime's inodes, by path

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._launcher.close()
        self._files.close()

    def install(self, program: Program, archive: bytes) -> None:
        if program not in self._commands:
            self.require(RUNTIMES[program.entry])
            self._files.keep(program, archive)
            self._write(program)

    def connect(self, program: Program, log: Log) -> Connection:
        command = self._commands[program]
        self._require_files(program)
        try:
            process = self._launcher.start(command, log)
        except MachineError:
            self._require_files(program)
            raise
        return Connection(process, RUNTIMES[program.entry], self.limits, log, command.home)

    def with_files(self, programs: Collection[Program], play: Callable[[], _T]) -> _T:
        """Return the result of a `play` that these programs had all their files for.

        If any were lost meanwhile, they are written again and `play` starts over.
        """
        replays = 0
        while True:
            try:
                result = play()
                for program in programs:  # A bot may do without a file, and only play worse.
                    self._require_files(program)
                return result
            except FilesLostError as error:
                if (replays := replays + 1) > _REPLAYS:
                    raise
                logger.warning(
                    "%s in %s. They are written again, and the match starts over.",
                    error.cause,
                    self._files.folder.parent,
                )
            for program in programs:
                if not self._files.is_whole(program):
                    if replays == _REPLAYS:  # Every time: without the sandbox, it may be the bot.
                        self._files.allow_deleting(program)
                    self._write(program)

    def rule_out_machine(self, program: Program) -> None:
        """Raise `MachineError` if a fault of this program could be this machine's doing."""
        self._require_files(program)
        runtime = RUNTIMES[program.entry]
        if _inodes(self._working[runtime.name]) != self._working[runtime.name]:
            raise MachineError(f"{runtime.name} was upgraded or removed while a bot was using it.")

    def require(self, runtime: Runtime) -> None:
        """Raise unless the runtime works here, so that no bot is blamed for it.

        The error's cause may be shown in public, so only its hint names a path.
        """
        if runtime.name in self._working:
            return
        inodes = _inodes(installed_files(runtime))
        if runtime.binary:
            self._probe(runtime)
        elif runtime is RUNTIMES["bot"]:
            if not sys.platform.startswith("linux"):
                raise ArenaError("A Linux executable can only play on Linux.")
            if os.statvfs(self._files.new_folder()).f_flag & os.ST_NOEXEC:
                hint = f"set TMPDIR to another than {self._files.folder.parent}."
                raise ArenaError("The temporary folder forbids executables", hint)
        self._working[runtime.name] = inodes

    def run(self, command_in: Callable[[Path], Command]) -> tuple[int, str]:
        """Run a short program of the arena's own in an empty folder. Give its status and output."""
        log = Log()
        process = self._launcher.start(command_in(self._files.new_folder()), log)
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not process.usage().ended and time.monotonic() < deadline:
                log.write(process.read(0.01) or b"")
        finally:
            status = process.stop().status
        return status, log.text()

    def _probe(self, runtime: Runtime) -> None:
        try:
            status, said = self.run(lambda home: probe_for(runtime, home, self.limits.memory_mb))
        except MachineError as error:  # which may name a path
            raise MachineError(f"{runtime.name} does not start", str(error)) from error
        if status:
            said = said.strip().partition("\n")[0] or f"status {status}"
            raise ArenaError(
                f"{runtime.name} does not start",
                f'{installed_files(runtime)[0]} fails with "{said}". '
                f"Put the real {runtime.binary}, not a wrapper script, first on PATH.",
            )

    def _write(self, program: Program) -> None:
        home = self._files.write(program)
        try:
            self._commands[program] = command_for(program, home, self.limits.memory_mb)
        except OSError as error:
            raise self._lost() from error

    def _require_files(self, program: Program) -> None:
        if not self._files.is_whole(program):
            raise self._lost()

    def _lost(self) -> FilesLostError:
        where = self._files.folder.parent
        return FilesLostError(
            "Something deleted or changed a bot's files",
            f"keep cleaners out of {where}, or set TMPDIR.",
        )


def _inodes(paths: Iterable[str]) -> dict[str, int | None]:
    """Identify these files. The sandbox grants a file, not its name, so a replaced one is gone."""
    return {path: os.stat(path).st_ino if os.path.exists(path) else None for path in paths}
