"""Lists a tar archive within bounds. It has no index, so `tarfile` would read all that it says."""

import contextlib
import gzip
import stat
import tarfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

DAMAGE = (
    *(tarfile.TarError, gzip.BadGzipFile, zlib.error),
    *(EOFError, ValueError, IndexError, RecursionError),
)
# A header is a block, and on macOS two more. A long name or an attribute makes it longer.
_HEADER_BYTES, _LONGEST_HEADER = 4 * tarfile.BLOCKSIZE, 128 * 1024
_Entry = tuple[str, int, int, Callable[[], IO[bytes]]]  # path, kind, size and how to open it


class TooLargeError(Exception):
    pass


@contextlib.contextmanager
def opened(path: Path, most_bytes: int, most_entries: int) -> Iterator[list[_Entry]]:
    """Give all but the folders. They can be opened in order, while the archive is."""
    with path.open("rb") as file:
        # By content, since a browser may unzip a download and `tar c` zips only with `z`.
        plain = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        headers: Any = _Headers(plain, most_bytes, most_entries * _HEADER_BYTES)
        with tarfile.TarFile(fileobj=headers, encoding="utf-8") as archive:
            entries: list[Any] = []
            for count, entry in enumerate(archive):
                if count > most_entries:
                    raise TooLargeError
                if len(archive.pax_headers) > _HEADER_BYTES // 100:  # Each entry gets a copy.
                    raise tarfile.TarError("it has too many attributes")
                linked = stat.S_IFLNK if entry.issym() or entry.islnk() else 0
                kind = stat.S_IFREG if entry.isreg() else linked
                if not entry.isdir():
                    opener = partial(archive.extractfile, entry)
                    entries.append((entry.name, kind, entry.size, opener))
            # Only at its end is gzip's checksum compared.
            while plain.read(_LONGEST_HEADER):
                headers.seek(plain.tell())
            archive.fileobj = plain
            yield entries


class _Headers:
    """Stands between `tarfile` and the archive while it reads the headers and skips the rest."""

    def __init__(self, file: Any, most_bytes: int, most_read: int) -> None:
        self._file = file
        self._end = most_bytes
        self._room = most_read
        self.tell = file.tell

    def read(self, size: int) -> Any:
        self._room -= size
        if not 0 <= size <= _LONGEST_HEADER or self._room < 0:
            raise TooLargeError
        return self._file.read(size)

    def seek(self, position: int) -> Any:
        if position > self._end:
            raise TooLargeError
        if position < self._file.tell() - 1:  # A negative size would lead round in circles.
            raise tarfile.TarError("a size is negative")
        return self._file.seek(position)
