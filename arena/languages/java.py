"""Java, which is built into a jar."""

import re
from functools import cache
from pathlib import Path

from arena.languages.base import ONE_ARENA, Language, Runtime
from arena.languages.compiler import Compiler


@cache
def _java_files(binary: Path) -> tuple[str, ...]:
    """List the JDK's libraries and settings, which distributions spread about with links."""
    home = binary.parent.parent
    folders = [home / "lib", home / "conf"]
    linked = (path.resolve() for top in folders for path in top.rglob("*") if path.is_symlink())
    return tuple(map(str, [*folders, home / "release", *linked]))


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
    compiler=Compiler(binary="javac"),
)
