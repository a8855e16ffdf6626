"""Reads what an author hands in, however it is packed. No code is run or compiled here."""

import codecs
import contextlib
import io
import os
import posixpath
import re
import zipfile
from pathlib import Path, PurePosixPath

from msgspec import Struct

from arena import text
from arena.errors import UsageError
from arena.languages import executable, java, python
from arena.languages.base import Language, Runtime, suffix_of
from arena.languages.registry import LANGUAGES, RUNTIMES, language_of
from arena.programs import main_file, notebook
from arena.programs.files import (
    MAX_FILES,
    TAR_SUFFIXES,
    UnfitError,
    read_file,
    read_folder,
    read_tar,
    read_zip,
    require_writable,
)

# The form that Python and editors share, on the first or second line.
_CODING_LINE = re.compile(r"\A(?:.*\n)??[ \t]*(?:#|//).*?coding[:=][ \t]*([-\w.]+)", re.ASCII)
_OTHER_SYSTEMS = {b"MZ": "Windows", b"\xcf\xfa\xed\xfe": "macOS"}
_OTHER_ARCHIVES = (".7z", ".rar", ".bz2", ".xz", ".zst")


class Source(Struct, frozen=True):
    """Holds an entry's files as they are stored, with what the author's tools left taken out."""

    files: dict[str, bytes]
    main: str
    filename: str  # what the author called that file
    runtime: Runtime
    language: Language | None  # None for a program that the author built

    def is_code(self, path: str) -> bool:
        """Say whether a file is in the entry's language, and so is no data of the bot's."""
        return _is_code(path, self.language)


def is_packed(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in (".zip", *TAR_SUFFIXES)


def bare_name(path: Path) -> str:
    """Give a folder's or an archive's name up to its first dot, which a package could have."""
    return Path(os.path.abspath(path)).name.partition(".")[0]


def read(path: Path, shown: str, max_mb: int) -> Source:
    """Read the entry at `path`. Raises `UnfitError`, or `UsageError` about the file `shown`."""
    files = unpacked(path, max_mb)
    filename = _find_main(files, shown)
    main = _settle(files, filename)
    require_writable(files)  # Again, with what a notebook wrote.
    language = None if files[main].startswith(executable.MAGIC) else language_of(main)
    runtime = language.runtime if language else _built_for(main, files[main])
    built = language if language and language.compiler else None
    if len(files) == 1 and not built:
        # So that renaming a file, or zipping it, makes no new version.
        usual = f"bot{suffix_of(main)}" if language else runtime.entry
        files, main = {usual: files[main]}, usual
    for inner, content in files.items():
        is_main = language and inner == main
        if is_main or suffix_of(inner) in (".py", ".js") or _is_code(inner, built):
            files[inner] = _normalised(content, _subject(shown, inner, files))
    return Source(files, main, text.one_line(filename), runtime, language)


def unpacked(path: Path, max_mb: int) -> dict[str, bytes]:
    """Give the entry's files as they are. Raises `UnfitError`."""
    if not is_packed(path):
        return {path.name.encode(errors="replace").decode(): read_file(path, max_mb)}
    is_zip = path.suffix.lower() == ".zip"
    files = (read_folder if path.is_dir() else read_zip if is_zip else read_tar)(path, max_mb)
    name = bare_name(path)
    # Packing a folder puts everything under its name.
    while len({inner.partition("/")[0] for inner in files}) == 1 and "/" in next(iter(files)):
        name = next(iter(files)).partition("/")[0]
        files = {inner.partition("/")[2]: content for inner, content in files.items()}
    if python.is_package(name, files):
        return {f"{name}/{inner}": content for inner, content in files.items()}
    return files


def _find_main(files: dict[str, bytes], shown: str) -> str:
    """Find the main file. If a notebook may be it, notebooks turn into their code on the way."""
    notebooks = [path for path in files if notebook.is_notebook(path, files[path])]
    if len(files) == 1 and not notebooks:
        return next(iter(files))
    if found := _among_others(files, notebooks):
        return found
    code: dict[str, bytes] = {}
    unreadable: list[UsageError] = []
    for path in notebooks:
        try:
            code[path] = _expand(files, path, _subject(shown, path, files))
        except UsageError as error:
            unreadable.append(error)
    found = _among_others(files, notebooks) or main_file.among_notebooks(code)
    if not found and unreadable:
        raise unreadable[0]
    found = found or main_file.by_default(files)
    for path in notebooks:  # Outputs change with every run, and would make new versions.
        del files[path]
    if found in code:
        files[found] = code[found]
    return found


def _expand(files: dict[str, bytes], path: str, subject: str) -> bytes:
    """Give a notebook's code, and add the files that it writes."""
    try:
        code, written = notebook.read(text.decode(files[path], subject))
    except UnfitError as error:
        raise UsageError(f"{subject} {error.what}", error.hint) from None
    for name, content in written.items():
        files.setdefault(posixpath.join(posixpath.dirname(path), name), content.encode())
    if len(files) > MAX_FILES:
        require_writable(files)
    return code.encode()


def _among_others(files: dict[str, bytes], notebooks: list[str]) -> str | None:
    others = {path: content for path, content in files.items() if path not in notebooks}
    return main_file.by_name(others) or main_file.by_content(_readable(others))


def _settle(files: dict[str, bytes], filename: str) -> str:
    """Give the main file the path that it is run by, and return that."""
    main = filename.lower() if filename.lower() in RUNTIMES else filename
    if suffix_of(filename) == notebook.SUFFIX:
        usual = str(PurePosixPath(filename).with_name(python.RUNTIME.entry))
        main = f"{filename}.py" if usual in files else usual
    files[main] = files.pop(filename)
    return main


def _built_for(path: str, content: bytes) -> Runtime:
    """Give the runtime of a file that is no source, or say what it is instead of a bot."""
    if content.startswith(executable.MAGIC):
        return executable.RUNTIME
    if suffix_of(path) == suffix_of(java.RUNTIME.entry):
        if not zipfile.is_zipfile(io.BytesIO(content)):
            raise UnfitError("is not a jar", "hand in its source, or build it with the jar tool.")
        return java.RUNTIME
    for start, system in _OTHER_SYSTEMS.items():
        if content.startswith(start):
            raise UnfitError(f"is a {system} program", "hand in its source, or build it for Linux.")
    if suffix_of(path) in _OTHER_ARCHIVES:
        raise UnfitError("is a kind of archive that the arena doesn't open", "use .zip or .tar.gz.")
    suffixes = ", ".join(language.suffixes[0] for language in LANGUAGES.values())
    raise UnfitError(
        "is not a bot",
        f"submit source ({suffixes}), a notebook, a .jar, a Linux executable, "
        "or a folder, .zip or .tar.gz that holds one.",
    )


def _is_code(path: str, language: Language | None) -> bool:
    return language is not None and suffix_of(path) in language.suffixes + language.companions


def _subject(shown: str, path: str, files: dict[str, bytes]) -> str:
    return shown if len(files) == 1 else f"{shown} holds {text.one_line(path)}, which"


def _readable(files: dict[str, bytes]) -> dict[str, bytes]:
    """Give the files with their source in UTF-8, as far as it can be read."""
    readable = dict(files)
    for path in filter(language_of, files):
        with contextlib.suppress(UsageError):  # That is said later, if the file matters.
            readable[path] = text.decode(files[path], path).encode()
    return readable


def _normalised(content: bytes, subject: str) -> bytes:
    """Make source UTF-8 with plain newlines, so that how it was saved makes no new version."""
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
