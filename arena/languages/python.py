"""Python, which runs in the arena's own interpreter."""

import os
import re
import sys
from collections.abc import Mapping

from arena.languages.base import Language, Runtime

RUNTIME = Runtime(name="Python", entry="bot.py", reserve_mb=256)
LANGUAGE = Language(
    key="python",
    name="Python",
    suffixes=(".py",),
    starter="starter.py",
    main=re.compile(rb"^(?:(?:async )?def +play *\(|play\b[^=\n]{0,99}=)", re.MULTILINE),
    telling=re.compile(rb"^(?:(?:async )?def +play *\([^,()]{1,99}\)|play\b)", re.MULTILINE),
    forwards=re.compile(rb"^from \S+ import (?:\([^()]{0,999}|.{0,999})\bplay\b", re.MULTILINE),
    runtime=RUNTIME,
)


def is_package(name: str, files: Mapping[str, bytes]) -> bool:
    """Say whether these files import each other through the name of their folder."""
    own = {path.partition("/")[0].removesuffix(".py") for path in files}
    if "__init__" not in own or name in {*own, *sys.stdlib_module_names, "arena", "numpy"}:
        return False
    by_name = re.compile(rb"^(?:from|import) +%b\b" % re.escape(os.fsencode(name)), re.MULTILINE)
    # A bot.py that doesn't do so may play as it is, whatever the scripts beside it import.
    paths = [RUNTIME.entry] if RUNTIME.entry in files else files
    return any(by_name.search(files[path]) for path in paths if path.endswith(".py"))
