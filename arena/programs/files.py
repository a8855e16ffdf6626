"""The files of a folder or a zip, within the limits and with nothing that points outside."""

import os
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

USUAL_MB = 50
MOST_MB = 900  # Neither database takes a value of a gigabyte.
MAX_BYTES = USUAL_MB * 1024 * 1024
MAX_FILES = 1000
_MAX_NAME_BYTES, _MAX_PATH_BYTES = 255, 1024
_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
_SLIM = "leave out what it doesn't need."
_TOO_BIG = f"is over the limit of {MAX_BYTES // 2**20} MB, unpacked"
_TOO_MANY = f"is over the limit of {MAX_FILES:,} files"
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1  # flags of a zip entry


class UnfitError(Exception):
    """These files can't be a bot. `what` completes a sentence that starts with their name."""

    def __init__(self, what: str, hint: str | None = None) -> None:
        super().__init__(what, hint)
        self.what = what
        self.hint = hint


def read_file(path: Path) -> bytes:
    if not path.is_file():
        raise UnfitError("is not an ordinary file or folder.")
    with path.open("rb") as file:
        return _read(file, path.stat().st_size, MAX_BYTES)


def read_folder(folder: Path) -> dict[str, bytes]:
    collected = _Collection()
    for path in _walk(folder):
        name, found = path.relative_to(folder).as_posix(), path.lstat()
        _require_ordinary(name, found.st_mode)
        with path.open("rb") as file:
            collected.add(name, file, found.st_size)
    return collected.files


def read_zip(path: Path) -> dict[str, bytes]:
    # Opening a zip reads its whole index, so its size has to be bounded first.
    if path.stat().st_size > MAX_BYTES + 2**20:
        raise UnfitError(_TOO_BIG, _SLIM)
    collected = _Collection()
    try:
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                if name := _wanted_name(entry):
                    with archive.open(entry) as file:
                        collected.add(name, file, entry.file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise UnfitError(f"is not a readable zip ({error})", "make it again.") from None
    return collected.files


class _Collection:
    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._folders: set[str] = set()
        self._room = MAX_BYTES

    def add(self, name: str, file: IO[bytes], size: int) -> None:
        name = unicodedata.normalize("NFC", name)
        parts = name.split("/")
        try:
            longest = max(len(part.encode()) for part in parts)
        except UnicodeEncodeError:
            raise UnfitError(f"holds {name!r}, whose name is not UTF-8", "rename it.") from None
        if longest > _MAX_NAME_BYTES or len(name.encode()) > _MAX_PATH_BYTES:
            raise UnfitError(f"holds {name[:40]!r}…, whose path is too long", "shorten it.")
        folders = {"/".join(parts[:depth]) for depth in range(1, len(parts))}
        if name in self.files or name in self._folders or folders & self.files.keys():
            raise UnfitError(f"holds {name!r} twice", "keep one.")
        self._folders |= folders
        if len(self.files) >= MAX_FILES or len(self._folders) > MAX_FILES:
            raise UnfitError(_TOO_MANY, _SLIM)
        self.files[name] = _read(file, size, self._room)
        self._room -= len(self.files[name])


def _read(file: IO[bytes], size: int, room: int) -> bytes:
    if size > room:
        raise UnfitError(_TOO_BIG, _SLIM)
    return file.read(size)


def _walk(folder: Path) -> Iterator[Path]:
    pending = [folder]
    while pending:
        with os.scandir(pending.pop()) as entries:
            for entry in entries:
                if is_hidden(entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(Path(entry.path))
                else:
                    yield Path(entry.path)


def _wanted_name(entry: zipfile.ZipInfo) -> str | None:
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:
        try:  # macOS and Linux write UTF-8 without saying so.
            name = name.encode("cp437").decode()
        except UnicodeError:
            name = entry.filename
    name = name.replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    if name.startswith("/") or name[1:3] == ":/" or ".." in parts:
        raise UnfitError(f"holds {name!r}, a path that leaves its folder", "zip the folder itself.")
    if not parts or name.endswith("/") or any(map(is_hidden, parts)):
        return None
    if kind := stat.S_IFMT(entry.external_attr >> 16):
        _require_ordinary(name, kind)
    if entry.flag_bits & _ENCRYPTED:
        raise UnfitError("is encrypted", "zip it without a password.")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # The other methods can expand without bound in a single read.
        raise UnfitError("uses an unusual compression method", "zip it with the default, deflate.")
    return "/".join(parts)


def _require_ordinary(name: str, mode: int) -> None:
    if not stat.S_ISREG(mode):
        kind = "a link" if stat.S_ISLNK(mode) else "not an ordinary file"
        raise UnfitError(f"holds {name!r}, which is {kind}", "put a real file in its place.")


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name.casefold() in _LITTER
