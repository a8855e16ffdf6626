"""Keeps a process from leaving a note for a later one in the access times of files.

Reading a file can move its access time, which `stat` shows. With duplicate deals, such a note
could tell a bot its opponents' dice.
"""

import contextlib
import os
import stat
import time
from collections.abc import Iterable, Iterator

_FAR_FUTURE = 2**31 - 1  # The latest that every file system can store.
_DAY = 24 * 60 * 60


def pin(folder: str) -> None:
    """Set these files' access times in the future, where under `relatime` no read moves them."""
    for path, _ in _walk([folder]):
        os.utime(path, (_FAR_FUTURE, 0))


def settle(paths: Iterable[str]) -> None:
    """Read each shared file whose time a read would move, so that no later read does for a day.

    These files are not the arena's to change. This relies on `relatime`, Linux's default.
    """
    stale = time.time() - _DAY
    for path, found in _walk(paths):
        if found.st_atime <= max(found.st_mtime, found.st_ctime, stale):
            with contextlib.suppress(OSError):
                if stat.S_ISLNK(found.st_mode):
                    os.readlink(path)
                elif stat.S_ISREG(found.st_mode):
                    with open(path, "rb", buffering=0) as file:
                        file.read(1)


def _walk(paths: Iterable[str]) -> Iterator[tuple[str, os.stat_result]]:
    pending = list(paths)
    while pending:
        path = pending.pop()
        try:
            found = os.lstat(path)
            if stat.S_ISDIR(found.st_mode):
                pending += [f"{path}/{name}" for name in os.listdir(path)]
        except OSError:
            continue
        yield path, found
