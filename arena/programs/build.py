"""Builds an entry's source, and settles whose fault it is when that fails."""

import contextlib
import errno
import os
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from arena import text
from arena.errors import ArenaError, MachineError
from arena.languages.base import Language
from arena.languages.compiler import (
    BrokenError,
    Compiler,
    FailedError,
    Job,
    Toolchain,
    first_match,
    on_path,
    open_job,
)
from arena.languages.registry import LANGUAGES
from arena.programs.runtimes import installed_files
from arena.sandbox.choose import require_sandbox
from arena.sandbox.log import Log
from arena.sandbox.process import MB
from arena.sandbox.tree import BuildLimits
from arena.sandbox.workspace import too_much_written

LIMITS = BuildLimits()
_PLACE = r"^(?P<file>[^:\n]+):(?P<line>\d+):"
_TOO_LARGE = r"(?i)file too large|file size limit"
_NO_MEMORY = r"out of memory|memory exhausted|memory allocation of|OutOfMemoryError"


class BuildError(Exception):
    """An entry is at fault. `what` completes a sentence that starts with its name."""

    def __init__(self, what: str, output: str = "") -> None:
        super().__init__(what, output)
        self.what = what
        self.output = output  # the compiler's, cut short and with none of this machine's paths


def build(
    language: Language, files: Mapping[str, bytes], main: str, *, sandboxed: bool, max_bytes: int
) -> dict[str, bytes]:
    """Build the program that starts in `main`, and give the files that were made.

    Raises `BuildError` if the entry is at fault, `MachineError` if the machine is, and any other
    `ArenaError` if the toolchain is missing or doesn't work.
    """
    with _toolchain(language) as toolchain:
        try:
            built = _build(language, toolchain, files, main, sandboxed, max_bytes)
        except BuildError:
            _require_sound(language, toolchain, sandboxed)
            raise
    if sum(map(len, built.values())) > max_bytes:
        raise BuildError(f"is over the limit of {max_bytes / MB:.3g} MB once built")
    return built


def obstacle(language: Language, sandboxed: bool) -> ArenaError | None:
    """Say why this host can't take a language, if it can't. Only the first call takes long."""
    try:
        return _lasting_obstacle(language.key, sandboxed, os.environ.get("PATH"))
    except MachineError as error:
        return error


@cache
def _lasting_obstacle(key: str, sandboxed: bool, path: str | None) -> ArenaError | None:
    language = LANGUAGES[key]
    try:
        if sandboxed:
            require_sandbox()
        if language.compiler:
            with _toolchain(language) as toolchain:
                _probe(language, toolchain, sandboxed)
        installed_files(language.runtime)
    except MachineError:
        raise
    except ArenaError as error:
        return error
    return None


def _compiler(language: Language) -> Compiler:
    assert language.compiler
    return language.compiler


@contextlib.contextmanager
def _toolchain(language: Language) -> Iterator[Toolchain]:
    """Find a toolchain, and put into words whatever goes wrong with it or with the machine."""
    name = f"The {language.name} compiler"
    binary = on_path(_compiler(language).binary, name)
    try:
        yield _compiler(language).find(binary)
    except BrokenError as error:
        said = text.one_line(" ".join(str(error).split()), 400)
        raise ArenaError(f"{name} does not work here", f'{binary} fails with "{said}".') from None
    except OSError as error:
        raise MachineError("This machine failed during a build", f"{error}.") from error


def _probe(language: Language, toolchain: Toolchain, sandboxed: bool) -> None:
    if not _compiler(language).probe:
        _require_sound(language, toolchain, sandboxed)
        return
    with open_job(toolchain, {}, "", sandboxed, BuildLimits()) as job, job.trusted():
        job.run(*_compiler(language).probe)


def _require_sound(language: Language, toolchain: Toolchain, sandboxed: bool) -> None:
    """Raise `BrokenError` unless the toolchain builds a trivial program."""
    main = f"bot{language.suffixes[0]}"
    files = {main: _compiler(language).trivial.encode()}
    with open_job(toolchain, files, main, sandboxed, BuildLimits()) as job, job.trusted():
        _compiler(language).build(job)


def _build(
    language: Language,
    toolchain: Toolchain,
    files: Mapping[str, bytes],
    main: str,
    sandboxed: bool,
    max_bytes: int,
) -> dict[str, bytes]:
    # A program may hold its data, which is then on the disk several times over.
    limits = replace(LIMITS, written_mb=max(LIMITS.written_mb, 4 * max_bytes // MB))
    try:
        with open_job(toolchain, files, main, sandboxed, limits) as job:
            try:
                return _compiler(language).build(job)
            except FailedError as failure:
                raise _explain(failure, job, _compiler(language)) from None
    except FailedError as failure:  # Its files could not be laid out.
        raise BuildError(text.one_line(failure.what or "")) from None
    except OSError as error:
        if error.errno not in (errno.E2BIG, errno.ENAMETOOLONG, errno.EISDIR, errno.ENOTDIR):
            raise
        raise BuildError(f"has names that a build can't take: {error.strerror}") from None


def _explain(failure: FailedError, job: Job, compiler: Compiler) -> BuildError:
    output = _without_paths(failure.output, job)
    found = first_match(compiler.error, output)
    limits = job.workspace.limits
    if not failure.what:
        job.rule_out_machine(output, has_line=bool(found))
    if failure.what:
        what = failure.what
    elif first_match(_TOO_LARGE, output):
        what = too_much_written(limits)
    elif found:
        # An error inside a template of the standard library is of use by the line that led to it.
        places = (found, *re.finditer(_PLACE, output, re.MULTILINE))
        place = next((place for place in places if place["file"] in job.files), found)
        what = f"does not compile: line {place['line']} of {place['file']}: {found['cause']}"
    elif first_match(_NO_MEMORY, output):
        what = f"needed more than {limits.memory_mb:,} MB of memory to build"
    else:
        telling = first_match(r"^.*(?:undefined|[Ee]rror).*", output)
        line = telling or first_match(r"^[^#\s].*", output)
        what = f"does not compile: {line[0] if line else 'the compiler failed without a word'}"
    log = Log()
    log.write(text.lines(output).encode())
    return BuildError(text.one_line(what, 300), log.text())


def _without_paths(output: str, job: Job) -> str:
    """Name the entry's files as its author does, and this machine's by their last part only."""
    for copy, original in job.originals.items():
        output = output.replace(copy, original).replace(copy.replace("/", os.sep), original)
    folder = job.workspace.folder
    for prefix in (f"{job.root}{os.sep}", f"{folder}{os.sep}", "../entry/"):
        output = output.replace(prefix, "")
    output = output.replace(str(job.root), ".").replace(str(folder), "..")
    known = {*job.toolchain.files, *job.toolchain.path, job.toolchain.command[0], str(folder)}
    # Whole folders come first, since their names may have spaces. Any other begins as they do.
    above = {str(parent) for path in known for parent in Path(path).parents if parent.name}
    above.update(filter(os.path.isdir, known))
    starts = "|".join(map(re.escape, sorted(above, key=len, reverse=True)))
    paths = rf"(?:(?<![\w.])|(?<=-[A-Z]))(?:{starts})(?![\w.-])(?:[/\\]+([\w.+@-]+))*"
    output = re.sub(paths, lambda path: path[1] or "…", output)
    return re.sub(r"(?<![\w./])(?:\./)+(?=\S)", "", output)
