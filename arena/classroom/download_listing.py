"""Shows a bulk download as files and folders, whether it is zipped or not. No file is read."""

import contextlib
import io
import posixpath
import stat
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arena.errors import UsageError
from arena.programs.files import ZIP_DAMAGE, Member, walk, zip_members
from arena.sandbox.process import MB

MAX_INDEX_MB = 32  # of a zip's list of its files, which is enough for about 150,000


class Item(Struct, frozen=True):
    """A file or a folder in the download."""

    path: str
    members: Callable[[], Iterable[Member]]  # by their paths within it; a file's own is empty
    children: Callable[[], list["Item"]] | None = None  # None for a file

    @property
    def name(self) -> str:
        return unicodedata.normalize("NFC", posixpath.basename(self.path))

    @property
    def is_outside(self) -> bool:
        """Say whether a zip puts it above its own top, or at the root of a disk."""
        return self.name in ("", "..") or self.name[1:] == ":"


class _ZipOnDisk(io.FileIO):
    """Refuses a huge index, which `zipfile` would take in with one read, and then parse."""

    is_listed = False

    def read(self, size: int | None = -1, /) -> bytes:
        if not self.is_listed and (size or 0) > MAX_INDEX_MB * MB:
            raise UsageError(f"{self.name} holds too many files for a zip", "unzip it first.")
        return super().read(size)


@contextlib.contextmanager
def listed(path: Path) -> Iterator[list[Item]]:
    """Give what lies at the top of a folder or a zip. Raises `UsageError` if it is neither."""
    hint = "give the zip that was downloaded, or the folder that it unpacks to."
    with contextlib.ExitStack() as stack:
        try:
            if path.is_dir():
                items = _in_folder(path, "")
            elif path.is_file():
                file = stack.enter_context(_ZipOnDisk(path))
                archive = stack.enter_context(zipfile.ZipFile(file))
                file.is_listed = True
                items = _in_zip(map(_with_plain_path, zip_members(archive)), "")
            else:
                raise UsageError(f"There is no zip or folder {path}", "check the path.")
        except ZIP_DAMAGE:
            raise UsageError(f"{path} is not a zip, or only part of one", hint) from None
        except OSError as error:
            raise UsageError(f"{path} can't be read: {error.strerror}", hint) from None
        yield items


def _in_folder(folder: Path, above: str) -> list[Item]:
    return [_on_disk(path, above + path.name) for path in sorted(folder.iterdir())]


def _on_disk(path: Path, shown: str) -> Item:
    found = path.lstat()
    if stat.S_ISDIR(found.st_mode):
        return Item(shown, partial(walk, path), partial(_in_folder, path, f"{shown}/"))
    itself = Member("", stat.S_IFMT(found.st_mode), found.st_size, path.read_bytes)
    return Item(shown, [itself].copy)


def _with_plain_path(member: Member) -> Member:
    return replace(member, path=member.path.replace("\\", "/").removeprefix("./"))


def _in_zip(members: Iterable[Member], above: str) -> list[Item]:
    within: dict[tuple[str, str], list[Member]] = defaultdict(list)
    for member in members:
        name, slash, rest = member.path.partition("/")
        within[name, slash].append(replace(member, path=rest))
    return [
        Item(above + name, its.copy, partial(_in_zip, its, f"{above}{name}/") if slash else None)
        for (name, slash), its in sorted(within.items())
    ]
