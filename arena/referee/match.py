"""Plays a match of games between bots' processes."""

import contextlib

from msgspec import Struct

from arena.perudo.deal import KeyedDeal
from arena.perudo.game import Game
from arena.perudo.moves import Round
from arena.perudo.rules import Rules
from arena.programs.program import Program
from arena.protocol import greeting
from arena.records import MatchResult, PlayedGame, pack_play
from arena.referee.loop import play_game
from arena.referee.player import BotPlayer
from arena.referee.runner import BotRunner


class Match(Struct, frozen=True):
    """Holds all that a worker needs for a match: the keys of its own deals, but never the seed."""

    number: int
    rules: Rules
    names: tuple[str, ...]
    programs: tuple[Program, ...]
    deal_keys: tuple[bytes, ...]
    # The match is cut short once any one seat has been charged more than this.
    budget_seconds: float | None = None


class _OverBudgetError(Exception):
    pass


def play_match(match: Match, runner: BotRunner) -> MatchResult:
    """Play a match. If the arena fails, this raises `MachineError` and returns nothing of it."""
    return runner.with_files(match.programs, lambda: _play_match(match, runner))


def _play_match(match: Match, runner: BotRunner) -> MatchResult:
    seats, length = len(match.names), len(match.deal_keys)
    players: list[BotPlayer] = []
    games = []
    budget = match.budget_seconds

    def check_budget(_: Round | None) -> None:
        if budget is not None and any(player.spent_seconds > budget for player in players):
            raise _OverBudgetError

    with contextlib.ExitStack() as cleanup:
        for seat, (name, program) in enumerate(zip(match.names, match.programs, strict=True)):
            hello = greeting(match.rules, seat, seats, length, runner.limits.move_seconds)
            players.append(BotPlayer(name, program, runner, hello))
            cleanup.callback(players[-1].close)
        for number, key in enumerate(match.deal_keys):
            game = Game(match.rules, seats, KeyedDeal(key), number)
            try:
                play_game(game, players, None if budget is None else check_budget)
            except _OverBudgetError:
                reports = [player.close() for player in players]
                return MatchResult(match.number, games=[], seats=reports, cut_short=True)
            games.append(PlayedGame(tuple(game.places), pack_play(game.seeds, game.rounds)))
        return MatchResult(match.number, games, [player.close() for player in players])
