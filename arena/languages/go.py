"""Go, which is built into an executable.

Since 1.20, Go compiles its standard library into a cache, which takes far longer than a bot does.
So the arena fills a cache once, from a program of its own, and gives each build a copy.
"""

import contextlib
import hashlib
import os
import posixpath
import re
import tempfile
import threading
import zipfile
from functools import cache
from pathlib import Path

from arena.languages import executable
from arena.languages.base import Language
from arena.languages.compiler import (
    BrokenError,
    Compiler,
    FailedError,
    Job,
    Toolchain,
    ask,
    first_match,
    not_fetched,
    open_job,
)
from arena.sandbox.tree import BuildLimits
from arena.sandbox.workspace import walk

_MAIN = re.compile(rb"^func main\(", re.MULTILINE)
_ENV = {
    **dict.fromkeys(("GOENV", "GOPROXY", "GOSUMDB", "GOWORK"), "off"),
    "GOTOOLCHAIN": "local",
    "CGO_ENABLED": "0",
    "GOMAXPROCS": "2",
    "GODEBUG": "asyncpreemptoff=1",  # which takes signals
}
_USUAL_PACKAGES = """
    bufio container/heap container/list context encoding/binary encoding/json flag fmt log
    math/big math/rand os regexp sort strings time
"""
_UNKNOWN_MODULE = (
    r"(?:provides|providing) package (\S+?)[;: ]"
    r"|^go: (?:downloading (\S+)|(\S+)@.*(?:GOPROXY=off|go\.sum|requires$))"
)
_filling = threading.Lock()


def _find(binary: Path) -> Toolchain:
    said = ask(binary, "env", "GOROOT", "GOTOOLDIR", "GOVERSION", env={"GOTOOLCHAIN": "local"})
    root, tools, release = (*said.splitlines(), "", "")[:3]
    version = re.search(r"go(1\.(\d+))", release)
    if not version or int(version[2]) < 18:
        raise BrokenError("it is older than Go 1.18")
    # Distributions spread these about with links.
    parts = (Path(root, name).resolve() for name in ("", "src", "lib", "pkg/include", "go.env"))
    return Toolchain(
        command=(str(Path(root, "bin", binary.name)),),
        files=(*map(str, parts), tools),
        env=(("GOROOT", root), *_ENV.items()),
        version=version[1],
    )


def _build(job: Job) -> dict[str, bytes]:
    folder = posixpath.dirname(job.main)
    _settle_package(job, folder)
    _settle_module(job, folder)
    with _filling, _standard_library(job) as kept:
        for name in kept.namelist():
            job.write(f"../cache/{name}", kept.read(name))
    try:
        _compile(job, folder)
    except FailedError as failure:
        if unknown := first_match(_UNKNOWN_MODULE, failure.output):
            instead = "use only the standard library, or hand in what `go mod vendor` makes"
            name = next(filter(None, unknown.groups()))
            raise not_fetched("module", name, instead, failure.output) from None
        raise
    return {executable.RUNTIME.entry: job.read(executable.BUILT)}


def _compile(job: Job, folder: str) -> None:
    folders = {"GOCACHE": "cache", "GOPATH": "go", "GOTMPDIR": "scratch", "TMPDIR": "scratch"}
    try:
        job.run(
            *("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid="),
            *("-o", str(job.locate(executable.BUILT)), "."),
            cwd=folder,
            env={name: str(job.locate(f"../{path}")) for name, path in folders.items()},
        )
    except FailedError as failure:
        # Go names files from the folder in which it runs, and authors from the entry's root.
        failure.output = re.sub(
            r"(?m)^[^:\n]+\.go(?=:\d)",
            lambda found: posixpath.normpath(posixpath.join(folder, found[0])),
            failure.output,
        )
        raise


