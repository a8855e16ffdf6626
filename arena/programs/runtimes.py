"""How each kind of bot is run. A new language is one more entry in `RUNTIMES`."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path

from msgspec import Struct

from arena.errors import ArenaError, MachineError
from arena.programs.program import Program
from arena.sandbox.process import PATIENCE_SECONDS, Command
from arena.sandbox.python import python_files


class Runtime(Struct, frozen=True, kw_only=True):
    name: str
    # The program on PATH that runs the bot; without one, the bot is the program.
    binary: str | None = None
    # In these, {heap} is the megabytes that a managed heap may take, and {pages} is the memory
    # limit in WebAssembly's pages.
    arguments: tuple[str, ...] = ()
    # More of them, for a release that knows them, and what its bots lack if it doesn't.
    newer_arguments: tuple[str, ...] = ()
    if_older: str = ""
    # What follows the arguments to run the bot, and to show that the runtime works.
    run: tuple[str, ...] = ()
    probe: tuple[str, ...] = ()
    env: tuple[tuple[str, str], ...] = ()
    readable: Callable[[Path], tuple[str, ...]] = lambda binary: ()
    reads_own_stat: bool = False
    # Address space that it maps but doesn't use, which the memory limit must not count.
    reserve_mb: int = 2048
    # What it prints when an allocation fails.
    out_of_memory: tuple[str, ...] = ()
    # Finds an uncaught error's `cause` in its last output, and the `file` and `line`.
    uncaught: str | None = None

    def last_error(self, output: str) -> str | None:
        """Find an uncaught error, as in "at line 3 of bot.js: SyntaxError: Unexpected token"."""
        found = self.uncaught and re.search(self.uncaught, output, re.MULTILINE)
        return f"at line {found['line']} of {found['file']}: {found['cause']}" if found else None


@cache
def _java_files(binary: Path) -> tuple[str, ...]:
    """List the JDK's libraries and settings, which distributions spread about with links."""
    home = binary.parent.parent
    folders = [home / "lib", home / "conf"]
    linked = (path.resolve() for top in folders for path in top.rglob("*") if path.is_symlink())
    return tuple(map(str, [*folders, home / "release", *linked]))


def _node_files(binary: Path) -> tuple[str, ...]:
    """List the libraries, locale data and built-in modules that some builds keep apart."""
    # Fedora's are named one by one, since the organiser's own packages are installed beside them.
    fedora = ["share/node*/icudata", *(f"lib/node_modules*/{name}" for name in _NODE_BUILT_INS)]
    patterns = ("lib/*.so*", "share/nodejs", *fedora)
    return tuple(sorted(str(path) for one in patterns for path in binary.parent.parent.glob(one)))


_NODE_BUILT_INS = ("acorn", "acorn-walk", "amaro", "cjs-module-lexer", "minimatch", "undici")
_ONE_THREAD = (("GOMAXPROCS", "1"), ("OMP_NUM_THREADS", "1"), ("RAYON_NUM_THREADS", "1"))
_ONE_ARENA = ("MALLOC_ARENA_MAX", "1")  # glibc would reserve 64 MB for each thread

PYTHON = Runtime(name="Python", reserve_mb=256)
RUNTIMES = {
    "bot.py": PYTHON,
    "bot.js": Runtime(
        name="Node.js",
        binary="node",
        arguments=("--max-old-space-size={heap}", "--max-semi-space-size=4", "--v8-pool-size=1"),
        # By default each WebAssembly memory maps 10 GB, far past the address-space limit.
        newer_arguments=("--disable-wasm-trap-handler", "--wasm-max-mem-pages={pages}"),
        if_older="its bots can't use WebAssembly, which takes Node.js 20.15, 22.2 or later",
        run=("bot.js",),
        probe=("--eval", "require('readline')"),
        env=(("OPENSSL_CONF", os.devnull), _ONE_ARENA),
        readable=_node_files,
        reads_own_stat=True,  # for process.memoryUsage()
        out_of_memory=(
            "out of memory",
            "allocation failed",
            "FatalProcessOutOfMemory",  # in a stack trace so long that it hides the first
            # WebAssembly's
            "could not allocate memory",
            "Unable to grow instance memory",
            "Cannot allocate Wasm memory",
        ),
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
_PAGES_A_MB, _MOST_PAGES = 16, 65536


def command_for(program: Program, home: Path, memory_mb: int) -> Command:
    """Make the command that runs a program whose files are in `home`."""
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
    """Make a command that exits with status 0 if the runtime works."""
    return _executable(runtime, home, memory_mb, runtime.probe)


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


def _executable(runtime: Runtime, home: Path, memory_mb: int, tail: tuple[str, ...]) -> Command:
    binary = _find(runtime.binary, runtime.name) if runtime.binary else home / "bot"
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
