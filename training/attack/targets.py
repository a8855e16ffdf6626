"""A champion as an attacker knows it: how it would play each hand, at any point in a match."""

from functools import cache
from pathlib import Path

from arena.bot import Round, Rules
from sample_bots.champion.mind.book import Book, Duel
from sample_bots.champion.mind.habits import Habits, learn
from sample_bots.champion.mind.ledger import Ledger
from sample_bots.champion.mind.network import load
from training import players
from training.players import CHAMPION, CHAMPION1, Player

FOLDERS: dict[str, Path] = {"champion": CHAMPION, "champion1": CHAMPION1}


@cache
def book() -> Book:
    return Book(CHAMPION / "data" / "book")


@cache
def at_first(name: str) -> Player:
    """How it plays at the start of a match."""
    if name == "champion1":
        return players.champion1()
    return players.sound(book())


@cache
def _bold() -> Player:
    return players.network(load(CHAMPION / "data" / "bold.npz"))


class Shadow:
    """Keeps the same memory of a heads-up match as the champion in this seat does."""

    def __init__(self, name: str, games: int, seat: int) -> None:
        self._name, self._seat = name, seat
        self._habits = [Habits(), Habits()]
        self._ledger = Ledger(book(), Rules(), games, seat)

    def note(self, past: Round) -> None:
        learn(self._habits, past)
        self._ledger.note(past)

    def by_habit(self, duel: Duel) -> tuple[Player, Habits] | None:
        """How it plays this round and what it goes by, unless that is the book."""
        habits = self._habits[1 - self._seat]
        if self._name == "champion1":
            return at_first(self._name), habits
        return (_bold(), habits) if self._ledger.allows_bold(duel) else None
