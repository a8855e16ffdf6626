"""Defines what a language and a runtime have to say about themselves."""

import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from msgspec import Struct

from arena.languages.compiler import Compiler

ONE_ARENA = ("MALLOC_ARENA_MAX", "1")  # glibc would reserve 64 MB for each thread
_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|spec)/|(?:^|/)(?:test_[^/]*|tests?|conftest)\.\w+$"
    r"|(?:[._](?:test|spec)s?|[a-z]Tests?)\.\w+$"
)


class Runtime(Struct, frozen=True, kw_only=True):
    """Says how a stored bot is run. Several languages may be built for one runtime."""

    name: str
    entry: str  # the usual name of its bots' main file, by which the database knows it
    # The program on PATH that runs the bot; without one, the bot is the program.
    binary: str | None = None
    # In these, {heap} is the megabytes that a managed heap may take, and {pages} is the memory
    # limit in WebAssembly's pages.
    arguments: tuple[str, ...] = ()
    # More of them, for a release that knows them, and what its bots lack if it doesn't.
    newer_arguments: tuple[str, ...] = ()
    if_older: str = ""
    # What follows the arguments: before the bot's main file, and to show that the runtime works.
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


class Language(Struct, frozen=True, kw_only=True):
    """Says how source in one language becomes a bot."""

    key: str  # as `arena new` takes it
    name: str
    suffixes: tuple[str, ...]  # in lower case
    starter: str
    # Is found in a file that could be where the bot starts. Any text must take it linear time.
    main: re.Pattern[bytes]
    # Tells such a file from other programs, if any has it. Only a bot says that it is ready.
    telling: re.Pattern[bytes] = re.compile(rb"""["']ready\\?["']""")
    # Is found in a script that may leave that to a file which it imports.
    forwards: re.Pattern[bytes] | None = None
    companions: tuple[str, ...] = ()  # the suffixes of other code that is built with it
    runtime: Runtime
    compiler: Compiler | None = None  # None if the runtime takes the source itself


def is_test(path: str) -> bool:
    """Say whether a file of an entry is named as its author's tests are."""
    return bool(_TEST.search(path))


def suffix_of(path: str) -> str:
    return PurePosixPath(path).suffix.lower()
