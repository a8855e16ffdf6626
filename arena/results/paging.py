"""Cuts a list of games into pages, newest first. A page is found by a game, and not by counting."""

from collections.abc import Callable, Iterable
from itertools import groupby
from operator import itemgetter
from typing import Generic, TypeVar

from msgspec import Struct

from arena.errors import UsageError
from arena.store import games
from arena.store.database import Transaction

PAGE = 20
_LOOKED_AT = 2000  # games for one page, so that a filter which finds nothing is still quick
_T = TypeVar("_T")


class Key(Struct, frozen=True):
    """Which page: that of the games just before one, or just after one, or else the newest."""

    before: int | None = None
    after: int | None = None

    def __post_init__(self) -> None:
        if self.before and self.after:
            raise UsageError("Ask for the games before one or after one, not for both.")

    def require_game(self, tx: Transaction) -> None:
        if game := self.before or self.after:
            games.match_with(tx, game)  # It raises if there is no such game.


class Page(Struct, Generic[_T], frozen=True):
    items: list[_T]
    next_before: int | None  # the key to older games
    next_after: int | None  # and to newer ones


def cut(
    found: Iterable[tuple[int, _T]], key: Key, wanted: Callable[[_T], bool] = lambda _: True
) -> Page[_T]:
    """Take a page of items, which come with their games' ids and lead away from the key."""
    items: list[_T] = []
    nearest = taken = further = None
    # Two versions of a bot may sit in one game, and a page can't end between them.
    for looked_at, (game, same) in enumerate(groupby(found, key=itemgetter(0)), 1):
        nearest = nearest or game
        if more := [item for _, item in same if wanted(item)]:
            if len(items) >= PAGE:
                further = taken
                break
            items, taken = items + more, game
        if looked_at >= _LOOKED_AT:
            further = game
            break
    if key.after:
        return Page(items[::-1], nearest, further)
    return Page(items, further, nearest if key.before else None)
