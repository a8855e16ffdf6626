"""Puts the files that one student handed in back together, as the entry that they meant."""

import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from arena import text
from arena.classroom.download_listing import Item
from arena.classroom.download_names import Name, before_resubmission
from arena.languages.base import suffix_of
from arena.languages.registry import LANGUAGES, RUNTIMES, language_of
from arena.programs import files, notebook, source
from arena.programs.files import Member, UnfitError
from arena.programs.program import digest_of
from arena.programs.submission import RefusedError, refusing
from arena.sandbox.process import MB

MAX_ARCHIVES = 5  # that are unpacked for one entry
ARCHIVE = re.compile(r"\.(?:zip|tar|tar\.gz|tgz)$", re.IGNORECASE)
_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".ppt", ".pptx", ".odp")
_CODE = {
    notebook.SUFFIX,
    *(suffix for each in LANGUAGES.values() for suffix in each.suffixes + each.companions),
}
# After a quote or a slash. A bare dice-1 is arithmetic, and one in a comment opens nothing.
_QUOTED = re.compile(rb"""["'`/]([\w\x80-\xff][\w\x80-\xff .()-]{0,254})""")
_ENTRY = "The entry"  # A refusal names no student.
_UPLOAD = "upload the bot's code as a file."
_T = TypeVar("_T")


class Stray(Struct, frozen=True):
    """A file that is part of no entry."""

    path: str
    reason: str


class Written(Struct, frozen=True):
    """An entry on disk, ready to be read as any other is."""

    path: Path
    shown_as: str
    digest: str
    left_out: tuple[Stray, ...] = ()  # older copies, by the student's own names for them


class Part(Struct, frozen=True):
    """One of a student's files or folders at the top of the download."""

    item: Item
    name: Name


def write(parts: Sequence[Part], folder: Path, max_mb: int) -> Written:
    """Make one zip in `folder` of these parts, of which the newest is last.

    In a zip, no path of the student's choosing comes near the disk. Raises `RefusedError`.
    """
    left_out: list[Stray] = []
    with refusing(folder, _ENTRY):
        read = _read(parts, max_mb, left_out)
    handed_in = _with_first_names(read, parts, left_out)
    try:  # Here an `OSError` is the disk's, and no reason to refuse.
        entry = _with_archives_unpacked(handed_in, folder, max_mb, left_out)
        files.require_writable(entry)
    except UnfitError as error:
        raise RefusedError(f"{_ENTRY} {error.what}", error.hint) from None
    path = folder / "entry.zip"
    with zipfile.ZipFile(path, "x") as archive:
        for inner, content in entry.items():
            archive.writestr(zipfile.ZipInfo(inner), content)
    return Written(path, _shown_as(handed_in), digest_of(entry), tuple(left_out))


def _read(parts: Iterable[Part], max_mb: int, left_out: list[Stray]) -> dict[str, bytes]:
    """Read the student's uploads, by the paths that they have within the entry."""
    uploads = [part for part in parts if part.name.is_upload]
    if not uploads:
        raise UnfitError("is only online text or a link", _UPLOAD)
    wanted = files.wanted_of_archive(member for part in uploads for member in _own(part))
    newest = {member.path: member for member in wanted}
    left_out += [_replaced(one.path, one.path) for one in wanted if newest[one.path] is not one]
    guarded = (
        replace(member, read=partial(_read_intact, member))
        for member in _without_documents(newest).values()
    )
    return files.collect(guarded, max_mb)


def _own(part: Part) -> Iterator[Member]:
    for member in part.item.members():
        yield replace(member, path="/".join(filter(None, (part.name.own, member.path))))


def _read_intact(member: Member) -> bytes:
    try:
        return member.read()
    except files.ZIP_DAMAGE:  # Its own words would name the student.
        what = f"holds {member.path!r}, which is damaged in the download"
        raise UnfitError(what, "download it again.") from None


def _without_documents(entry: Mapping[str, _T]) -> dict[str, _T]:
    """Leave out reports and slides, which would count against the size and make new versions."""
    if kept := {path: its for path, its in entry.items() if suffix_of(path) not in _DOCUMENTS}:
        return kept
    names = text.listed([text.one_line(path, 80) for path in sorted(entry)])
    raise UnfitError(f"holds only {names}" if names else "holds no files", _UPLOAD)


