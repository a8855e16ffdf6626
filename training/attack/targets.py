"""A champion as an attacker knows it: how it would play each hand, at any point in a match."""

from functools import cache
from pathlib import Path
from typing import Literal

from arena.bot import Round, Rules
from sample_bots.champion.mind.book import Book, Duel
from sample_bots.champion.mind.habits import Habits, learn
from sample_bots.champion.mind.ledger import Ledger
from sample_bots.champion.mind.network import load
from training import players
from training.players import CHAMPION, CHAMPION1, Player

Way = Literal["sound", "bold", "champion1"]
FOLDERS: dict[str, Path] = {"champion": CHAMPION, "champion1": CHAMPION1}
# Each champion's ways of playing heads-up, with the one that it starts in first.
WAYS: dict[str, tuple[Way, ...]] = {"champion": ("sound", "bold"), "champion1": ("champion1",)}
HEADS_UP = CHAMPION / "data" / "heads_up.npz"


@cache
def book() -> Book:
    return Book(CHAMPION / "data" / "book")


@cache
def playing(way: Way) -> Player:
    if way == "champion1":
        return players.champion1()
    return players.sound(book().page) if way == "sound" else players.network(load(HEADS_UP))


def at_first(name: str) -> Player:
    """How it plays at the start of a match."""
    return playing(WAYS[name][0])


class Shadow:
    """Keeps the same memory of a heads-up match as the champion in this seat does."""

    def __init__(self, name: str, games: int, seat: int) -> None:
        self._name, self._seat = name, seat
        self.habits = [Habits(), Habits()]
        self._ledger = Ledger(book(), Rules(), games, seat)

    def note(self, past: Round) -> None:
        learn(self.habits, past)
        self._ledger.note(past)

    def way(self, duel: Duel, opener: int) -> Way:
        """How it plays this round."""
        return WAYS[self._name][-1 if self._ledger.allows_bold(duel, opener == self._seat) else 0]
