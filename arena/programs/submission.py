"""From a path to a named bot, ready to store. No bot code is run, imported or compiled here."""

import codecs
import io
import os
import re
import unicodedata
import zipfile
from pathlib import Path, PurePosixPath

from msgspec import Struct

from arena import text
from arena.errors import ArenaError, Hint, Remedy, UsageError
from arena.languages.registry import RUNTIMES
from arena.programs.files import UnfitError, read_file, read_folder, read_zip
from arena.programs.program import Program, digest_of, pack

MAX_NAME = 255
_ELF = b"\x7fELF"
_SOURCE_SUFFIXES = (".py", ".js")
# The form that Python and editors share, on the first or second line.
_CODING_LINE = re.compile(r"\A(?:.*\n)??[ \t]*(?:#|//).*?coding[:=][ \t]*([-\w.]+)", re.ASCII)
# What a file is instead of a bot, and what to do about it.
_NOT_A_BOT = (
    "is not a bot",
    "submit a .py, .js, .jar or .zip file, a Linux executable or a folder.",
)
_ADVICE_BY_SUFFIX = {
    ".ipynb": ("is a notebook", "export its code as a .py file with a play function."),
    ".java": ("is Java source", "compile it and submit the .jar."),
    ".exe": ("is a Windows program", "build it for Linux."),
    **dict.fromkeys(
        (".c", ".cc", ".cpp", ".rs", ".go"),
        ("is source code", "compile it and submit the executable."),
    ),
}


class Submission(Struct, frozen=True):
    name: str
    program: Program
    archive: bytes


class RefusedError(ArenaError):
    """A submission can't play. `detail` is the bot's traceback or output, if it ran."""

    def __init__(self, cause: str, hint: Hint = None, *, detail: str = "") -> None:
        super().__init__(cause, hint)
        self.detail = detail


def default_name(path: Path) -> str:
    whole = Path(os.path.abspath(path))  # "." has a name too
    return checked_name(whole.name if path.is_dir() else whole.stem)


def checked_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name).strip()
    if not 0 < len(name) <= MAX_NAME or text.one_line(name) != name:
        raise UsageError(
            f"{text.one_line(name, 40)!r} can't be a bot's name, "
            f"which takes 1 to {MAX_NAME} printable characters",
            Remedy.NAME_THE_BOT,
        )
    return name


def read_submission(path: Path, name: str, shown_as: str | None = None) -> Submission:
    """Read and pack the bot at `path`, or raise `RefusedError`, which may call it `shown_as`."""
    shown = shown_as or str(path)
    try:
        files, entry, filename = _read(path)
        for inner, content in files.items():
            subject = shown if inner == entry else f"{shown} holds {inner}, which"
            files[inner] = _normalised(inner, content, subject)
        _check_entry(entry, files[entry])
    except UnfitError as error:
        raise RefusedError(f"{shown} {error.what}", error.hint) from None
    except UsageError as error:
        raise RefusedError(error.cause, error.hint) from None
    except OSError as error:
        unreadable = shown_as or error.filename or path
        raise RefusedError(f"{unreadable} can't be read: {error.strerror}.") from None
    program = Program(digest_of(files), entry, text.one_line(filename))
    return Submission(name, program, pack(files))


def _read(path: Path) -> tuple[dict[str, bytes], str, str]:
    suffix = path.suffix.lower()
    if path.is_dir():
        return _find_entry(read_folder(path))
    if suffix == ".zip" and path.is_file():
        return _find_entry(read_zip(path))
    content = read_file(path)
    entry = "bot" if content.startswith(_ELF) else f"bot{suffix}"
    if entry not in RUNTIMES:
        raise UnfitError(*_ADVICE_BY_SUFFIX.get(suffix, _NOT_A_BOT))
    return {entry: content}, entry, path.name


def _find_entry(files: dict[str, bytes]) -> tuple[dict[str, bytes], str, str]:
    # Zipping a folder puts everything under its name.
    while len({path.partition("/")[0] for path in files}) == 1 and "/" in next(iter(files)):
        files = {path.partition("/")[2]: content for path, content in files.items()}
    entries = sorted(path for path in files if path.lower() in RUNTIMES)
    if not entries:
        raise UnfitError("has no entry point", f"name its main file one of {', '.join(RUNTIMES)}.")
    if len(entries) > 1:
        raise UnfitError(f"has more than one entry point ({', '.join(entries)})", "keep one.")
    filename = entries[0]
    files[filename.lower()] = files.pop(filename)
    return files, filename.lower(), filename


def _normalised(path: str, content: bytes, subject: str) -> bytes:
    """Make source UTF-8 with plain newlines, so that how it was saved makes no new version."""
    if PurePosixPath(path).suffix.lower() not in _SOURCE_SUFFIXES:
        return content
    source = text.decode(content, subject)
    declared = _CODING_LINE.match(source[:1024])
    # Python also knows names that are no codec's, such as Emacs's "latin-1-unix".
    if declared and (_is_codec(declared[1]) or text.decode(source.encode(), subject) != source):
        source = f"{source[: declared.start(1)]}utf-8{source[declared.end(1) :]}"
    return source.encode()


def _is_codec(name: str) -> bool:
    try:
        codecs.lookup(name)
    except LookupError:
        return False
    return True


def _check_entry(entry: str, content: bytes) -> None:
    if entry == "bot" and not content.startswith(_ELF):
        raise UnfitError(
            "is not a Linux executable", "build it for Linux, or give it its extension."
        )
    if entry == "bot.jar" and not zipfile.is_zipfile(io.BytesIO(content)):
        raise UnfitError("is not a jar", "build it with the jar tool.")
    if entry == "bot.py" and content.lstrip().startswith(b"{") and b'"nbformat"' in content:
        raise UnfitError(*_ADVICE_BY_SUFFIX[".ipynb"])
