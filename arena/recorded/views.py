"""Rebuilds what a bot saw from a game's record."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from arena import text
from arena.bot import View
from arena.bot._history import History
from arena.perudo.game import Game
from arena.perudo.moves import ForfeitEnd, Move, Round
from arena.perudo.replay import RecordedDeal, flaw, replay
from arena.protocol import Briefing, Hello, greeting, shown_to_bots
from arena.records import GameRecord, each_of, follows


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


def decisions(records: GameRecord | Iterable[GameRecord], seat: int | str) -> Iterator[Decision]:
    """Yield each turn that this seat had, as its bot saw it, or each that a bot of this name had.

    Give a match's games in order and from its first, or the views lack the earlier history.
    A record holds no times, so each view has a full time bank.
    """
    processes: dict[int, Seat] = {}
    last = None
    names: set[str] = set()
    for record in each_of(records):
        if not (last and follows(last, record)):
            processes.clear()
            names.update(record.bots)
        last = record
        for at in _seats(record, seat):
            yield from _turns(record, at, processes)
    if isinstance(seat, str) and names and seat not in names:
        bots = text.listed([repr(name) for name in sorted(names)], 8)
        raise ValueError(f"No bot in these games is named {seat!r}; they have {bots}.")


def _seats(record: GameRecord, seat: int | str) -> list[int]:
    if isinstance(seat, str):
        return [at for at, name in enumerate(record.bots) if name == seat]
    if not 0 <= seat < len(record.bots):
        raise ValueError(f"Game {record.id} has the seats 0 to {len(record.bots) - 1}, not {seat}.")
    return [seat]


def _turns(record: GameRecord, seat: int, processes: dict[int, Seat]) -> Iterator[Decision]:
    """Yield a seat's turns in one game. Its process goes on to the next, unless it forfeits."""
    if seat not in processes:
        players, games = len(record.bots), record.match_games
        processes[seat] = Seat(greeting(record.rules, seat, players, games, record.move_seconds))
    process, game = processes[seat], _start(record)
    for recorded in record.rounds:
        for step in replay(game, recorded):
            if game.seat == seat:
                move = None if isinstance(step, ForfeitEnd) else step
                yield Decision(process.view(game, record.bank_seconds), move, record)
                if move is None:
                    del processes[seat]
                    return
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
