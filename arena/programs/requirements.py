"""Checks an entry's requirements.txt against what bots get here. Nothing is ever installed."""

import contextlib
import posixpath
import re
import sys
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING

from arena import __version__, text
from arena.errors import ArenaError
from arena.sandbox import packages as installed
from arena.sandbox.packages import normalised

if TYPE_CHECKING:
    from packaging.requirements import Requirement

_FILE = "requirements.txt"
_MOST_FILES, _MOST_BYTES, _MOST_LINES, _LONGEST_LINE = 20, 1024 * 1024, 3000, 500
_INCLUDE = re.compile(r"(?:-r|--requirement)[ =]*(.+)")
_EDITABLE = re.compile(r"^(?:-e|--editable)[ =]*")
_NAME_IN_ADDRESS = re.compile(r"[#&]egg=([\w.-]+)|(?:^|[/\\])([\w.]+)-\d[^/\\]*\.(?:whl|tar\.gz)")
_IMPORTED = re.compile(rb"(?:from|import) (\w{1,60})")


def notes(files: Mapping[str, bytes], packages: tuple[str, ...]) -> list[str]:
    """Say, in a few sentences, what the entry asks for that bots don't get, or get otherwise."""
    unreadable: list[str] = []
    lines = list(islice(_lines(files, unreadable), _MOST_LINES))
    offered = _offered(packages) if lines else {}
    missing: dict[str, str] = {}
    different: dict[str, str] = {}
    for place, line in lines:
        try:
            wanted = _requirement(line)
            if not wanted or wanted.name in sys.stdlib_module_names:
                continue
            name = normalised(wanted.name)
            if name not in offered:
                missing[name] = text.one_line(wanted.name, 60)
            elif not wanted.specifier.contains(offered[name], prereleases=True):
                asked = text.one_line(str(wanted.specifier), 40)
                different[name] = f"{name} {offered[name]} (not {asked})"
        except (ValueError, KeyError, RecursionError):
            unreadable.append(place)

    said = []
    if missing:
        given = text.listed(["the standard library", "NumPy", *packages], most=12)
        said.append(
            f"{_FILE} asks for {text.listed(_used_first(missing, files), most=6)}, which bots "
            f"don't get here. Nothing is installed for a bot: it can import {given}."
        )
    if different:
        versions = text.listed(_used_first(different, files), most=6)
        said.append(f"Bots get other versions here than {_FILE} asks for: {versions}.")
    if unreadable:
        said.append(f"The arena could not check {text.listed(unreadable)}.")
    return said


def _lines(files: Mapping[str, bytes], unreadable: list[str]) -> Iterator[tuple[str, str]]:
    """Give each line that asks for a package, and its place. Add to the `unreadable` files."""
    paths = [path for path in files if posixpath.basename(path).lower() == _FILE]
    paths = sorted(paths, key=lambda path: (path.count("/"), path))[:_MOST_FILES]
    bytes_left = _MOST_BYTES
    for path in paths:  # It grows by the files that these include.
        shown, content = text.one_line(path, 80), None
        if len(files[path]) <= bytes_left:
            bytes_left -= len(files[path])
            with contextlib.suppress(ArenaError):
                content = text.decode(files[path], shown)
        if content is None:
            unreadable.append(shown)
        for number, line in _joined(content or ""):
            if included := _INCLUDE.fullmatch(line):
                other = posixpath.join(posixpath.dirname(path), included[1].replace("\\", "/"))
                other = posixpath.normpath(other)
                if other in files and other not in paths and len(paths) < _MOST_FILES:
                    paths.append(other)
            elif (line := _EDITABLE.sub("", line)) and not line.startswith("-"):
                yield f"line {number} of {shown}", line


def _joined(content: str) -> Iterator[tuple[int, str]]:
    """Give each line and its number, with its continuation and without comments and hashes."""
    start, whole = 1, ""
    for number, line in enumerate(content.split("\n"), 1):
        whole = (whole + line.removesuffix("\\"))[:_LONGEST_LINE]
        if not line.endswith("\\") or line.lstrip().startswith("#"):
            if whole := re.split(r"(?:^|\s)#|\s--hash", whole)[0].strip():
                yield start, whole
            start, whole = number + 1, ""


def _requirement(line: str) -> "Requirement | None":
    """Read a line, unless it is for another system or means the entry itself."""
    from packaging.requirements import Requirement

    if named := _NAME_IN_ADDRESS.search(line):
        return Requirement(named[1] or named[2])
    if line.startswith("."):
        return None
    wanted = Requirement(line)
    return wanted if not wanted.marker or wanted.marker.evaluate({"extra": ""}) else None


def _offered(packages: tuple[str, ...]) -> dict[str, str]:
    """Give the version of all that bots get, by each name that people know it by."""
    offered = {"perudo-arena": __version__}
    with contextlib.suppress(ArenaError):
        offered |= installed.versions(["numpy"])
    for name in packages:
        with contextlib.suppress(ArenaError):  # That is for the organiser to hear of.
            for package in installed.find([name]).values():
                modules = map(normalised, package.public_modules)  # such as sklearn
                offered = dict.fromkeys(modules, package.version) | offered
                offered[package.name] = package.version
    return offered


def _used_first(words: Mapping[str, str], files: Mapping[str, bytes]) -> list[str]:
    """Put first what the entry seems to import, since `pip freeze` lists far more."""
    sources = b"\n".join(files[path][:8192] for path in files if path.endswith(".py"))
    imported = {normalised(name.decode()) for name in _IMPORTED.findall(sources[:_MOST_BYTES])}
    return [words[name] for name in sorted(words, key=lambda name: name not in imported)]