def _settle_package(job: Job, folder: str) -> None:
    """Leave one program in the main file's folder, under a name that Go won't pass over."""
    source = job.files[job.main]
    if re.search(rb'(?m)^(?:import)?[ \t]{0,99}"C"\r?$', source):
        raise FailedError("uses cgo, which a build doesn't run; write it in Go alone")
    for path, content in job.files.items():
        if posixpath.dirname(path) == folder and path.endswith(".go") and _MAIN.search(content):
            job.locate(path).unlink()
    name = job.main
    if not re.fullmatch(r"[A-Za-z0-9][\w .-]*(?<!_test)\.go", posixpath.basename(name)):
        name = posixpath.join(folder, "arena-main.go")
        job.originals[name] = job.main
    job.write(name, re.sub(rb"(?m)^//(?:go:| \+)build ignore\b", b"//", source))


def _settle_module(job: Job, folder: str) -> None:
    """Write a go.mod if there is none, and keep one from asking for a newer Go than this."""
    version = job.toolchain.version

    def lowered(line: re.Match[bytes]) -> bytes:
        return line[0] if int(line[1]) < int(version[2:]) else f"go {version}".encode()

    for path, content in job.files.items():
        if posixpath.basename(path) == "go.mod":
            content = re.sub(rb"(?m)^toolchain .*", b"", content)
            job.write(path, re.sub(rb"(?m)^go 1\.(\d{1,4})\S*", lowered, content))
    if not job.nearest("go.mod", job.main):
        top, name = _guess_module(job, folder)
        job.write(posixpath.join(top, "go.mod"), f"module {name}\ngo {version}\n".encode())


def _guess_module(job: Job, folder: str) -> tuple[str, str]:
    """Find a module's folder and name from how its main file imports its other packages."""
    packages = {posixpath.dirname(path) for path in job.files if path.endswith(".go")} - {folder}
    imports = re.findall(rb'"([\w.-]{1,99}(?:/[\w.-]{1,99}){1,20})"', job.files[job.main])
    standard = Path(dict(job.toolchain.env)["GOROOT"], "src")
    for path in map(bytes.decode, imports[:100]):
        parts = path.split("/")
        if not parts[0].startswith(".") and not (standard / path).exists():
            for cut in range(1, len(parts)):
                for top in (folder, ""):
                    if posixpath.join(top, *parts[cut:]) in packages:
                        return top, "/".join(parts[:cut])
    return folder, "bot"


def _standard_library(job: Job) -> zipfile.ZipFile:
    """Open the cache of this toolchain's usual packages, which no entry has had a hand in."""
    go = Path(job.toolchain.command[0])
    identity = f"{go} {go.stat().st_size} {go.stat().st_mtime} {_USUAL_PACKAGES}"
    path = _cache_folder() / f"go-{hashlib.sha256(os.fsencode(identity)).hexdigest()[:16]}.zip"
    with contextlib.suppress(FileNotFoundError, zipfile.BadZipFile):
        if (kept := zipfile.ZipFile(path)).testzip() is None:
            return kept
        kept.close()
    imports = "".join(f'import _ "{name}"\n' for name in _USUAL_PACKAGES.split())
    files = {"main.go": f"package main\n{imports}func main() {{}}".encode()}
    limits = BuildLimits(seconds=600)
    with open_job(job.toolchain, files, "main.go", job.sandboxed, limits) as own, own.trusted():
        _settle_module(own, "")
        _compile(own, "")
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            with zipfile.ZipFile(Path(scratch, "new"), "w") as new:
                for entry in walk(own.locate("../cache")):
                    if entry.name.endswith(("-a", "-d")):
                        new.write(entry.path, "/".join(Path(entry.path).parts[-2:]))
            Path(scratch, "new").replace(path)
    return zipfile.ZipFile(path)


def _cache_folder() -> Path:
    with contextlib.suppress(OSError, RuntimeError):
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "perudo-arena")
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    return Path(_folder_for_this_run().name)


@cache
def _folder_for_this_run() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="arena-")


LANGUAGE = Language(
    key="go",
    name="Go",
    suffixes=(".go",),
    starter="starter.go",
    main=_MAIN,
    runtime=executable.RUNTIME,
    compiler=Compiler(
        binary="go",
        find=_find,
        build=_build,
        trivial="package main\nfunc main() {}",
        probe=("version",),
        error=r"^(?P<file>[^:\n]+):(?P<line>\d+)(?::\d+)?: (?P<cause>.*)",
    ),
)
