"""One game, played to be watched. People may take seats."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Protocol

from arena.perudo import words
from arena.perudo.deal import KeyedDeal
from arena.perudo.game import Game, IllegalMoveError
from arena.perudo.moves import Bid, Move, Round
from arena.protocol import greeting
from arena.records import GameRecord, SeatReport, record_of_play
from arena.referee.loop import Player, play_game
from arena.referee.player import BotPlayer
from arena.referee.runner import BotRunner
from arena.settings.model import Settings
from arena.tournament import seeds
from arena.tournament.sizing import seatable
from arena.workbench.contender import Contender

HUMAN = "human"


class Terminal(Protocol):
    def ask(self, game: Game) -> str:
        """Show the seat on turn its dice, and return what is typed."""

    def correct(self, slip: str) -> None: ...

    def watch(self, game: Game, finished: Round | None) -> None:
        """Called at the start and after each move, with the round if that ended it."""


def exhibit(
    seated: Sequence[Contender | None],
    settings: Settings,
    seed: str,
    sandboxed: bool,
    terminal: Terminal,
) -> tuple[GameRecord, dict[int, SeatReport]]:
    """`None` is a person's seat. Returns the game, and each bot's report by seat."""
    rules, limits = settings.game_rules, settings.limits
    game = Game(rules, seatable(len(seated), rules), KeyedDeal(seeds.deal_key(seed, 1, 0)))
    bots: dict[int, BotPlayer] = {}
    with BotRunner(limits, sandboxed) as runner, contextlib.ExitStack() as cleanup:
        for seat, one in enumerate(seated):
            if one:
                runner.install(one.bot.program, one.bot.archive)
                hello = greeting(rules, seat, len(seated), move_seconds=limits.move_seconds)
                bots[seat] = BotPlayer(one.name, one.bot.program, runner, hello)
                cleanup.callback(bots[seat].close)
        person = _Person(terminal.ask, terminal.correct)
        players: list[Player] = [bots.get(seat) or person for seat in range(len(seated))]
        terminal.watch(game, None)
        play_game(game, players, lambda finished: terminal.watch(game, finished))
        reports = {seat: bot.close() for seat, bot in bots.items()}
    named = [(one.name, one.version) if one else (HUMAN, 0) for one in seated]
    return record_of_play(game, named, limits.move_seconds, seeds.deal_name(1, 0)), reports


class _Person(Player):
    def __init__(self, ask: Callable[[Game], str], correct: Callable[[str], None]) -> None:
        self._ask = ask
        self._correct = correct

    def move(self, game: Game) -> Move:
        while True:
            move = words.move(self._ask(game))
            if move is None:
                self._correct(
                    'Type a bid such as "3 4" or "three fours", or a call such as "dudo".'
                )
                continue
            try:
                game.copy().play(move)
            except IllegalMoveError as error:
                cornered = isinstance(move, Bid) and not game.legal
                self._correct(
                    "No raise is left, so you have to call." if cornered else f"You {error}"
                )
            else:
                return move
