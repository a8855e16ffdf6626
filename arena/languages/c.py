"""C, which is built into an executable. GCC and Clang build C++ in the same way."""

import os
import posixpath
import re
import shutil
import sys
from pathlib import Path, PurePosixPath

from arena.languages import executable
from arena.languages.base import Language, is_test, suffix_of
from arena.languages.compiler import Compiler, Job, Toolchain, ask, on_path, own_libraries

CPP_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++")
_HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".hxx", ".h++", ".inc", ".inl", ".tpp")
_MAIN = re.compile(rb"\bmain\s{0,99}\([^()]{0,200}\)\s{0,99}(?:try\s{0,99})?(?:\{|->)")
_INCLUDE = re.compile(rb'^[ \t]{0,99}#[ \t]{0,99}include[ \t]{0,99}"([^"\n]{1,999})"', re.MULTILINE)


def find(driver: Path, kind: str = "c") -> Toolchain:
    """Ask a compiler's driver for its programs, headers and libraries."""
    if not sys.platform.startswith("linux"):  # Nothing is confined there.
        link = ("-static",) if sys.platform == "win32" else ()
        return Toolchain(command=(str(driver),), files=(), path=(*os.get_exec_path(),), link=link)

    def program(name: str) -> str | None:
        return shutil.which(ask(driver, f"-print-prog-name={name}"))

    def library(name: str) -> Path | None:
        found = Path(ask(driver, f"-print-file-name={name}"))
        return found.resolve() if found.is_absolute() else None

    searched = ask(driver, "-x", kind, "-fsyntax-only", "-v", os.devnull)
    headers = re.findall(r"^ (/.*)", searched.partition("search starts here")[2], re.MULTILINE)
    # Clang reads its settings, and lists the versions of GCC to borrow a library from.
    clang = re.findall(r"^Configuration file: (.*)", searched, re.MULTILINE)
    clang += re.findall(r"^Selected GCC installation: (.*)/", searched, re.MULTILINE)
    tools = [Path(found) for found in map(program, ("as", "ld")) if found]
    parts = [Path(found).parent for found in [program("cc1")] if found]
    names = ("libc.a", "libc.so.6", "crt1.o", "libgcc.a", "libstdc++.a")
    libraries = {name: library(name) for name in names}
    parts += [path.parent for path in libraries.values() if path]
    link: tuple[str, ...] = ("-static-libgcc",)
    if kind == "c" or libraries["libstdc++.a"]:
        is_sound = _links_statically(libraries["libc.a"])
        link += ("-static" if is_sound else "-static-libstdc++",)
    return Toolchain(
        command=(str(driver),),
        files=(*map(str, (driver, *tools, *parts)), *headers, *clang, *own_libraries(driver)),
        path=tuple(str(path.parent) for path in (*tools, driver)),
        link=link,
    )


def _links_statically(libc: Path | None) -> bool:
    """Say whether programs will run if this C library is linked into them.

    They crash with conda's, and their threads do before glibc 2.34, which emptied libpthread.a.
    """
    if not libc or "sysroot" in libc.parts:
        return False
    threads = libc.with_name("libpthread.a")
    return not threads.exists() or threads.stat().st_size < 1000


def build(job: Job) -> dict[str, bytes]:
    """Compile the main file and every other that could be part of the same program."""
    flags = _flags(job)
    sources = [job.main, *(path for path in _others(job) if not _has_main(job, path, flags))]
    if suffix_of(job.main) == ".c" and any(suffix_of(path) != ".c" for path in sources):
        job.toolchain = find(on_path("c++", "The C++ compiler"), "c++")
    objects = [f"../out/{number}.o" for number in range(len(sources))]
    for source, made in zip(sources, objects, strict=True):
        job.run(*flags, "-c", *_input(source), "-o", made)
    job.run(*objects, "-o", executable.BUILT, "-s", "-pthread", "-lm", *job.toolchain.link)
    return {executable.RUNTIME.entry: job.read(executable.BUILT)}


def _flags(job: Job) -> list[str]:
    # Warnings would crowd out the errors. With -g1, the linker's errors have lines too.
    flags = ["-O2", "-pthread", "-w", "-fmax-errors=20", "-g1", f"-ffile-prefix-map={job.root}=."]
    headers = (PurePosixPath(path) for path in job.files if suffix_of(path) in _HEADER_SUFFIXES)
    folders = {folder for header in headers for folder in header.parents}
    for folder in sorted(folders, key=lambda folder: (is_test(f"{folder}/"), folder.parts)):
        # An entry's own "time.h" must not stand in for <time.h>.
        angled = "-I" if folder.name == "include" else "-idirafter"
        flags += ["-iquote", f"./{folder}", angled, f"./{folder}"]
    return flags


def _input(path: str) -> tuple[str, ...]:
    kind = ("c", "-std=gnu17") if suffix_of(path) == ".c" else ("c++", "-std=gnu++20")
    return ("-x", *kind, f"./{path}")  # With "./", no name can be taken for a flag.


def _others(job: Job) -> list[str]:
    """List the other sources, less tests, CMake's, and those that the program `#include`s."""
    sources = {path for path in job.files if suffix_of(path) in (".c", *CPP_SUFFIXES)}
    others = {path for path in sources if not is_test(path) and "CMakeFiles/" not in path}
    # What another program includes, as a test of one file's functions does, is still needed.
    pending = {job.main, *(path for path in others if not _MAIN.search(job.files[path]))}
    included: set[str] = set()
    while pending:
        path = pending.pop()
        for name in _INCLUDE.findall(job.files[path]):
            beside = posixpath.join(posixpath.dirname(path), name.decode(errors="replace"))
            if (found := posixpath.normpath(beside)) in job.files and found not in included:
                included.add(found)
                pending.add(found)
    return sorted(others - included - {job.main})


def _has_main(job: Job, path: str, flags: list[str]) -> bool:
    """Say whether a file is another program. A `main` in a comment or under `#if` may not count."""
    if not _MAIN.search(job.files[path]):
        return False
    failed = job.attempt(*flags, "-E", "-P", *_input(path), "-o", "../out/expanded").status
    return bool(failed or _MAIN.search(job.read("../out/expanded")))


COMPILER = Compiler(
    binary="cc",
    find=find,
    build=build,
    trivial='#include <stdio.h>\nint main(void) { puts(""); }',
    error=(
        r"^(?:\S*ld: )?(?P<file>[^:\n]+):(?P<line>\d+):(?:\d+:|\([^)\n]*\):)? "
        r"(?:(?:fatal )?[Ee]rror: |(?=undefined reference|multiple definition))(?P<cause>.*)"
    ),
)
LANGUAGE = Language(
    key="c",
    name="C",
    suffixes=(".c",),
    starter="starter.c",
    main=_MAIN,
    companions=(".c", *CPP_SUFFIXES, *_HEADER_SUFFIXES),
    runtime=executable.RUNTIME,
    compiler=COMPILER,
)
