"""Writes a new bot, from a starter."""

import sys
from pathlib import Path

from arena.errors import UsageError
from arena.languages.registry import LANGUAGES, language_of
from arena.programs.samples import samples_folder
from arena.programs.submission import checked_name


def starter_path(language: str) -> Path:
    return Path(samples_folder(), "starters", LANGUAGES[language].starter)


def write_new(name: str, language: str | None) -> Path:
    """Write a starter, and return its path. The name's extension may choose the language."""
    implied = language_of(checked_name(name))
    if language and implied and language != implied.key:
        wanted = LANGUAGES[language].name
        raise UsageError(f"{name} is no name for a {wanted} file", "leave out its extension.")
    starter = starter_path(implied.key if implied else language or "python")
    path = Path(name if implied else name + starter.suffix)
    if implied and implied.key in ("javascript", "typescript") and path.suffix != starter.suffix:
        # The other extensions each demand one of the two kinds of module.
        raise UsageError(f"The starter is a {starter.suffix} file", "leave out the extension.")
    if path.suffix == ".py" and path.stem in sys.stdlib_module_names:
        raise UsageError(f"{path} would hide Python's own {path.stem}", "pick another name.")
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(starter.read_text(encoding="utf-8"))
    except FileExistsError:
        raise UsageError(
            f"{path} already exists, and was left alone", "pick another name."
        ) from None
    return path
