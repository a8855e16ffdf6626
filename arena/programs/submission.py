"""From a path to a named bot, ready to store. Source that needs it is built on the way."""

import contextlib
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from arena import text
from arena.errors import ArenaError, Hint, Remedy, UsageError
from arena.languages import python
from arena.programs import main_file, requirements, source
from arena.programs.files import MAX_FILES, TAR_SUFFIXES, USUAL_MB, UnfitError, require_writable
from arena.programs.program import Program, digest_of, pack
from arena.programs.source import Source
from arena.sandbox.process import MB

MAX_NAME = 255
# It makes each source's build differ, so that a version, which is known by its build, has one.
_SOURCE_MARK = ".source"


class Packed(Struct, frozen=True):
    digest: str
    archive: bytes


class Submission(Struct, frozen=True):
    name: str
    program: Program
    archive: bytes
    source: Packed | None = None  # what the arena built it from
    warnings: tuple[str, ...] = ()  # for its author


class RefusedError(ArenaError):
    """A submission can't play. `detail` is the output of the bot or its compiler, if one ran."""

    def __init__(self, cause: str, hint: Hint = None, *, detail: str = "") -> None:
        super().__init__(cause, hint)
        self.detail = detail


class CannotBuildError(ArenaError):
    """This host failed to build an entry, by no fault of the entry's. The cause is public."""


def default_name(path: Path) -> str:
    whole = Path(os.path.abspath(path))  # "." has a name too
    if path.is_dir():
        return checked_name(whole.name)
    twice = whole.suffix.lower() in TAR_SUFFIXES and whole.stem.lower().endswith(".tar")
    return checked_name(Path(whole.stem).stem if twice else whole.stem)


def checked_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name).strip()
    if not 0 < len(name) <= MAX_NAME or text.one_line(name) != name:
        raise UsageError(
            f"{text.one_line(name, 40)!r} can't be a bot's name, "
            f"which takes 1 to {MAX_NAME} printable characters",
            Remedy.NAME_THE_BOT,
        )
    return name


def read_source(path: Path, max_mb: int = USUAL_MB, shown_as: str | None = None) -> Source:
    """Read the entry at `path`, or raise `RefusedError`, which may call it `shown_as`."""
    with refusing(path, shown_as):
        return source.read(path, shown_as or str(path), max_mb)


@contextlib.contextmanager
def refusing(path: Path, shown_as: str | None = None) -> Iterator[None]:
    """Turn what is wrong with an entry's files into its refusal."""
    shown = shown_as or str(path)
    try:
        yield
    except UnfitError as error:
        raise RefusedError(f"{shown} {error.what}", error.hint) from None
    except UsageError as error:
        raise RefusedError(error.cause, error.hint) from None
    except OSError as error:
        unreadable = shown_as or error.filename or path
        raise RefusedError(f"{unreadable} can't be read: {error.strerror}.") from None


def read_submission(
    path: Path,
    name: str,
    shown_as: str | None = None,
    *,
    max_mb: int = USUAL_MB,
    packages: tuple[str, ...] = (),
    sandboxed: bool = True,
) -> Submission:
    """Read, build and pack the bot at `path`. Raises `RefusedError` or `CannotBuildError`."""
    found = read_source(path, max_mb, shown_as)
    if not (found.language and found.language.compiler):
        warnings = tuple(_warnings(found, packages))
        return Submission(name, *_program(found, found.files, found.main), warnings=warnings)
    entry, kept = found.runtime.entry, Packed(digest_of(found.files), pack(found.files))
    files = {inner: content for inner, content in found.files.items() if not found.is_code(inner)}
    built = _build(found, shown_as or str(path), max_mb, sandboxed)
    main = f"{entry}.built" if any(inner.startswith(f"{entry}/") for inner in files) else entry
    built[main] = built.pop(entry)
    files |= built | {_SOURCE_MARK: kept.digest.encode()}
    with refusing(path, shown_as):
        require_writable(files, most=2 * MAX_FILES)
    return Submission(name, *_program(found, files, main), source=kept)


def _warnings(found: Source, packages: tuple[str, ...]) -> Iterator[str]:
    stem, suffix = os.path.splitext(found.filename)
    for path in found.files:
        if re.fullmatch(rf"{re.escape(stem)} ?\(\d+\){re.escape(suffix)}", path):
            yield f"The file {found.filename} plays, even if {text.one_line(path, 80)} is newer."
    if found.runtime is python.RUNTIME:
        yield from requirements.notes(found.files, packages)
    elif unbuilt := main_file.passed_over(found.files, found.main):
        yield (
            f"The file {found.main} plays as it is, even if {text.one_line(unbuilt, 80)} is newer. "
            f"To have the source built, leave {found.main} out."
        )


def _build(found: Source, shown: str, max_mb: int, sandboxed: bool) -> dict[str, bytes]:
    from arena.programs.build import BuildError, build  # Most commands build nothing.

    assert found.language
    max_bytes = max(max_mb, USUAL_MB) * MB  # A small limit is not meant for what a linker adds.
    try:
        return build(
            found.language, found.files, found.main, sandboxed=sandboxed, max_bytes=max_bytes
        )
    except BuildError as error:
        raise RefusedError(f"{shown} {error.what.rstrip('.')}.", detail=error.output) from None
    except ArenaError as error:
        raise CannotBuildError(f"{shown} can't be built. {error.cause}", error.hint) from None


def _program(found: Source, files: Mapping[str, bytes], main: str) -> tuple[Program, bytes]:
    entry = found.runtime.entry
    other_main = None if main == entry else main
    return Program(digest_of(files), entry, found.filename, other_main), pack(files)
