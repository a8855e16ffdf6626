"""The sample bots that ship with the arena."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def sample_paths() -> list[Path]:
    """The Python samples: inside the package once installed, beside it in a checkout."""
    installed = _PACKAGE / "sample_bots"
    folder = installed if installed.is_dir() else _PACKAGE.parent / "sample_bots"
    return sorted(folder.glob("*.py"))