def _with_first_names(
    read: Mapping[str, bytes], parts: Iterable[Part], left_out: list[Stray]
) -> dict[str, bytes]:
    """Undo Canvas's renaming of files that were handed in again, unless the code uses the name."""
    numbers = {part.name.own: part.name.number for part in parts if part.name.number}
    counted = [path for path in read if path in numbers and before_resubmission(path) != path]
    used = _quoted((way for path in counted for way in _ways_to_name(path)), read)
    renamed = {path for path in counted if used.isdisjoint(_ways_to_name(path))}
    restored: dict[str, bytes] = {}
    for path in sorted(read, key=lambda path: -numbers.get(path, 0)):
        name = before_resubmission(path) if path in renamed else path
        if name in restored:
            left_out.append(_replaced(path, name))
        restored.setdefault(name, read[path])
    return restored


def _ways_to_name(path: str) -> set[str]:
    """Give table-1.json as it is, as an import has it, and as it starts in "table-{n}.json"."""
    return {path, path.partition(".")[0], path[: path.rfind("-") + 1]}


def _quoted(names: Iterable[str], entry: Mapping[str, bytes]) -> set[str]:
    """Pick those of the names that the entry's code has in quotes."""
    sought = {name.encode() for name in names}
    code = (content for path, content in entry.items() if sought and suffix_of(path) in _CODE)
    words = (found[1] for content in code for found in _QUOTED.finditer(content))
    return {name.decode() for name in sought.intersection(words)}


def _with_archives_unpacked(
    handed_in: Mapping[str, bytes], folder: Path, max_mb: int, left_out: list[Stray]
) -> dict[str, bytes]:
    """Unpack the archives among the loose files, but for any that the code opens by name."""
    at_top = [path for path in handed_in if "/" not in path or len(handed_in) == 1]
    packed = set(filter(ARCHIVE.search, at_top))
    archives = sorted(packed - _quoted(packed, handed_in))
    if len(archives) > MAX_ARCHIVES:
        raise UnfitError(f"holds more than {MAX_ARCHIVES} archives", "hand in one.")
    entry = {path: content for path, content in handed_in.items() if path not in archives}
    for archive in archives:
        for path, content in _unpacked(archive, handed_in[archive], folder, max_mb).items():
            if entry.setdefault(path, content) == content:
                continue
            if path not in handed_in:
                what = f"holds a different {path!r} in each of two archives"
                raise UnfitError(what, "hand in one.")
            reason = "The loose file of that name takes its place."
            left_out.append(Stray(text.one_line(f"{archive}/{path}"), reason))
        if sum(map(len, entry.values())) > max_mb * MB:
            raise files.too_big(max_mb)
    return _without_documents(entry)


def _unpacked(name: str, content: bytes, folder: Path, max_mb: int) -> dict[str, bytes]:
    """Give an archive's files: a bot's without the folder around them, and data where it lies."""
    is_zip = suffix_of(name) == ".zip"
    stem = source.bare_name(Path(name))  # A package may be known by it.
    path = folder / f"{stem if stem.isidentifier() else 'bot'}{'.zip' if is_zip else '.tar'}"
    path.write_bytes(content)
    try:
        with refusing(path, text.one_line(name, 80)):
            inner = (files.read_zip if is_zip else files.read_tar)(path, max_mb)
            return source.unpacked(path, max_mb) if _starts(inner) else inner
    finally:
        path.unlink()


def _starts(entry: Mapping[str, bytes]) -> list[str]:
    """List the files at which a bot might start."""
    return [
        path
        for path, content in sorted(entry.items())
        if posixpath.basename(path).lower() in RUNTIMES
        or suffix_of(path) == notebook.SUFFIX
        or ((language := language_of(path)) and language.main.search(content))
    ]


def _shown_as(handed_in: Mapping[str, bytes]) -> str:
    first = min(_starts(handed_in) or list(filter(ARCHIVE.search, handed_in)) or handed_in)
    shown, others = text.one_line(posixpath.basename(first), 80), len(handed_in) - 1
    return f"{shown} and {text.counted(others, 'other file')}" if others else shown


def _replaced(path: str, name: str) -> Stray:
    return Stray(text.one_line(path), f"A newer {text.one_line(name)} takes its place.")
