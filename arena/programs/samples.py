"""The sample bots that ship with the arena."""

import os
from pathlib import Path
from string import digits

from arena.programs.program import Program
from arena.programs.submission import read_submission

_PACKAGE = Path(__file__).parent.parent


def sample_paths() -> list[Path]:
    """List the Python samples: files, and folders with a bot.py."""
    folders = (entry.parent for entry in samples_folder().glob("*/bot.py"))
    return sorted([*samples_folder().glob("*.py"), *folders])


def samples_by_name() -> dict[str, Path]:
    """Give each sample that can be asked for: today's, and those that later ones replaced."""
    retired = sorted(entry.parent for entry in samples_folder().glob("retired/*/bot.py"))
    return {path.stem: path for path in (*sample_paths(), *retired)}


def path_or_sample(word: str | Path) -> Path:
    """Give the sample of this name, unless there is none or a path has the name."""
    return Path(word) if os.path.lexists(word) else samples_by_name().get(str(word), Path(word))


def shipped_as(path: Path) -> set[str]:
    """Give a sample's names. A retired one is numbered, and once had the name without a number."""
    return {path.stem, path.stem.rstrip(digits)}


def is_sample(name: str, program: Program) -> bool:
    """Say whether this is a sample as it ships or once shipped, under its own name."""
    same_name = (path for path in samples_by_name().values() if name in shipped_as(path))
    return any(read_submission(path, name).program.digest == program.digest for path in same_name)


def samples_folder() -> Path:
    """Find the samples: inside the package once installed, and beside it in a checkout."""
    installed = _PACKAGE / "sample_bots"
    return installed if installed.is_dir() else _PACKAGE.parent / "sample_bots"
