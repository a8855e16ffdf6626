"""Writes a new bot, from a starter."""

import shlex
import sys
from pathlib import Path

from msgspec import Struct

from arena.errors import UsageError
from arena.programs.samples import samples_folder
from arena.programs.submission import checked_name


class Language(Struct, frozen=True):
    starter: str
    # In these, {source} is the new file and {stem} its path without the extension.
    build: str = ""
    bot: str = "{source}"


LANGUAGES = {
    "python": Language("starter.py"),
    "javascript": Language("starter.js"),
    "c": Language("starter.c", "cc -O2 -o {stem} {source}", "{stem}"),
    "java": Language(
        "Starter.java",
        "javac -d classes {source} && jar cfe {stem}.jar Starter -C classes .",
        "{stem}.jar",
    ),
}


def starter_path(language: str) -> Path:
    return samples_folder() / "starters" / LANGUAGES[language].starter


def write_new(name: str, language: str | None) -> tuple[Path, str, str]:
    """Write a starter. The name's extension may choose the language.

    Returns the file and, for a shell, any command that builds it and the bot that results.
    """
    by_suffix = {Path(each.starter).suffix: key for key, each in LANGUAGES.items()}
    implied = by_suffix.get(Path(checked_name(name)).suffix.lower())
    if language and implied and language != implied:
        raise UsageError(f"{name} is no name for a {language} file", "leave out its extension.")
    chosen = LANGUAGES[language or implied or "python"]
    starter = starter_path(language or implied or "python")
    path = Path(name if implied else name + starter.suffix)
    if path.suffix == ".py" and path.stem in sys.stdlib_module_names:
        raise UsageError(f"{path} would hide Python's own {path.stem}", "pick another name.")
    names = {"source": shlex.quote(str(path)), "stem": shlex.quote(str(path.with_suffix("")))}
    build = chosen.build.format(**names)
    as_shipped = chosen.build.format(source=chosen.starter, stem="starter")
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(starter.read_text(encoding="utf-8").replace(as_shipped, build))
    except FileExistsError:
        raise UsageError(
            f"{path} already exists, and was left alone", "pick another name."
        ) from None
    return path, build, chosen.bot.format(**names)
