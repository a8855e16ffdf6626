"""Describes this machine: its runtimes, its compilers, and what the arena can't make up for."""

import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Iterator

from msgspec import Struct

from arena.errors import ArenaError
from arena.languages.python import RUNTIME as PYTHON
from arena.languages.registry import LANGUAGES, RUNTIMES
from arena.programs.build import obstacle
from arena.programs.runtimes import shortcoming
from arena.referee.faults import Limits
from arena.referee.runner import BotRunner
from arena.sandbox.choose import sandbox_obstacle


class Tool(Struct, frozen=True):
    """A runtime or a compiler, as it was found here."""

    name: str
    found: bool
    detail: str  # where it is, or why it doesn't work
    caution: str | None = None


def describe(sandboxed: bool) -> str:
    words = f"{platform.system()} {platform.release()} on {platform.machine()}"
    if sandboxed and not sandbox_obstacle():
        from arena.sandbox.linux import landlock

        words += f", using Landlock ABI {landlock.abi()}"
    return words


def find_runtimes(sandboxed: bool) -> Iterator[Tool]:
    with BotRunner(Limits(), sandboxed) as runner:
        for runtime in RUNTIMES.values():
            try:
                runner.require(runtime)
            except ArenaError as error:
                yield Tool(runtime.name, False, str(error))
            else:
                on_path = shutil.which(runtime.binary) if runtime.binary else None
                where = sys.executable if runtime is PYTHON else on_path or ""
                yield Tool(runtime.name, True, where, shortcoming(runtime))


def find_compilers(sandboxed: bool) -> Iterator[Tool]:
    for language in LANGUAGES.values():
        if language.compiler:
            error = obstacle(language, sandboxed)
            yield Tool(
                language.name, not error, str(error or shutil.which(language.compiler.binary))
            )


def cautions() -> Iterator[str]:
    """Say what the sandbox can't close on this machine."""
    if sys.platform.startswith("linux"):
        for folder in sorted({tempfile.gettempdir(), sys.base_prefix, sys.prefix, "/usr/lib"}):
            flags = os.statvfs(folder).f_flag if os.path.exists(folder) else os.ST_RDONLY
            if not flags & (os.ST_RELATIME | os.ST_NOATIME | os.ST_RDONLY):
                yield (
                    f"{folder} records every read (strictatime), so a bot could leave itself a "
                    "note there; mount it with relatime, or use independent deals."
                )
