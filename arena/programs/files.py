"""The files of a folder or an archive, within the limits and with nothing that points outside."""

import os
import stat
import unicodedata
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from msgspec import Struct

from arena.sandbox.process import MB

USUAL_MB = 50
MOST_MB = 900  # Neither database takes a value of a gigabyte.
MAX_FILES = 1000
TAR_SUFFIXES = (".tar", ".gz", ".tgz")
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)
_MAX_NAME_BYTES, _MAX_PATH_BYTES, _MAX_DEPTH = 255, 1024, 50
# An archive may hold much that is left out, and to look through that takes time too.
_MOST_LISTED, _MOST_SKIPPED_MB = 50_000, 500
_LITTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
_OF_A_VENV = {
    *("pyvenv.cfg", "CACHEDIR.TAG", "bin", "etc", "include", "lib", "lib64", "man", "share"),
    *("Include", "Lib", "Scripts"),
}
_MARKS_OF_A_TOOL = {"conda-meta", ".rustc_info.json"}  # conda's environments, and Cargo's builds
_TYPESCRIPT_ITSELF = {"typescript", "@typescript", "@types", "undici-types"}
_SLIM = "leave out what it doesn't need, such as a virtual environment."
_PRUNE = "leave out the tools that it doesn't need to play, as `npm prune --omit=dev` does."
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1  # flags of a zip entry


class UnfitError(Exception):
    """These files can't be a bot. `what` completes a sentence that starts with their name."""

    def __init__(self, what: str, hint: str | None = None) -> None:
        super().__init__(what, hint)
        self.what = what
        self.hint = hint


class Member(Struct, frozen=True):
    """Stands for anything but a folder, before it is read."""

    path: str
    kind: int  # as `stat.S_IFMT` gives it
    size: int
    read: Callable[[], bytes]


def read_file(path: Path, max_mb: int) -> bytes:
    _require_file(path, max_mb)
    return path.read_bytes()


def read_folder(folder: Path, max_mb: int) -> dict[str, bytes]:
    return collect(walk(folder), max_mb)


def read_zip(path: Path, max_mb: int) -> dict[str, bytes]:
    # Opening a zip reads its whole index, so its size has to be bounded first.
    _require_file(path, max_mb, packing=MB)
    try:
        with zipfile.ZipFile(path) as archive:
            return collect(wanted_of_archive(zip_members(archive)), max_mb)
    except ZIP_DAMAGE as error:
        raise UnfitError(f"is not a readable zip ({error})", "make it again.") from None


def read_tar(path: Path, max_mb: int) -> dict[str, bytes]:
    from arena.programs import tar  # Few entries need it, and `tarfile` is slow to import.

    _require_file(path, max_mb, packing=2 * MB)
    try:
        with tar.opened(path, (max_mb + _MOST_SKIPPED_MB) * MB, _MOST_LISTED) as entries:
            members = (Member(*entry) for entry in entries)
            return collect(wanted_of_archive(members), max_mb)
    except tar.TooLargeError:
        raise too_big(max_mb) from None
    except tar.DAMAGE as error:
        raise UnfitError(f"is not a readable tar archive ({error})", "make it again.") from None


def zip_members(archive: zipfile.ZipFile) -> Iterator[Member]:
    """List all but the folders of a zip, by paths that have not been checked."""
    for entry in archive.infolist():
        if not entry.filename.endswith(("/", "\\")):
            kind = stat.S_IFMT(entry.external_attr >> 16) or stat.S_IFREG
            read = partial(_read_in_zip, archive, entry)
            yield Member(_zip_path(entry), kind, entry.file_size, read)


def require_writable(paths: Collection[str], most: int = MAX_FILES) -> None:
    """Raise unless any worker could write out files with these paths."""
    files: set[str] = set()
    folders: set[str] = set()
    for path in paths:
        if "\0" in path or path != path.encode(errors="ignore").decode():
            raise UnfitError(f"holds {path!r}, whose name is not UTF-8", "rename it.")
        _require_short(path)
        parts = path.split("/")
        above = {"/".join(parts[:depth]) for depth in range(1, len(parts))}
        for twice in {path} & files | {path} & folders | above & files:
            raise UnfitError(f"holds {twice!r} twice", "keep one, or rename one.")
        files.add(path)
        folders |= above
        if max(len(files), len(folders)) > most:
            raise _too_many(paths)


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name.casefold() in _LITTER


def _wanted(folder: str, names: Collection[str]) -> set[str]:
    """Pick the author's own from the names in a folder, and leave out what their tools made."""
    shown = {name for name in names if not is_hidden(name)}
    if "pyvenv.cfg" in shown:  # Some keep their code in the environment's own folder.
        return shown - _OF_A_VENV
    if _MARKS_OF_A_TOOL.intersection(names) or (folder == "target" and "CACHEDIR.TAG" in names):
        return set()
    has_typescript = folder == "node_modules" and "typescript" in shown
    return shown - _TYPESCRIPT_ITSELF if has_typescript else shown


