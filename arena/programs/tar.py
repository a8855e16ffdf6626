"""Lists a tar archive within bounds.

`tarfile` parses only the fixed headers here. Left to itself it reads an extended header of any
size, and before Python 3.11.10 a small one can keep it busy for hours.
"""

import contextlib
import gzip
import re
import stat
import tarfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from io import BufferedIOBase
from pathlib import Path

DAMAGE = (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError)
_BLOCK = tarfile.BLOCKSIZE
_LONGEST_EXTENSION = 1024 * 1024
# These say more of the next entry, or of all.
_EXTENSIONS = (
    *(tarfile.XHDTYPE, tarfile.XGLTYPE),
    *(tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK),
)
_KINDS = {
    **dict.fromkeys((tarfile.REGTYPE, tarfile.AREGTYPE), stat.S_IFREG),
    **dict.fromkeys((tarfile.SYMTYPE, tarfile.LNKTYPE), stat.S_IFLNK),
}
_PAX_PATH = re.compile(rb"^\d{1,9} path=(.*)", re.MULTILINE)
_Entry = tuple[str, int, int, Callable[[], bytes]]  # path, kind, size and how to read it


class TooLargeError(Exception):
    pass


@contextlib.contextmanager
def opened(path: Path, most_bytes: int, most_entries: int) -> Iterator[list[_Entry]]:
    """Give all but the folders. They can be read, in order, while the archive is open."""
    with path.open("rb") as file:
        # By content, since a browser may unzip a download and `tar c` zips only with `z`.
        plain = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        entries = list(_entries(plain, most_bytes, most_entries))
        while plain.read(_LONGEST_EXTENSION):  # Only at its end is gzip's checksum compared.
            if plain.tell() > most_bytes:
                raise TooLargeError
        yield entries


def _entries(file: BufferedIOBase, most_bytes: int, most_entries: int) -> Iterator[_Entry]:
    start, long_name, is_sparse = 0, b"", False
    for _ in range(2 * most_entries):  # On macOS, each has an extension.
        block = _read(file, start, _BLOCK)
        if not any(block):
            return
        header = tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
        content, is_extension = start + _BLOCK, header.type in _EXTENSIONS
        start = content + header.size + -header.size % _BLOCK
        if header.size < 0:
            raise tarfile.HeaderError("a size is negative")
        if start > most_bytes or (is_extension and header.size > _LONGEST_EXTENSION):
            raise TooLargeError
        read = partial(_read, file, content, header.size)
        if header.type == tarfile.GNUTYPE_LONGNAME:
            long_name = read().partition(b"\0")[0]
        elif header.type == tarfile.XHDTYPE:
            named = _PAX_PATH.search(said := read())
            long_name, is_sparse = named[1] if named else b"", b" GNU.sparse." in said
        elif not is_extension:
            name = long_name.decode(errors="surrogateescape") or header.name
            if not header.isdir():
                yield name, 0 if is_sparse else _KINDS.get(header.type, 0), header.size, read
            long_name, is_sparse = b"", False
    raise TooLargeError


def _read(file: BufferedIOBase, start: int, size: int) -> bytes:
    file.seek(start)
    content = file.read(size)
    if len(content) < size:
        raise EOFError("it is cut short")
    return content
