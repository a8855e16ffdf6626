"""Finds installed distributions: their versions, their dependencies and the files that they own.

Nothing is remembered between calls, since a package may be upgraded while the arena runs. The
imports wait until they are needed, since most contests list no package.
"""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from importlib.machinery import all_suffixes
from importlib.util import cache_from_source
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from arena.errors import ArenaError

if TYPE_CHECKING:
    from importlib import metadata

# For an installation that lists neither its files nor its modules, as Debian's may not.
_MODULE_OF = {"scikit-learn": "sklearn"}


class Package(Struct, frozen=True, kw_only=True):
    """An installed distribution."""

    name: str
    version: str
    needs: tuple[str, ...]  # its direct dependencies
    metadata: str  # its dist-info folder
    modules: tuple[tuple[str, str], ...]  # the outermost, as in google.protobuf, each with its file
    paths: tuple[str, ...]  # the files and folders that hold all that it owns

    @property
    def public_modules(self) -> list[str]:
        return [name for name, _ in self.modules if not re.search(r"(^|\.)_", name)]


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def versions(names: Iterable[str]) -> dict[str, str]:
    """Give the version of each of these distributions. Raises `ArenaError` if one is missing."""
    return {name: _installed(name).version for name in names}


def find(names: Iterable[str]) -> dict[str, Package]:
    """Find these distributions and all that they need. Raises `ArenaError` if one is missing."""
    found: dict[str, metadata.Distribution] = {}
    needs: dict[str, dict[str, set[str]]] = {}  # by distribution, and then by extra
    pending = [(name, "", "") for name in names]
    while pending:
        name, extra, needed_by = pending.pop()
        if name not in found:
            found[name], needs[name] = _installed(name, needed_by), {}
        if extra not in needs[name]:
            wanted = list(_requirements(found[name], extra))
            needs[name][extra] = {other for other, _ in wanted}
            pending += [(other, its_extra, name) for other, its_extra in wanted]
    return {
        name: _describe(name, found[name], set().union(*needs[name].values()))
        for name in sorted(found)
    }


def top_modules(packages: Iterable[Package]) -> set[str]:
    """Give the names with which an import of any of these packages begins."""
    return {name.partition(".")[0] for package in packages for name, _ in package.modules}


def with_dependencies(name: str, packages: Mapping[str, Package]) -> list[Package]:
    names = [name]
    for each in names:
        names += [other for other in packages[each].needs if other not in names]
    return [packages[each] for each in names]


def _installed(name: str, needed_by: str = "") -> "metadata.Distribution":
    from importlib import metadata

    for found in metadata.distributions(name=name):
        if found.read_text("METADATA") or found.read_text("PKG-INFO") or found.read_text(""):
            return found  # Any other is what an uninstall left behind.
    if needed_by:
        cause = f"The package {needed_by} needs {name}, which is not installed here"
        raise ArenaError(cause, "install it in the arena's environment.")
    meant = [known for known, module in _MODULE_OF.items() if module == name]
    raise ArenaError(
        f"The package {name} is not installed here",
        f"list it as {meant[0]}, as pip knows it."
        if meant
        else "install it in the arena's environment, or take it out of packages.",
    )


def _requirements(found: "metadata.Distribution", extra: str) -> Iterator[tuple[str, str]]:
    """Give the name of each dependency, once plain and once with each extra that is asked of it."""
    from packaging.requirements import InvalidRequirement, Requirement

    for line in found.requires or ():
        try:
            wanted = Requirement(line)
        except InvalidRequirement:  # Old packages have versions such as ">=1.*".
            wanted = Requirement(re.sub(r"[<>=!~(][^;]*", "", line, count=1))
        if not wanted.marker or wanted.marker.evaluate({"extra": extra}):
            yield from ((normalised(wanted.name), each) for each in ("", *wanted.extras))


def _describe(name: str, found: "metadata.Distribution", needs: set[str]) -> Package:
    if re.search(r'"editable":\s*true', found.read_text("direct_url.json") or ""):
        cause = f"The package {name} is installed as editable, so its files are not known"
        raise ArenaError(cause, "install it without -e.")
    site = os.path.abspath(str(found.locate_file("")))
    info = os.path.abspath(found._path)  # type: ignore[attr-defined]  # It has no public name.
    modules, paths = {}, {info}
    for root, file in _roots(list(_files(name, found, Path(site)))):
        path = os.path.normpath(os.path.join(site, root))
        paths.add(path)
        if root.endswith(".py"):
            paths.add(cache_from_source(path))
        if module := file and _module_name(file):
            modules[module] = os.path.normpath(os.path.join(site, file))
    return Package(
        name=name,
        version=found.version,
        needs=tuple(sorted(needs)),
        metadata=info,
        modules=tuple(sorted(modules.items())),
        paths=tuple(sorted(paths)),
    )


def _files(name: str, found: "metadata.Distribution", site: Path) -> Iterator[str]:
    """List a distribution's files from the folder that it is installed in, or enough of them."""
    if record := found.read_text("RECORD"):
        yield from (row[0].replace("\\", "/") for row in csv.reader(record.splitlines()) if row)
        return
    guess = _MODULE_OF.get(name, name.replace("-", "_"))
    for top in (found.read_text("top_level.txt") or guess).split():
        # In a namespace that others share, as with protobuf in google.
        inner = f"{top}/{name.rpartition('-')[2]}"
        names = [each + suffix for each in (top, f"{top}/__init__") for suffix in all_suffixes()]
        names += [f"{inner}/__init__.py", f"{guess}.libs"]
        yield from (file for file in names if (site / file).exists())


def _roots(files: list[str]) -> Iterator[tuple[str, str | None]]:
    """Give the fewest paths that hold these files and no other distribution's.

    Each comes with the file to run, if it may be a module. A folder without an `__init__` is a
    namespace, which others may share.
    """
    inits = {f"__init__{suffix}" for suffix in all_suffixes()}
    packages = {os.path.dirname(file): file for file in files if os.path.basename(file) in inits}
    seen = set()
    for file in files:
        parts = file.split("/")
        if parts[0] in ("..", ""):  # Scripts and manuals, but sometimes a shared library.
            if re.search(r"\.so(\.\d+)*$", file):
                yield file, None
        elif parts[0] not in seen and "__pycache__" not in parts:
            if parts[0].endswith((".libs", ".dylibs", ".dist-info")):
                root, module = parts[0], None
            else:
                folders = ("/".join(parts[:depth]) for depth in range(1, len(parts)))
                root = next((folder for folder in folders if folder in packages), file)
                module = packages.get(root, file)
            if root not in seen:
                seen.add(root)
                yield root, module


def _module_name(file: str) -> str | None:
    stem, dot, suffix = file.partition(".")
    parts = stem.removesuffix("/__init__").split("/")
    # Not `isidentifier`: mypyc's shared modules have names that begin with a digit.
    named = all(re.fullmatch(r"\w+", part) for part in parts)
    return ".".join(parts) if named and dot + suffix in all_suffixes() else None
