"""Finds each runtime on this machine, and makes the command that runs a bot in it."""

import shutil
import subprocess
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

from arena.errors import ArenaError, MachineError
from arena.languages.base import Runtime
from arena.languages.python import RUNTIME as PYTHON
from arena.languages.registry import RUNTIMES
from arena.programs.preloads import main_modules, preloads
from arena.programs.program import Program
from arena.sandbox.packages import Package
from arena.sandbox.process import PATIENCE_SECONDS, Command
from arena.sandbox.python import python_files

_RUNTIME_OVERHEAD_MB = 48
_PACKAGES_RESERVE_MB = 2048  # Their shared libraries are mapped whole, and mostly never read.
_PAGES_A_MB, _MOST_PAGES = 16, 65536


def command_for(
    program: Program,
    home: Path,
    memory_mb: int,
    listed: Collection[str],
    packages: Mapping[str, Package],
) -> Command:
    """Make the command that runs a program whose files are in `home`.

    `packages` holds the `listed` ones and all that they need.
    """
    runtime = RUNTIMES[program.entry]
    if runtime.binary:
        binary = _find(runtime.binary, runtime.name)
        # With "./", no file's name can be taken for a flag.
        return _executable(runtime, binary, home, memory_mb, (*runtime.run, f"./{program.main}"))
    if runtime is not PYTHON:
        return _executable(runtime, home / program.main, home, memory_mb, ())
    usual, early = preloads(home, program.main, listed, packages)
    return Command(
        home=str(home),
        argv=(program.main, program.filename),
        address_space_mb=_address_space(runtime, memory_mb) + _PACKAGES_RESERVE_MB * bool(packages),
        module="arena.bot._host",
        preload=usual,
        packages=tuple(packages.values()),
        package_preload=early,
    )


def package_probe(
    name: str, packages: Mapping[str, Package], home: Path, memory_mb: int
) -> Command:
    """Make a command that exits with status 0 if a bot can import the package."""
    modules = main_modules(packages[name])
    return Command(
        home=str(home),
        argv=modules,
        address_space_mb=_address_space(PYTHON, memory_mb) + _PACKAGES_RESERVE_MB,
        module="arena.sandbox.importer",
        packages=tuple(packages.values()),
        package_preload=modules,
    )


def probe_for(runtime: Runtime, home: Path, memory_mb: int) -> Command:
    """Make a command that exits with status 0 if the runtime works."""
    assert runtime.binary
    return _executable(runtime, _find(runtime.binary, runtime.name), home, memory_mb, runtime.probe)


def installed_files(runtime: Runtime) -> tuple[str, ...]:
    """List the files and folders that the runtime consists of, with any binary first."""
    if runtime.binary:
        binary = _find(runtime.binary, runtime.name)
        return (str(binary), *runtime.readable(binary))
    return python_files() if runtime is PYTHON else ()


def shortcoming(runtime: Runtime) -> str | None:
    """Say what bots can't do because the installed runtime is too old."""
    if runtime.binary and runtime.newer_arguments:
        binary = _find(runtime.binary, runtime.name)
        if not _accepts(runtime.name, binary, runtime.newer_arguments[0]):
            return f"{runtime.name} at {binary} is old, so {runtime.if_older}."
    return None


def _executable(
    runtime: Runtime, binary: Path, home: Path, memory_mb: int, tail: tuple[str, ...]
) -> Command:
    sizes = {
        "heap": max(memory_mb - _RUNTIME_OVERHEAD_MB, 16),
        "pages": min(memory_mb * _PAGES_A_MB, _MOST_PAGES),
    }
    arguments = runtime.arguments + (() if shortcoming(runtime) else runtime.newer_arguments)
    return Command(
        home=str(home),
        argv=(str(binary), *(word.format(**sizes) for word in arguments), *tail),
        address_space_mb=_address_space(runtime, memory_mb),
        env=runtime.env,
        readable=runtime.readable(binary),
        reads_own_stat=runtime.reads_own_stat,
    )


@cache
def _accepts(name: str, binary: Path, flag: str) -> bool:
    try:
        asked = subprocess.run(
            [binary, flag, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
            # Ctrl-C must not reach it, or it would seem to have said no.
            start_new_session=True,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise MachineError(f"{name} does not run", f"{binary} fails with {error}.") from error
    return asked.returncode == 0


def _address_space(runtime: Runtime, memory_mb: int) -> int:
    # Only a backstop: the referee enforces the limit itself, on the memory really held.
    return runtime.reserve_mb + 2 * memory_mb


def _find(binary: str, name: str) -> Path:
    found = shutil.which(binary)
    if not found:
        raise ArenaError(f"{name} is not installed here", f"put {binary} on PATH and try again.")
    return Path(found).resolve()
