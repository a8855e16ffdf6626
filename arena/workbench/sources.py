"""Finds games, in the database or in a file."""

import os
from collections.abc import Callable
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from arena import records, text
from arena.errors import ArenaError, Remedy, UsageError
from arena.recorded.files import read_games
from arena.records import GameRecord
from arena.results.history import History
from arena.store.database import Database


def match_up_to(word: str, open_database: Callable[[], Database]) -> list[GameRecord]:
    """Give the game that `17`, `FILE` or `FILE:17` means, after the earlier games of its match.

    A file alone means its last game.
    """
    path, number = _file_and_id(word)
    if not path and number is not None:
        with open_database().read() as tx:
            return History(tx).match_up_to(number)
    games = read_file(path)
    ids = [game.id for game in games]
    if number is not None and number not in ids:
        raise UsageError(
            f"{path} has no game {number}", f"its ids run from {min(ids)} to {max(ids)}."
        )
    return records.match_up_to(games, len(games) - 1 if number is None else ids.index(number))


def competition_of(word: str, open_database: Callable[[], Database]) -> str | None:
    """Name the competition of the game that `match_up_to` gives, unless that is in a file."""
    path, number = _file_and_id(word)
    if path or number is None:
        return None
    with open_database().read() as tx:
        title = History(tx).origin_of(number).title
    return title[0].lower() + title[1:]


def _file_and_id(word: str) -> tuple[str, int | None]:
    if os.path.isfile(word):
        return word, None
    path, _, typed = word.rpartition(":")
    try:
        return path, text.parse_id(typed)
    except ValueError:
        raise UsageError(f"{word!r} is no game", "give an id, FILE or FILE:ID.") from None


def read_file(path: str) -> list[GameRecord]:
    """Read a file of games, and give each an id that means it alone."""
    try:
        games = read_games(path)
    except OSError as error:
        raise UsageError(f"{path} can't be read: {error.strerror}", "check the path.") from None
    except ValueError as error:
        raise ArenaError(str(error)) from None
    if not games:
        raise ArenaError(f"{path} holds no games", Remedy.USE_SAVED_GAMES)
    spare = count(max(0, *(game.id for game in games)) + 1)
    by_id: dict[int, GameRecord] = {}
    for game in games:
        number = game.id if game.id > 0 and game.id not in by_id else next(spare)
        by_id[number] = replace(game, id=number)
    return list(by_id.values())


def holds_games(path: Path) -> bool:
    """Say whether a file holds games, and raise if it holds anything else, such as a bot."""
    if not (path.is_file() and path.stat().st_size):
        return False
    with path.open("rb") as file:
        if not file.read(20).startswith(b'{"format":'):
            raise UsageError(f"{path} is not a file of games, and was left alone", "pick another.")
    return True
