"""Python, which runs in the arena's own interpreter."""

import re

from arena.languages.base import Language, Runtime

RUNTIME = Runtime(name="Python", entry="bot.py", reserve_mb=256)
LANGUAGE = Language(
    key="python",
    name="Python",
    suffixes=(".py",),
    starter="starter.py",
    main=re.compile(rb"^(?:(?:async )?def +play *\(|play\b[^=\n]{0,99}=)", re.MULTILINE),
    forwards=re.compile(rb"^from \S+ import (?:\([^()]{0,999}|.{0,999})\bplay\b", re.MULTILINE),
    runtime=RUNTIME,
)
