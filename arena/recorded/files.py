"""Games as JSON Lines, as `arena export` and `--save` write them."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import msgspec

from arena import text
from arena.errors import UsageError
from arena.recorded.views import is_sound
from arena.records import EXPORT_FORMAT, GameRecord


class _Head(msgspec.Struct):
    format: int


def read_games(path: str | PathLike[str]) -> list[GameRecord]:
    """Read a file of games. Raises `ValueError`, naming the line, at one that breaks the rules."""
    try:  # A shell on Windows saves what it is piped as UTF-16.
        lines = text.decode(Path(path).read_bytes(), str(path)).split("\n")
    except UsageError as error:
        raise ValueError(str(error)) from None
    records = []
    for number, line in enumerate(lines, 1):
        try:
            records += [_parse(line)] if line.strip() else []
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise ValueError(f"Line {number} of {path} is not a game: {error}.") from None
    return records


def write_games(path: str | PathLike[str], records: Iterable[GameRecord]) -> None:
    with open(path, "w", encoding="ascii", newline="\n") as file:
        file.writelines(f"{record.to_line()}\n" for record in records)


def _parse(line: str) -> GameRecord:
    if msgspec.json.decode(line, type=_Head).format > EXPORT_FORMAT:
        raise ValueError("a newer arena wrote it, so upgrade")
    record = msgspec.json.decode(line, type=GameRecord)
    if not is_sound(record):
        raise ValueError("its play breaks the rules")
    return record
