"""Takes a class's bulk download apart, into what each student or group handed in."""

import contextlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath

from msgspec import Struct

from arena import text
from arena.classroom import download_entry
from arena.classroom.download_entry import ARCHIVE, Part, Stray, Written
from arena.classroom.download_listing import Item, listed
from arena.classroom.download_names import Name, by_canvas, by_moodle
from arena.errors import UsageError
from arena.languages.base import suffix_of
from arena.languages.registry import language_of
from arena.people import Person
from arena.programs import notebook
from arena.programs.files import MAX_FILES, is_hidden

__all__ = ["Download", "Handin", "Stray", "Written", "opened"]

MAX_AT_TOP = 20_000  # files and folders, side by side
_MAX_WRAPPERS = 5
# An archive of a kind that the arena doesn't open is still a student's, who should be told so.
_OTHER_ENTRIES = (notebook.SUFFIX, ".jar", ".7z", ".rar", "")
_OF_ONE_ENTRY = ("bot", "main", "__main__", "__init__", "index", "src")


class Handin:
    """All that one student or one group handed in. It can be written while the download is open."""

    def __init__(self, parts: Sequence[Part], max_mb: int) -> None:
        self._parts = sorted(parts, key=lambda part: part.name.number)
        self._max_mb = max_mb
        newest = self._parts[-1].name
        self.who: Person = newest.who
        self.label: str = newest.label
        self.late: bool = newest.late
        self.order: int = newest.number

    @property
    def paths(self) -> list[str]:
        """List its files as the download names them, up to as many as an entry may have."""
        return [path for part in self._parts for path in _paths(part.item)]

    def write(self, folder: Path) -> Written:
        """Put the entry back together inside this empty folder. Raises `RefusedError`."""
        return download_entry.write(self._parts, folder, self._max_mb)


class Download(Struct, frozen=True):
    handins: list[Handin]
    strays: list[Stray]


@contextlib.contextmanager
def opened(path: Path, max_mb: int, teams: Collection[str] = ()) -> Iterator[Download]:
    """Open a download, zipped or not, whose entries may take `max_mb` each. Raises `UsageError`.

    Only by the names of the class's `teams` can a group's files be told from one student's.
    """
    with listed(path) as top:
        items, strays = _unwrapped(top)
        if not items and not strays:
            raise UsageError(f"{path} holds no files", "download the submissions again.")
        if len(items) > MAX_AT_TOP:
            raise UsageError(
                f"{path} holds more than {MAX_AT_TOP:,} files and folders side by side",
                "check that it is the download, or import it in parts.",
            )
        parts: dict[tuple[str, str], list[Part]] = defaultdict(list)
        for item in items:
            if name := _named(item, teams) or _plain(item):
                parts[name.key].append(Part(item, name))
            else:
                strays += _strays(item, "It is no program, and its name is not a submission's.")
        yield Download([Handin(its, max_mb) for its in parts.values()], strays)


def _unwrapped(items: list[Item], most: int = _MAX_WRAPPERS) -> tuple[list[Item], list[Stray]]:
    """Go down through the folders that unzipping or zipping again has put around a download."""
    outside = (item for item in items if item.is_outside)
    strays = [one for item in outside for one in _strays(item, "Its path leaves the download.")]
    items = [item for item in items if not (item.is_outside or _is_litter(item))]
    likely = [item for item in items if _named(item) or _plain(item)]
    if most and len(likely) == 1 and (inside := _wrapped_by(likely[0])):
        items.remove(likely[0])
        items, more = _unwrapped(inside + items, most - 1)
        strays += more
    return items, strays


def _wrapped_by(item: Item) -> list[Item]:
    """List what is in a lone folder, unless it seems to be one student's."""
    if not item.children or _named(item):
        return []
    try:
        inside = item.children()
    except OSError:  # As an entry, it is refused with the cause.
        return []
    named = [one for one in inside if _named(one)]
    plain = [one for one in inside if not (_named(one) or _is_litter(one)) and _plain(one)]
    if len(named) > len(plain):
        return inside
    if any(one.name.partition(".")[0].lower() in _OF_ONE_ENTRY for one in plain):
        return []
    return inside if len(named + plain) > 1 or any(one.children for one in plain) else []


def _is_litter(item: Item) -> bool:
    # On Moodle, someone who has only one name may be given a dot for the other.
    return is_hidden(item.name) and (item.name.startswith("._") or not _named(item))


def _named(item: Item, teams: Collection[str] = ()) -> Name | None:
    # Canvas makes no folders, and one such as cs_101_2026_all is no student's.
    return by_moodle(item.name, teams) or (None if item.children else by_canvas(item.name, teams))


def _plain(item: Item) -> Name | None:
    """Take a folder or a program that is named in any other way for one student's."""
    name, key = item.name, ("plain", item.path)
    if item.children:
        return Name(key=key, label=text.one_line(name))
    archive = ARCHIVE.search(name)
    if not (archive or language_of(name) or suffix_of(name) in _OTHER_ENTRIES):
        return None
    stem = name[: archive.start()] if archive else PurePosixPath(name).stem
    # Its name is the student's, which must not show in a traceback.
    return Name(key=key, label=text.one_line(stem), own=f"bot{name.removeprefix(stem)}")


def _strays(item: Item, reason: str) -> list[Stray]:
    return [Stray(path, reason) for path in _paths(item)]


def _paths(item: Item) -> list[str]:
    try:
        inner = sorted(member.path for member in islice(item.members(), MAX_FILES))
    except OSError:
        inner = [""]
    return [text.one_line(f"{item.path}/{path}" if path else item.path) for path in inner]
