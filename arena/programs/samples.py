"""The sample bots that ship with the arena."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def sample_paths() -> list[Path]:
    """The Python ones: files, and folders with a bot.py."""
    folders = (entry.parent for entry in samples_folder().glob("*/bot.py"))
    return sorted([*samples_folder().glob("*.py"), *folders])


def samples_folder() -> Path:
    """Inside the package once installed, and beside it in a checkout."""
    installed = _PACKAGE / "sample_bots"
    return installed if installed.is_dir() else _PACKAGE.parent / "sample_bots"
