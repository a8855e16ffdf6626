"""Which bots a tournament's settings call for."""

import glob
import os
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from arena.entries import name_paths
from arena.errors import Remedy, UsageError
from arena.programs.files import is_hidden
from arena.settings.model import Settings
from arena.store.bots import Bot, Version, numbered, pick
from arena.store.database import Transaction


class Field(Struct, frozen=True):
    entrants: list[str]  # sorted, since the order of submitting must not matter
    against: list[str]
    # Those bots are either of these.
    stored: dict[str, Version]
    to_submit: dict[str, Path]


def numbered_versions(tx: Transaction, settings: Settings) -> dict[str, Version]:
    """Find each version that the settings ask for as NAME@VERSION."""
    words = (*(settings.bots or settings.listed or ()), *(settings.against or ()))
    return {_normal(word): found for word in words if (found := numbered(tx, word))}


def choose_field(
    settings: Settings,
    known: dict[str, Bot],
    versions: Mapping[str, Version],
    is_final: bool,
    warn: Callable[[str], None],
) -> Field:
    """Find the bots that are listed, or else all the current ones.

    A contest's final takes a disqualified bot only by name.
    """
    against = [_normal(name) for name in settings.against or ()]
    if settings.bots is None and settings.listed is None:
        current = [bot for bot in known.values() if not bot.retired]
        for name in (bot.current.name for bot in current if bot.disqualified):
            outcome = "so it is left out" if is_final else "but plays again until you retire it"
            warn(f"{name} is disqualified, {outcome}.")
        playing = (bot.current for bot in current if not (bot.disqualified and is_final))
        stored = {bot.name: bot for bot in playing}
        opponents = {versions[name].name if name in versions else name for name in against}
        field = Field([name for name in stored if name not in opponents], [], stored, {})
    else:
        field = _listed(settings, known, versions, warn)
    for name in against:  # A retired bot may still be a fixed opponent.
        if name not in field.to_submit:
            field.stored[name] = versions.get(name) or pick(known, name).current
        field.against.append(name)
    return field


def _listed(
    settings: Settings,
    known: dict[str, Bot],
    versions: Mapping[str, Version],
    warn: Callable[[str], None],
) -> Field:
    folder = settings.file.parent if settings.file else Path()
    found = {entry: list(_paths(entry, folder)) for entry in settings.listed or ()}
    files = name_paths(path for paths in found.values() for path in paths)
    if settings.bots is None:
        names = [_normal(entry) for entry, paths in found.items() if not paths]
    else:  # The flag picks among the file's bots as well as the stored ones.
        names = [_normal(name) for name in settings.bots]
        files = {name: path for name, path in files.items() if name in names}
        names = [name for name in names if name not in files]
    words = {versions.get(name) or _stored(name, known, settings): name for name in names}
    stored = {word: version for version, word in words.items()}  # Each version plays once.
    for name in stored.keys() & files.keys():
        raise UsageError(f"{name!r} is listed both by name and as {files[name]}", "keep one.")
    left_out = [name for name in files if name in known and known[name].retired]
    for name in left_out:
        warn(f"{name} is retired, so it is left out; submit it again to bring it back.")
    to_submit = {name: path for name, path in files.items() if name not in left_out}
    return Field(sorted([*stored, *to_submit]), [], stored, to_submit)


def _normal(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _paths(entry: str, folder: Path) -> Iterator[Path]:
    # Taken literally first, because a file's name may hold brackets.
    entry = os.path.expanduser(entry)
    for spelling in (entry, entry.replace("\\", "/")):
        if os.path.lexists(folder / spelling):
            yield Path(os.path.normpath(folder / spelling))
            return
    for match in sorted(glob.glob(_any_case_suffix(entry), root_dir=folder, recursive=True)):
        if not any(map(is_hidden, set(Path(match).parts) - set(Path(entry).parts))):
            yield Path(os.path.normpath(folder / match))


def _any_case_suffix(pattern: str) -> str:
    """Widen a pattern, so that `*.py` doesn't silently miss a file named `BOT.PY`."""
    stem, suffix = os.path.splitext(pattern.replace("\\", "/"))
    if "*" not in stem or not suffix[1:].isalpha():
        return stem + suffix
    return f"{stem}.{''.join(f'[{letter.lower()}{letter.upper()}]' for letter in suffix[1:])}"


def _stored(name: str, known: dict[str, Bot], settings: Settings) -> Version:
    if name not in known and (set(name) & set("/\\*?") or Path(name).suffix[1:].isalpha()):
        if settings.bots is None and settings.file:
            raise UsageError(
                f"{settings.file}: No file matches {name!r}, and no bot has that name",
                "paths are relative to the file.",
            )
        if os.path.exists(name):
            raise UsageError(f"{name} is a path, not a bot's name", Remedy.SUBMIT_IT)
    bot = pick(known, name)
    if bot.retired:
        raise UsageError(f"{bot.current.name!r} is retired", "submit it again to bring it back.")
    return bot.current
