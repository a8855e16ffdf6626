"""Reads a tournament's TOML file."""

import re
import tomllib
from pathlib import Path
from typing import Any

from arena import text
from arena.errors import Remedy, UsageError, unknown
from arena.languages.registry import language_of
from arena.perudo.options import OPTIONS, canonical
from arena.programs.source import is_packed
from arena.settings.model import KEYS, Settings, checked

_MAX_BYTES = 1024 * 1024
_MAX_DEPTH, _MAX_DIGITS = 20, 1000
# The parser's time and memory grow with the square of a key's length, so this looks first.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*(?:[\w-]+|"(?:\\.|[^"\\\n])*"|'[^'\n]*')[ \t]*){50}""")
_VAST = 10**_MAX_DIGITS


def read_settings(path: Path | None) -> Settings:
    if path is None:
        return Settings()
    table = _parse(path)
    if not table:
        raise UsageError(f"{path} holds no settings", "check that it was saved, or leave it out.")
    try:
        values = checked(_known_keys(table))
    except UsageError as error:
        raise UsageError(f"{path}: {error.cause}", error.hint) from None
    return Settings(file=path, listed=values.pop("bots", None), **values)


def _parse(path: Path) -> dict[str, Any]:
    if language_of(path.name) or is_packed(path) or path.suffix.lower() in (".jar", ".ipynb"):
        raise UsageError(f"{path} is not a TOML file", Remedy.SUBMIT_IT)
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path} can't be read: {error.strerror}", "check the path.") from None
    if len(data) > _MAX_BYTES:
        raise UsageError(f"{path} is too large for a tournament's file", "check the path.")
    source = text.decode(data, str(path))
    if _ENDLESS_KEY.search(source):
        raise _too_deep(path)
    try:
        table = tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}", f"{_advice(source)}.") from None
    except RecursionError:
        raise _too_deep(path) from None
    except ValueError:  # Python won't read so long a decimal.
        raise _too_long(path) from None
    _refuse_excess(path, table, _MAX_DEPTH)
    return table


def _refuse_excess(path: Path, value: object, depth: int) -> None:
    """Raise if a value is too large for any setting to take, or even for a message to show."""
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            if not depth:
                raise _too_deep(path)
            _refuse_excess(path, inner, depth - 1)
    elif isinstance(value, int) and abs(value) >= _VAST:
        raise _too_long(path)


def _too_deep(path: Path) -> UsageError:
    return UsageError(
        f"{path} is nested more than {_MAX_DEPTH} deep", "write each line as key = value."
    )


def _too_long(path: Path) -> UsageError:
    return UsageError(f"{path} has a number of more than {_MAX_DIGITS:,} digits", "shorten it.")


def _advice(source: str) -> str:
    if any(quote in source for quote in "\u201c\u201d\u2018\u2019"):
        return "use straight quotes, not curly ones"
    if "\xa0" in source:
        return "use plain spaces, not no-break ones"
    if "\\" in source:
        return "write paths with /"
    return 'write each line as key = value, with text in "quotes"'


def _known_keys(table: dict[str, Any]) -> dict[str, object]:
    values: dict[str, object] = {}
    for written, value in table.items():
        key = canonical(written)
        if "sandbox" in key:
            raise UsageError("A file can't change the sandbox", Remedy.SKIP_THE_SANDBOX)
        if key in OPTIONS:
            raise UsageError(f"{written} is an option of the rules", "move it under [rule].")
        if key not in KEYS:
            raise unknown("key", written, KEYS)
        if key in values:
            raise UsageError(f"The key {key} is given twice", "keep one.")
        if key == "rule" and isinstance(value, dict):
            for inner in filter(lambda inner: canonical(inner) in KEYS, value):
                raise UsageError(f"{inner} is not an option of the rules", "move it above [rule].")
        values[key] = value
    return values
