"""Rebuilds what a bot saw from a game's record."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from arena.bot import View
from arena.bot._history import History
from arena.perudo.game import Game
from arena.perudo.moves import ForfeitEnd, Move, Round
from arena.perudo.replay import RecordedDeal, flaw, replay
from arena.protocol import Briefing, Hello, greeting, shown_to_bots
from arena.records import GameRecord


class Decision(NamedTuple):
    view: View
    move: Move | None  # None where the bot forfeited
    record: GameRecord


class Seat:
    """What one bot process has been told."""

    def __init__(self, hello: Hello) -> None:
        self.briefing: Briefing[Round] = Briefing()
        self._hello = hello
        self._history = History()

    def view(self, game: Game, bank_seconds: float = 0.0) -> View:
        return View(self._hello, self.briefing.turn(game, bank_seconds), self._history)


def decisions(records: GameRecord | Iterable[GameRecord], seat: int) -> Iterator[Decision]:
    """Yield each turn that this seat had, as its bot saw it.

    Give a match's games in order and from its first, or the views lack the earlier history.
    A record holds no times, so each view has a full time bank.
    """
    process, expected = None, None
    for record in [records] if isinstance(records, GameRecord) else records:
        players = len(record.bots)
        if not 0 <= seat < players:
            raise ValueError(f"Game {record.id} has the seats 0 to {players - 1}, not {seat}.")
        if process is None or (record.tournament, record.match, record.game) != expected:
            process = Seat(
                greeting(record.rules, seat, players, record.match_games, record.move_seconds)
            )
        expected = (record.tournament, record.match, record.game + 1)
        game = _start(record)
        for recorded in record.rounds:
            for step in replay(game, recorded):
                if process and game.seat == seat:
                    move = None if isinstance(step, ForfeitEnd) else step
                    yield Decision(process.view(game, record.bank_seconds), move, record)
                    process = None if move is None else process
            if process:
                process.briefing.observe(shown_to_bots(game.rounds[-1], game.rules))


def is_sound(record: GameRecord) -> bool:
    """Say whether the rules, given its dice and its moves, lead to just this record."""
    try:
        game = _start(record)
        if flaw(game, record.rounds):
            return False
    except (IndexError, ValueError):
        return False
    return tuple(game.places) == record.places and len(record.versions) == len(record.bots)


def _start(record: GameRecord) -> Game:
    deal = RecordedDeal(record.rounds, record.seeds)
    return Game(record.rules, len(record.bots), deal, record.game)
