"""Tells which of a bot's faults are one and the same, though their values differ."""

import re
from collections.abc import Iterable
from functools import lru_cache

from msgspec import Struct

from arena.perudo import words
from arena.store.reports import StoredFault

_GAMES = 5  # that are named for each cause
_RAISED = re.compile(r" at (line \d+ of .+?: [\w.]*)")
_PANICKED = re.compile(r"\.(?:rs|go):\d+")
_VALUE = re.compile(r"\b\d\w*|\B'[^']*'")


class Repeats(Struct):
    """The faults that have one cause."""

    first: StoredFault
    count: int
    games: list[int]  # the first few


def distinct(faults: Iterable[StoredFault]) -> list[Repeats]:
    """Group one version's faults by their cause, and keep their order."""
    found: dict[tuple[str, str], Repeats] = {}
    for fault in faults:
        key = (fault.kind, _cause(fault))
        same = found.get(key) or found.setdefault(key, Repeats(fault, 0, []))
        same.count += 1
        if same.count <= _GAMES:
            same.games.append(fault.game)
    return list(found.values())


def _cause(fault: StoredFault) -> str:
    """Give what stays the same from game to game: its line and error, or else its words."""
    if raised := _RAISED.search(fault.message):
        return raised[1]
    # Rust and Go name the line only in their output.
    if fault.kind == "crash" and (place := _PANICKED.search(fault.detail.partition("panic")[2])):
        return place[0]
    return _wording(_VALUE.sub("", fault.message))


@lru_cache(maxsize=4096)
def _wording(message: str) -> str:
    return " ".join(word for word in re.findall(r"\w+", message) if not words.is_number(word))
