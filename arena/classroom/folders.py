"""Folders that are written for the organiser, with one inside for each bot or owner."""

import re
from pathlib import Path

from arena.errors import UsageError

_MAX_BYTES = 120  # of a name, which leaves room for what goes inside


def require_empty(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty, and was left alone", "name a new folder.")


def new_folder(parent: Path, name: str) -> Path:
    """Make a folder whose name is as near to this as any system allows, and is not in use."""
    plain = re.sub(r"[^\w ,.()-]", "_", name).encode()[:_MAX_BYTES].decode(errors="ignore")
    plain = plain.strip(". ") or "bot"
    path, number = parent / plain, 1
    while path.exists():
        number += 1
        path = parent / f"{plain}-{number}"
    path.mkdir(parents=True)
    return path
