"""Turns a Python bot's source into its module, as the host and the debugger both do."""

import linecache
import random
import sys
from types import ModuleType


def load(source: str, filename: str, path: str, home: str) -> ModuleType:
    """Run the source as the module `bot`. Tracebacks say `filename`, the author's name for it."""
    lines = [f"{line}\n" for line in source.split("\n")]
    linecache.cache[filename] = (len(source), None, lines, filename)
    module = sys.modules["bot"] = ModuleType("bot")
    module.__file__ = path
    sys.path.insert(0, home)
    sys.argv = [filename]
    seed(0)
    exec(compile(source, filename, "exec", dont_inherit=True), vars(module))
    return module


def seed(value: int) -> None:
    random.seed(value)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(value)
    if generator := getattr(sys.modules.get("torch"), "default_generator", None):
        generator.manual_seed(value)
