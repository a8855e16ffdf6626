"""From records back to what a bot saw."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from arena.bot import View
from arena.bot._history import History
from arena.perudo.game import Game, IllegalMoveError
from arena.perudo.moves import ForfeitEnd, Move, Round
from arena.perudo.replay import RecordedDeal, Step, steps, take
from arena.perudo.rules import FACES
from arena.protocol import PROTOCOL, Briefing, Hello, shown_to_bots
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

    def view(self, game: Game) -> View:
        return View(self._hello, self.briefing.turn(game), self._history)


def decisions(records: GameRecord | Iterable[GameRecord], seat: int) -> Iterator[Decision]:
    """Each turn that this seat had, as its bot saw it.

    Give a match's games in order and from its first, or the views lack the earlier history.
    """
    process, expected = None, None
    for record in [records] if isinstance(records, GameRecord) else records:
        players = len(record.bots)
        if not 0 <= seat < players:
            raise ValueError(f"Game {record.id} has the seats 0 to {players - 1}, not {seat}.")
        if process is None or (record.tournament, record.match, record.game) != expected:
            process = Seat(
                Hello(
                    PROTOCOL, seat, players, record.match_games, record.move_seconds, record.rules
                )
            )
        expected = (record.tournament, record.match, record.game + 1)
        game = _start(record)
        for step in steps(record.rounds):
            if process and game.seat == seat:
                forfeit = isinstance(step, ForfeitEnd)
                yield Decision(process.view(game), _move(step), record)
                process = None if forfeit else process
            finished = take(game, step)
            if finished and process:
                process.briefing.observe(shown_to_bots(finished, game.rules))


def is_sound(record: GameRecord) -> bool:
    """Whether the rules, given its dice and its moves, lead to just this record."""
    players = len(record.bots)
    try:
        game = _start(record)
        for step in steps(record.rounds):
            dice = [die for hand in game.hands for die in hand]
            if (
                game.over
                or tuple(map(len, game.hands)) != game.dice_counts
                or not set(dice) <= {*FACES}
            ):
                return False
            take(game, step)
    except (IllegalMoveError, IndexError, ValueError):
        return False
    replayed, written = (game.rounds, game.places), (record.rounds, record.places)
    # Bids compare by quantity and face alone, so records are compared as they are written.
    alike = msgspec.json.encode(replayed) == msgspec.json.encode(written)
    return alike and game.over and len(record.versions) == players


def _start(record: GameRecord) -> Game:
    deal = RecordedDeal(record.rounds, record.seeds)
    return Game(record.rules, len(record.bots), deal, record.game)


def _move(step: Step) -> Move | None:
    return None if isinstance(step, ForfeitEnd) else step
