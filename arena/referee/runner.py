"""Starts bots' processes on this machine, and makes sure that no bot is blamed for the machine."""

import logging
import os
import sys
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Self, TypeVar

from arena import text
from arena.errors import ArenaError, MachineError
from arena.languages import executable
from arena.languages.base import Runtime
from arena.languages.python import RUNTIME as PYTHON
from arena.languages.registry import RUNTIMES
from arena.programs.program import Program
from arena.programs.runtimes import command_for, installed_files, package_probe, probe_for
from arena.referee.bot_files import BotFiles
from arena.referee.connection import Connection
from arena.referee.faults import Limits
from arena.sandbox import packages
from arena.sandbox.choose import open_launcher
from arena.sandbox.log import Log
from arena.sandbox.process import MB, PATIENCE_SECONDS, Command, Exit

logger = logging.getLogger(__name__)

_REPLAYS = 3
_IMPORT_SECONDS = 5 * PATIENCE_SECONDS  # A large package is slow to read from a cold disk.
_T = TypeVar("_T")
# Importing a package takes seconds, so each way to do it is tried once in a process.
_importable: set[object] = set()


class FilesLostError(MachineError):
    """A bot's files were deleted or changed from outside, so what it just played doesn't count."""


class BotRunner:
    def __init__(
        self,
        limits: Limits,
        sandboxed: bool,
        duplicate_deals: bool = False,
        within: Path | None = None,
        package_versions: Mapping[str, str] | None = None,
    ) -> None:
        """Prepare to run bots. Python ones are refused unless these `package_versions` are here."""
        self.limits = limits
        self._sandboxed = sandboxed
        self._package_versions = package_versions or {}
        self._packages: dict[str, packages.Package] = {}  # the listed ones, and all that they need
        self._package_inodes: dict[str, dict[str, int | None]] = {}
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
        if (program := program.plain) not in self._commands:
            self.require(RUNTIMES[program.entry])
            self._files.keep(program, archive)
            self._write(program)

    def connect(self, program: Program, log: Log) -> Connection:
        program = program.plain
        command = self._commands[program]
        self._require_files(program)
        try:
            process = self._launcher.start(command, log)
        except MachineError:
            self._require_files(program)
            self._require_same_packages(program)
            raise
        return Connection(process, RUNTIMES[program.entry], self.limits, log, command.home)

    def with_files(self, programs: Collection[Program], play: Callable[[], _T]) -> _T:
        """Return the result of a `play` that these programs had all their files for.

        If any were lost meanwhile, they are written again and `play` starts over.
        """
        programs, replays = [program.plain for program in programs], 0
        while True:
            try:
                result = play()
                for program in programs:  # A bot may do without a file, and only play worse.
                    self._require_files(program)
                    self._require_same_packages(program)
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
        program = program.plain
        self._require_files(program)
        runtime = RUNTIMES[program.entry]
        if _inodes(self._working[runtime.name]) != self._working[runtime.name]:
            raise MachineError(f"{runtime.name} was upgraded or removed while a bot was using it.")
        self._require_same_packages(program)
        if self._commands[program].package_preload:
            self.try_packages()

    def require(self, runtime: Runtime) -> None:
        """Raise unless the runtime works here, so that no bot is blamed for it.

        The error's cause may be shown in public, so only its hint names a path.
        """
        if runtime.name in self._working:
            return
        inodes = _inodes(installed_files(runtime))
        if runtime.binary:
            self._probe(runtime)
        elif runtime is PYTHON:
            self._find_packages()
        elif _on_linux() and os.statvfs(self._files.new_folder()).f_flag & os.ST_NOEXEC:
            hint = f"set TMPDIR to another than {self._files.folder.parent}."
            raise ArenaError("The temporary folder forbids executables", hint)
        self._working[runtime.name] = inodes

    def run(self, command_in: Callable[[Path], Command]) -> tuple[int, str]:
        """Run a short program of the arena's own in an empty folder. Give its status and output."""
        ending, said = self._run(command_in(self._files.new_folder()), PATIENCE_SECONDS)
        return ending.status, said

    def try_packages(self) -> None:
        """Raise unless a bot can import each listed package, within its memory."""
        self.require(PYTHON)
        memory_mb = self.limits.memory_mb
        for name in self.limits.packages:
            way = (name, *self._packages.values(), self._sandboxed, memory_mb)
            if way in _importable:
                continue
            probe = package_probe(name, self._packages, self._files.new_folder(), memory_mb)
            ending, said = self._run(probe, _IMPORT_SECONDS)
            if ending.status:
                said = said.strip().rpartition("\n")[2] or f"status {ending.status}"
                raise MachineError(
                    f"The package {name} can't be imported by a bot here",
                    f'it fails with "{text.one_line(said, 300)}".',
                )
            if ending.peak_bytes > memory_mb * MB:
                raise MachineError(
                    f"The package {name} takes {ending.peak_bytes // MB} MB to import, "
                    f"and a bot may use {memory_mb} MB",
                    "raise the memory limit.",
                )
            _importable.add(way)

    def _find_packages(self) -> None:
        self._packages = packages.find(self.limits.packages)
        for name, wanted in self._package_versions.items():
            if (found := self._packages[name].version) != wanted:
                raise ArenaError(
                    f"The package {name} is at version {found} here, and these games need {wanted}",
                    f"install {name}=={wanted}, so that they are all played alike.",
                )
        self._package_inodes = {
            name: _inodes([package.metadata, *(file for _, file in package.modules)])
            for name, package in self._packages.items()
        }

    def _require_same_packages(self, program: Program) -> None:
        if self._commands[program].packages:
            for name, inodes in self._package_inodes.items():
                if _inodes(inodes) != inodes:
                    raise MachineError(f"The package {name} was upgraded or removed in mid-run.")

    def _run(self, command: Command, seconds: float) -> tuple[Exit, str]:
        log = Log()
        process = self._launcher.start(command, log)
        try:
            deadline = time.monotonic() + seconds
            while not process.usage().ended and time.monotonic() < deadline:
                log.write(process.read(0.01) or b"")
        finally:
            ending = process.stop()
        return ending, log.text()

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
        memory_mb, listed = self.limits.memory_mb, self.limits.packages
        try:
            if not _on_linux() and _is_elf(home / program.main):
                raise ArenaError("A Linux executable can only play on Linux.")
            self._commands[program] = command_for(program, home, memory_mb, listed, self._packages)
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


def _on_linux() -> bool:
    return sys.platform.startswith("linux")


def _is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(executable.MAGIC)) == executable.MAGIC


def _inodes(paths: Iterable[str]) -> dict[str, int | None]:
    """Identify these files. The sandbox grants a file, not its name, so a replaced one is gone."""
    return {path: os.stat(path).st_ino if os.path.exists(path) else None for path in paths}
