"""How each kind of bot is run. A new language is one more entry in `RUNTIMES`."""

import os
import re
import shutil
from collections.abc import Callable
from functools import cache
from pathlib import Path

from msgspec import Struct

from arena.errors import ArenaError
from arena.programs.program import Program
from arena.sandbox.process import Command


class Runtime(Struct, frozen=True, kw_only=True):
    name: str
    # The program on PATH that runs the bot; without one, the bot is the program.
    binary: str | None = None
    # In these, {heap} is the megabytes that a managed heap may take.
    arguments: tuple[str, ...] = ()
    # What follows the arguments to run the bot, and to show that the runtime works.
    run: tuple[str, ...] = ()
    probe: tuple[str, ...] = ()
    env: tuple[tuple[str, str], ...] = ()
    readable: Callable[[Path], tuple[str, ...]] = lambda binary: ()
    # Address space that it maps but doesn't use, which the memory limit must not count.
    reserve_mb: int = 2048
    # What it prints when an allocation fails.
    out_of_memory: tuple[str, ...] = ()
    # Finds an uncaught error's `cause` in its last output, and the `file` and `line`.
    uncaught: str | None = None

    def last_error(self, output: str) -> str | None:
        """Such as "at line 3 of bot.js: SyntaxError: Unexpected token"."""
        found = self.uncaught and re.search(self.uncaught, output, re.MULTILINE)
        return f"at line {found['line']} of {found['file']}: {found['cause']}" if found else None


@cache
def _java_files(binary: Path) -> tuple[str, ...]:
    """The JDK's libraries and settings, which distributions spread about with links."""
    home = binary.parent.parent
    folders = [home / "lib", home / "conf"]
    linked = (path.resolve() for top in folders for path in top.rglob("*") if path.is_symlink())
    return tuple(map(str, [*folders, home / "release", *linked]))


def _node_files(binary: Path) -> tuple[str, ...]:
    """Some builds keep libraries and built-in modules outside the binary."""
    prefix = binary.parent.parent
    return (str(prefix / "share/nodejs"), *map(str, sorted(prefix.glob("lib/*.so*"))))


_ONE_THREAD = (("GOMAXPROCS", "1"), ("OMP_NUM_THREADS", "1"), ("RAYON_NUM_THREADS", "1"))
_ONE_ARENA = ("MALLOC_ARENA_MAX", "1")  # glibc would reserve 64 MB for each thread

PYTHON = Runtime(name="Python", reserve_mb=256)
RUNTIMES = {
    "bot.py": PYTHON,
    "bot.js": Runtime(
        name="Node.js",
        binary="node",
        arguments=("--max-old-space-size={heap}", "--max-semi-space-size=4", "--v8-pool-size=1"),
        run=("bot.js",),
        probe=("--eval", "require('readline')"),
        env=(("OPENSSL_CONF", os.devnull), _ONE_ARENA),
        readable=_node_files,
        out_of_memory=("out of memory", "allocation failed"),
        uncaught=r"^(?P<file>[^\s:]+\.js):(?P<line>\d+)\n(?:.*\n){1,4}?(?P<cause>\w*Error\b.*)",
    ),
    "bot.jar": Runtime(
        name="Java",
        binary="java",
        arguments=(
            *("-Xmx{heap}m", "-Xms12m", "-Xmn8m", "-XX:+UseSerialGC", "-XX:-UsePerfData"),
            *("-XX:CompressedClassSpaceSize=64m", "-XX:ReservedCodeCacheSize=32m"),
            # The optimising compiler would spend the bot's time in bursts.
            *("-XX:TieredStopAtLevel=1", "-XX:ActiveProcessorCount=1", "-Dfile.encoding=UTF-8"),
        ),
        run=("-jar", "bot.jar"),
        probe=("-version",),
        env=(("LC_ALL", "C.UTF-8"), _ONE_ARENA),
        readable=_java_files,
        out_of_memory=("OutOfMemoryError",),
        uncaught=(
            r'^Exception in thread "main" (?P<cause>.*)\n(?:\tat java\..*\n)*'
            r"\tat [^(\n]*\((?P<file>\w+\.\w+):(?P<line>\d+)"
        ),
    ),
    "bot": Runtime(
        name="executable",
        env=(*_ONE_THREAD, _ONE_ARENA),
        out_of_memory=("std::bad_alloc", "memory allocation of", "out of memory"),
    ),
}
_RUNTIME_OVERHEAD_MB = 48


def command_for(program: Program, home: Path, memory_mb: int) -> Command:
    """The command that runs a program whose files are in `home`."""
    runtime = RUNTIMES[program.entry]
    if runtime is not PYTHON:
        return _executable(runtime, home, memory_mb, runtime.run)
    # NumPy takes far longer to import than a process takes to start, so it comes preloaded.
    uses_numpy = any(b"numpy" in path.read_bytes() for path in home.rglob("*.py") if path.is_file())
    return Command(
        home=str(home),
        argv=(program.filename,),
        address_space_mb=_address_space(runtime, memory_mb),
        module="arena.bot._host",
        preload=("numpy.random",) if uses_numpy else (),
    )


def probe_for(runtime: Runtime, home: Path, memory_mb: int) -> Command:
    """A command that exits with status 0 if the runtime works."""
    return _executable(runtime, home, memory_mb, runtime.probe)


def _executable(runtime: Runtime, home: Path, memory_mb: int, tail: tuple[str, ...]) -> Command:
    binary = _find(runtime.binary, runtime.name) if runtime.binary else home / "bot"
    heap = max(memory_mb - _RUNTIME_OVERHEAD_MB, 16)
    return Command(
        home=str(home),
        argv=(str(binary), *(word.format(heap=heap) for word in runtime.arguments), *tail),
        address_space_mb=_address_space(runtime, memory_mb),
        env=runtime.env,
        readable=runtime.readable(binary),
    )


def _address_space(runtime: Runtime, memory_mb: int) -> int:
    # Only a backstop: the referee enforces the limit itself, on the memory really held.
    return runtime.reserve_mb + 2 * memory_mb


def _find(binary: str, name: str) -> Path:
    found = shutil.which(binary)
    if not found:
        raise ArenaError(f"{name} is not installed here; put {binary} on PATH and try again.")
    return Path(found).resolve()
