"""Chooses the modules that are imported ahead of a Python bot, so that its start doesn't pay.

A bot's files only choose among the modules that are named here, and the outermost modules of the
packages that the organiser has listed.
"""

import re
import sys
from collections.abc import Collection, Mapping
from pathlib import Path

from arena.programs.imports import HEAD_BYTES, imports_of, own_modules
from arena.sandbox.packages import Package, normalised, top_modules, with_dependencies

# These packages import their parts on demand. Taking the usual ones together keeps templates few.
_PARTS = {
    "scipy": ("special", "stats", "optimize"),
    "sklearn": (
        "ensemble",
        "linear_model",
        "naive_bayes",
        "neighbors",
        "neural_network",
        "pipeline",
    ),
}
# PyTorch imports this when the first optimiser is made, and that takes longer than a move may.
_FOR_TORCH_OPTIMISERS = "torch._dynamo"
_NUMPY = "numpy.random"  # The host seeds it only if it is loaded.
# A bot can't read the arena's files, so for these it is this or nothing. Authors test with the lab
# in the bot's own file.
_LAB, _USES_LAB = "arena.lab", re.compile(rb"\barena(?:\.| import [\w, (\n]{0,99})lab\b")
_ENCODING = "arena.bot.encoding"
# What a source takes from the kit: after a dot, in brackets, or to the end of a continued line.
_FROM_KIT = re.compile(rb"\barena\.bot(\.\w+|\s+import\s*(?:\([^)]*|(?:\\\r?\n|.){0,999}))")


def preloads(
    home: Path, main: str, listed: Collection[str], packages: Mapping[str, Package]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Give what to import of NumPy and the arena, and what of the packages, for a bot."""
    paths = [path for path in home.rglob("*" if packages else "*.py") if path.is_file()]
    files = {path.relative_to(home).as_posix(): _read(path) for path in paths}
    own = own_modules(files, main)
    sources = [files[path] for path in files if path.endswith(".py")]
    uses_encoding = any(b"encoding" in it[1] for one in sources for it in _FROM_KIT.finditer(one))
    uses_numpy = uses_encoding or any(b"numpy" in source for source in sources)
    chosen: set[str] = set()
    if packages:
        found = imports_of(files, main)
        for package in packages.values():
            used = found.modules.intersection(package.public_modules)
            if not used or package.name == "numpy":
                continue
            needed = with_dependencies(package.name, packages)
            uses_numpy |= any(each.name == "numpy" for each in needed)
            # Under `python bot.py`, even a package's own imports would find the bot's module.
            theirs = sys.stdlib_module_names | top_modules(needed)
            if own.isdisjoint(theirs):
                chosen |= used if package.name in listed else used & _PARTS.keys()
        if "sklearn" in chosen:  # It imports these anyway, so one template serves.
            chosen.discard("scipy")
        if "torch" in chosen and "optim" in found.names:
            chosen.add(_FOR_TORCH_OPTIMISERS)
    uses_lab = any(map(_USES_LAB.search, sources))
    usual = (_NUMPY,) * (uses_numpy and "numpy" not in own)
    usual += (_LAB,) * uses_lab + (_ENCODING,) * uses_encoding
    return usual, _with_parts(chosen)


def main_modules(package: Package) -> tuple[str, ...]:
    """Name the modules which show, by being imported, that a package works."""
    public = package.public_modules
    namesakes = [name for name in public if normalised(name) in package.name]
    return _with_parts(namesakes or public[:1])


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(-1 if path.suffix == ".py" else HEAD_BYTES)


def _with_parts(modules: Collection[str]) -> tuple[str, ...]:
    parts = (f"{module}.{part}" for module in modules for part in _PARTS.get(module, ()))
    return tuple(sorted({*modules, *parts}))
