"""The copies of bots' files that their processes run from, in a temporary folder.

Anything on the machine may delete from there, so each copy can be checked and written again.
"""

import contextlib
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from arena.errors import MachineError
from arena.programs.archives import ArchiveFile
from arena.programs.program import Program, write_out


class BotFiles:
    def __init__(self, within: Path | None, read_only: bool) -> None:
        """Make the folder. `read_only` says that bots can't change their own files."""
        self._read_only = read_only
        self._sizes: dict[Program, dict[str, int]] = {}
        self._deleters: set[Program] = set()
        with _explained():
            self.folder = new_temporary_folder(within)
            self._archives = ArchiveFile(self.folder)

    def close(self) -> None:
        with contextlib.suppress(OSError):  # A full disk has been reported already.
            self._archives.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def keep(self, program: Program, archive: bytes) -> None:
        with _explained():
            self._archives.add(program.digest, archive)

    def write(self, program: Program) -> Path:
        """Make a new copy of a program that is kept here, and return its folder."""
        home = self.new_folder()
        with _explained():
            paths = write_out(self._archives.get(program.digest), home)
            (home / program.main).chmod(0o700)
            if program in self._deleters:
                paths = [str(home / program.main)]
            self._sizes[program] = {path: os.stat(path).st_size for path in paths}
        return home

    def allow_deleting(self, program: Program) -> None:
        """If the program is able to delete its own files, watch only its main one from now on."""
        if not self._read_only:
            self._deleters.add(program)

    def is_whole(self, program: Program) -> bool:
        """Say whether the program's latest copy still has all its files."""
        try:
            same = [os.stat(path).st_size == size for path, size in self._sizes[program].items()]
        except OSError:
            return False
        return all(same) or not self._read_only

    def new_folder(self) -> Path:
        with _explained():
            if not self.folder.is_dir():
                self.folder = new_temporary_folder(self.folder.parent)
            # A bot can `stat` any path that it can name, so it must not be able to guess another's.
            folder = self.folder / secrets.token_hex(8)
            folder.mkdir()
        return folder


def new_temporary_folder(within: Path | None) -> Path:
    """Make a private folder `within` this one or, if that is gone, in the system's."""
    still_there = within if within and within.is_dir() else None
    return Path(tempfile.mkdtemp(prefix="arena-", dir=still_there)).resolve()


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MachineError(
            f"A bot's files can't be written to the temporary folder: {error.strerror}",
            "make room there, or set TMPDIR.",
        ) from error
