"""Lists the files that a confined process may open: its runtime's and its own."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from arena.sandbox import python
from arena.sandbox.linux.landlock import EXECUTE, READ, READ_DIR, READ_FILE, WRITE_FILE
from arena.sandbox.process import Command


def grants(command: Command) -> Iterator[tuple[str, int]]:
    yield command.home, READ
    yield from _shared_grants(command)


def import_grants(command: Command) -> Iterator[tuple[str, int]]:
    """List what a template may open while it imports packages, which ask about the processor."""
    yield "/proc/cpuinfo", READ_FILE
    yield "/sys/devices/system/cpu", READ
    yield from _shared_grants(command)


def _shared_grants(command: Command) -> Iterator[tuple[str, int]]:
    yield "/dev/null", READ_FILE | WRITE_FILE
    yield "/dev/urandom", READ_FILE
    yield "/dev/random", READ_FILE
    for path in runtime_files(command):
        yield path, READ
    if command.module:
        yield str(python.library_folder()), READ_DIR
    else:
        for path in (command.argv[0], *_loaders()):
            yield path, READ_FILE | EXECUTE


def runtime_files(command: Command) -> tuple[str, ...]:
    """List the files and folders that every program of this kind shares."""
    own = python.python_files() if command.module else ()
    packages = (path for package in command.packages for path in package.paths)
    return ("/etc/ld.so.cache", *_library_folders(), *own, *packages, *command.readable)


@cache
def _library_folders() -> tuple[str, ...]:
    """Find where this system keeps its C library, and so the other shared libraries."""
    mapped = (line.split(maxsplit=5)[-1] for line in _own_maps())
    prefixes = ("libc.so", "libc-", "ld-")
    return tuple(
        {str(Path(path).parent) for path in mapped if Path(path).name.startswith(prefixes)}
    )


def _own_maps() -> list[str]:
    return Path("/proc/self/maps").read_text(errors="surrogateescape").splitlines()


@cache
def _loaders() -> tuple[str, ...]:
    folders = ("/lib", "/lib64", *_library_folders())
    return tuple(str(path) for folder in folders for path in Path(folder).glob("ld-*.so*"))
