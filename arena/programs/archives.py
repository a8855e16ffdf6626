"""Keeps bots' archives for a run, out of memory and out of reach of a temp cleaner."""

import os
import tempfile
import threading
from pathlib import Path


class ArchiveFile:
    """Archives by digest, in a temporary file that has no name. Any thread may use it."""

    def __init__(self, folder: Path) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 - `close` closes it
        self._spans: dict[str, tuple[int, int]] = {}
        self._lock = threading.Lock()

    def add(self, digest: str, archive: bytes) -> None:
        with self._lock:
            if digest not in self._spans:
                start = self._file.seek(0, os.SEEK_END)
                self._file.write(archive)
                self._file.flush()
                self._spans[digest] = (start, len(archive))

    def get(self, digest: str) -> bytes:
        with self._lock:
            start, size = self._spans[digest]
            self._file.seek(start)
            return self._file.read(size)

    def close(self) -> None:
        self._file.close()