def walk(top: Path) -> Iterator[Member]:
    """List the author's own files in a folder, and follow no link."""
    pending = [top]
    while pending:
        folder = pending.pop()
        for name in sorted(_wanted(folder.name, os.listdir(folder))):
            path = folder / name
            found = path.lstat()
            if stat.S_ISDIR(found.st_mode):
                pending.append(path)
            else:
                inner, kind = path.relative_to(top).as_posix(), stat.S_IFMT(found.st_mode)
                yield Member(inner, kind, found.st_size, path.read_bytes)


def wanted_of_archive(members: Iterable[Member]) -> list[Member]:
    """Pick the author's own files from an archive's. Raises if a path leaves its folder."""
    listed: list[tuple[tuple[str, ...], Member]] = []
    names: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for member in members:
        parts = _parts(member.path)
        listed.append((parts, member))
        for depth, name in enumerate(parts):
            names[parts[:depth]].add(name)
        if max(len(listed), len(names)) > _MOST_LISTED:
            raise _too_many(member.path for _, member in listed)
    wanted = {folder: _wanted(folder[-1] if folder else "", its) for folder, its in names.items()}
    return [
        Member("/".join(parts), member.kind, member.size, member.read)
        for parts, member in listed
        if parts and all(name in wanted[parts[:depth]] for depth, name in enumerate(parts))
    ]


def _parts(path: str) -> tuple[str, ...]:
    path = path.replace("\\", "/")
    _require_short(path)
    parts = tuple(part for part in path.split("/") if part not in ("", "."))
    if path.startswith("/") or path[1:3] == ":/" or ".." in parts:
        raise UnfitError(f"holds {path!r}, a path that leaves its folder", "pack its folder.")
    return parts


def collect(members: Iterable[Member], max_mb: int) -> dict[str, bytes]:
    """Read the members, once it is known that all of them are fit."""
    found = list(islice(members, MAX_FILES + 1))
    paths = [unicodedata.normalize("NFC", member.path) for member in found]
    for path, member in zip(paths, found, strict=True):
        if member.kind != stat.S_IFREG:
            what = "a link" if member.kind == stat.S_IFLNK else "not an ordinary file"
            raise UnfitError(f"holds {path!r}, which is {what}", "put a real file in its place.")
    require_writable(paths)
    if sum(member.size for member in found) > max_mb * MB:
        raise too_big(max_mb)
    return {path: member.read() for path, member in zip(paths, found, strict=True)}


def _require_file(path: Path, max_mb: int, packing: int = 0) -> None:
    size = path.stat().st_size
    if not path.is_file():
        raise UnfitError("is not an ordinary file or folder.")
    if size > max_mb * MB + packing:
        raise too_big(max_mb)


def _require_short(path: str) -> None:
    spelt = path.encode(errors="replace")
    names = spelt.split(b"/", _MAX_DEPTH)
    too_deep = len(spelt) > _MAX_PATH_BYTES or len(names) > _MAX_DEPTH
    if too_deep or max(map(len, names)) > _MAX_NAME_BYTES:
        raise UnfitError(f"holds {path[:40]!r}…, whose path is too long", "shorten it.")


def too_big(max_mb: int) -> UnfitError:
    return UnfitError(f"is over the limit of {max_mb} MB, unpacked", _SLIM)


def _too_many(paths: Iterable[str]) -> UnfitError:
    """Make the error, which names the innermost folder that holds most of the files."""
    split = [path.split("/", 3)[:-1] for path in paths]
    counts = Counter("/".join(parts[: depth + 1]) for parts in split for depth in range(len(parts)))
    full = max((top for top, n in counts.items() if 2 * n > len(split)), key=len, default="")
    where = f", most of them in {full!r}" if full else ""
    hint = _PRUNE if "node_modules" in full else _SLIM
    return UnfitError(f"is over the limit of {MAX_FILES:,} files{where}", hint)


def _zip_path(entry: zipfile.ZipInfo) -> str:
    try:  # macOS and Linux write UTF-8 without saying so.
        marked = entry.flag_bits & _UTF8_NAME
        return entry.filename if marked else entry.filename.encode("cp437").decode()
    except UnicodeError:
        return entry.filename


def _read_in_zip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.flag_bits & _ENCRYPTED:
        raise UnfitError("is encrypted", "zip it without a password.")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # The other methods can expand without bound in a single read.
        raise UnfitError("uses an unusual compression method", "zip it with the default, deflate.")
    with archive.open(entry) as file:
        return file.read(entry.file_size)
