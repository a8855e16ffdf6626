"""Reads what /proc shows of a process or a thread. Raises `OSError` if that has gone."""

import os

# Places in what `stat` gives.
STATE, TICKS, THREADS, PAGES, EXIT_CODE = 0, slice(11, 15), 17, 21, 49
_MOST_BYTES = 64 * 1024


def read(path: str) -> bytes:
    file = os.open(path, os.O_RDONLY)
    try:
        return os.read(file, _MOST_BYTES)
    finally:
        os.close(file)


def stat(folder: str) -> list[bytes]:
    """Give the fields of a `stat` file that follow the name, which may hold any character."""
    return read(f"{folder}/stat").rpartition(b")")[2].split()
