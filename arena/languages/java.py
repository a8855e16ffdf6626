"""Java, which is built into a jar."""

import io
import os
import posixpath
import re
import shutil
import zipfile
from functools import cache
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from msgspec import Struct

from arena.languages.base import ONE_ARENA, Language, Runtime, is_test, suffix_of
from arena.languages.compiler import (
    Compiler,
    FailedError,
    Job,
    Toolchain,
    first_match,
    not_fetched,
)
from arena.sandbox.workspace import walk

# Before Python 3.11.5, `|(?!)` is needed to keep a last dot out of a name.
_TOKEN = re.compile(
    r'//.*|/\*(?s:.*?)(?:\*/|\Z)|"""(?s:.*?)(?:"""|\Z)'  # comments and text blocks
    r"""|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|[\w$]+(?:\.[\w$]+|(?!))*+|[{};(]"""
)
_KINDS = ("class", "interface", "enum", "record")
_JVM = (
    *("-Xmx1g", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:CompressedClassSpaceSize=128m"),
    *("-XX:TieredStopAtLevel=1", "-XX:ActiveProcessorCount=1", "-Dfile.encoding=UTF-8"),
)


@cache
def _java_files(binary: Path) -> tuple[str, ...]:
    """List the JDK's libraries and settings, which distributions spread about with links."""
    home = binary.parent.parent
    folders = [home / "lib", home / "conf"]
    linked = (path.resolve() for top in folders for path in top.rglob("*") if path.is_symlink())
    return tuple(map(str, [*folders, home / "release", *linked]))


class _Source(Struct):
    """What a file declares and mentions, as far as can be told without compiling it."""

    text: str
    package: str = ""
    types: set[str] = set()  # at its top level
    public: str | None = None
    main_class: str | None = None
    words: set[str] = set()


def _outline(text: str) -> _Source:
    source = _Source(text)
    within: list[str] = []  # for each open brace, its type's name or ""
    declared, before, is_public = "", "", False
    for token in map(re.Match.group, _TOKEN.finditer(source.text)):
        if token.startswith("/"):
            continue
        source.words.update(token.strip('"').split("."))
        if token == "{":
            within.append(declared)
        elif token == "}":
            del within[-1:]
        elif before == "package":
            source.package = token
        elif before in _KINDS and token.replace("$", "_").isidentifier() and not declared:
            declared = token
            if not within:
                source.types.add(token)
                source.public = token if is_public else source.public
        elif (before, token) == ("void", "main") and not source.main_class:
            source.main_class = "$".join(within)
        if token in ("{", "}", ";"):
            declared, is_public = "", False
        before, is_public = token, is_public or token == "public"
    return source


def _needed(job: Job) -> dict[str, _Source]:
    """Pick the main file and those whose types it leads to, which leaves other programs out."""
    folder = posixpath.dirname(job.main)
    others = [path for path in job.files if suffix_of(path) == ".java" and not is_test(path)]
    # Where two files declare one type, the one nearer to the main file is meant.
    others.sort(key=lambda path: (posixpath.relpath(f"/{path}", f"/{folder}").count("/"), path))
    left = {path: _outline(job.scan(path)) for path in dict.fromkeys((job.main, *others))}
    needed: dict[str, _Source] = {}
    words: set[str] = set()
    declared: set[tuple[str, str]] = set()
    path: str | None = job.main
    while path:
        source = needed[path] = left.pop(path)
        words |= source.words
        declared |= {(source.package, name) for name in source.types}
        wanted = (
            other
            for other, one in left.items()
            if any((one.package, name) not in declared for name in one.types & words)
        )
        path = next(wanted, None)
    return needed


def _find(binary: Path) -> Toolchain:
    # Another JDK's compiler could make classes that are too new for the runtime.
    java = shutil.which("java")
    beside = java and shutil.which("javac", path=Path(java).resolve().parent)
    javac = Path(beside or binary).resolve()
    return Toolchain(
        command=(str(javac), *(f"-J{flag}" for flag in _JVM)), files=_java_files(javac)
    )


def _build(job: Job) -> dict[str, bytes]:
    sources = _needed(job)
    for number, (path, source) in enumerate(sources.items()):
        # A public class has to be in a file of its name.
        name = source.public or re.sub(r"\W", "_", PurePosixPath(path).stem)
        copy = f"../sources/{number}/{name[:60]}.java"
        job.write(copy, source.text.encode())
        job.originals[copy] = path
    jars = sorted(path for path in job.files if suffix_of(path) == ".jar" and path != RUNTIME.entry)
    try:
        job.run(
            *("-d", "../out", "-encoding", "UTF-8", "-nowarn", "-Xmaxerrs", "20"),
            # Without these, javac would run processors and plug-ins that it finds in the jars.
            *("-proc:none", "-processorpath", "../scratch", "-sourcepath", "../scratch"),
            *("-classpath", os.pathsep.join(["../scratch", *(f"./{path}" for path in jars)])),
            *job.originals,
        )
    except FailedError as failure:
        absent = first_match(r"error: package (\S+) does not exist\n\s*import ", failure.output)
        if absent and not absent[1].startswith("java."):
            instead = "use only the standard library, or put its jar or its source in the entry"
            raise not_fetched("package", absent[1], instead, failure.output) from None
        raise
    main = sources[job.main]
    name = main.main_class or main.public or PurePosixPath(next(iter(job.originals))).stem
    # Resources stay among the entry's files: at its root, beside the packages, or where Maven's go.
    top = posixpath.dirname(job.main).removesuffix(main.package.replace(".", "/")).rstrip("/")
    folders = (".", f"./{top}", posixpath.join(".", posixpath.dirname(top), "resources"))
    class_path = [*(f"{folder.rstrip('/')}/" for folder in folders), *jars]
    return {RUNTIME.entry: _jar(job, f"{main.package}.{name}".lstrip("."), class_path)}


def _jar(job: Job, main_class: str, class_path: list[str]) -> bytes:
    """Pack the classes here, since the JDK's `jar` would put the time in."""
    out = job.locate("../out")
    made = (Path(entry.path) for entry in walk(out) if entry.name.endswith(".class"))
    classes = sorted(path.relative_to(out).as_posix() for path in made)
    if f"{main_class.replace('.', '/')}.class" not in classes:
        raise FailedError(f"has no class with a main method in {job.main}")
    lines = (f"Main-Class: {main_class}", f"Class-Path: {' '.join(map(quote, class_path))}")
    folded = ("\n ".join(re.findall(".{1,68}", line)) for line in lines)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as jar:
        manifest = "\n".join(("Manifest-Version: 1.0", *folded, ""))
        jar.writestr(zipfile.ZipInfo("META-INF/MANIFEST.MF"), manifest)
        for path in classes:
            jar.writestr(zipfile.ZipInfo(path), job.read(f"../out/{path}"))
    return buffer.getvalue()


RUNTIME = Runtime(
    name="Java",
    entry="bot.jar",
    binary="java",
    arguments=(
        *("-Xmx{heap}m", "-Xms12m", "-Xmn8m", "-XX:+UseSerialGC", "-XX:-UsePerfData"),
        *("-XX:CompressedClassSpaceSize=64m", "-XX:ReservedCodeCacheSize=32m"),
        # The optimising compiler would spend the bot's time in bursts.
        *("-XX:TieredStopAtLevel=1", "-XX:ActiveProcessorCount=1", "-Dfile.encoding=UTF-8"),
    ),
    run=("-jar",),
    probe=("-version",),
    env=(("LC_ALL", "C.UTF-8"), ONE_ARENA),
    readable=_java_files,
    out_of_memory=("OutOfMemoryError",),
    uncaught=(
        r'^Exception in thread "main" (?P<cause>.*)\n(?:\tat java\..*\n)*'
        r"\tat [^(\n]*\((?P<file>\w+\.\w+):(?P<line>\d+)"
    ),
)
LANGUAGE = Language(
    key="java",
    name="Java",
    suffixes=(".java",),
    starter="Starter.java",
    main=re.compile(rb"\bvoid\s{1,99}main\s{0,99}\("),
    runtime=RUNTIME,
    compiler=Compiler(
        binary="javac",
        find=_find,
        build=_build,
        trivial="class Bot { public static void main(String[] arguments) {} }",
        probe=("-version",),
        error=r"^(?P<file>[^:\n]+):(?P<line>\d+): error: (?P<cause>.*)",
    ),
)
