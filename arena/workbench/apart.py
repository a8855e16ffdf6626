"""Runs a bot in a process of its own, as the arena does, behind a function of a view."""

import os
import weakref
from typing import NoReturn

from msgspec import Raw, json

from arena.bot import State, View
from arena.perudo.game import Game
from arena.perudo.moves import Move, Round
from arena.programs.submission import Submission
from arena.protocol import Hello, greeting
from arena.records import FaultReport
from arena.referee.faults import Fault, Limits
from arena.referee.player import BotPlayer
from arena.referee.runner import BotRunner


class BotError(RuntimeError):
    """A bot failed to answer a view, in a way that would have forfeited its game."""

    def __init__(self, report: FaultReport) -> None:
        super().__init__(report.message)
        self.report = report
        if report.detail:
            self.add_note(report.detail)


class Apart:
    """Plays a bot in any language, under these limits.

    A process lasts for one match in one seat, as in the arena. So a view that doesn't follow from
    the last one of its seat gets a new process, which is told the view's whole history.
    """

    def __init__(self, bot: Submission, limits: Limits, sandboxed: bool) -> None:
        self.__name__ = bot.name
        self._bot = bot
        self._runner = BotRunner(limits, sandboxed)
        self._seats: dict[int, _Process] = {}
        self.close = weakref.finalize(self, _close, self._runner, self._seats, os.getpid())
        self._runner.install(bot.program, bot.archive)

    def __repr__(self) -> str:
        return f"<bot {self.__name__}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"{self!r} can't be copied or pickled. Load it again where it is needed.")

    def __call__(self, view: View) -> Move:
        hello = greeting(view.rules, view.seat, view.players, view.games, view.move_seconds)
        process = self._seats.pop(view.seat, None)
        if process and not process.leads_to(hello, view):
            process.player.close()
            process = None
        process = process or _Process(self._bot, self._runner, hello)
        try:
            move = process.move(view)
        except Fault as fault:
            raise BotError(process.player.blame(view.game, fault)) from None
        except BaseException:  # Its reply would be taken for the next view's.
            process.player.close()
            raise
        self._seats[view.seat] = process
        return move


class _Process:
    def __init__(self, bot: Submission, runner: BotRunner, hello: Hello) -> None:
        self.player = BotPlayer(bot.name, bot.program, runner, hello)
        self._hello = hello
        self._told: tuple[Round, ...] = ()
        self._position = (-1, 0, 0)

    def leads_to(self, hello: Hello, view: View) -> bool:
        later = _position(view) > self._position
        return later and hello == self._hello and view.history[: len(self._told)] == self._told

    def move(self, view: View) -> Move:
        if view.game != self._position[0]:
            self.player.begin_game()
        for finished in view.history[len(self._told) :]:
            self.player.observe(finished, Raw(json.encode(finished)))
        self._told, self._position = view.history, _position(view)
        return self.player.move(_game_behind(view))


def _position(view: View) -> tuple[int, int, int]:
    return view.game, view.round, len(view.bids)


def _game_behind(view: View) -> Game:
    """Make a game that shows the seat on turn just what this view does."""
    game = State.imagine(view, seed=0)._game
    if game.seat != view.seat or not (view.legal or view.calls):
        raise ValueError(f"It is not the turn of seat {view.seat}, so it has no move.")
    game.number, game.seeds = view.game, (view.seed,) * view.players
    return game


def _close(runner: BotRunner, seats: dict[int, _Process], maker: int) -> None:
    if os.getpid() == maker:  # A forked child must leave them to its parent.
        while seats:
            seats.popitem()[1].player.close()
        runner.close()
