"""Plays a match of games between bots' processes."""

import contextlib
from collections.abc import Callable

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
    budget_seconds: float | None = None  # A seat that is charged more is reported, and plays on.


def play_match(
    match: Match, runner: BotRunner, overran: Callable[[int], None] = lambda _: None
) -> MatchResult:
    """Play a match, and call `overran` at once with each seat that passes its budget.

    If the arena fails, this raises `MachineError` and returns nothing of the match.
    """
    return runner.with_files(match.programs, lambda: _play_match(match, runner, overran))


def _play_match(match: Match, runner: BotRunner, overran: Callable[[int], None]) -> MatchResult:
    seats, length = len(match.names), len(match.deal_keys)
    players: list[BotPlayer] = []
    games = []
    budget, within_it = match.budget_seconds or 0, set(range(seats))

    def check_budget(_: Round | None) -> None:
        for seat in [seat for seat in within_it if players[seat].spent_seconds > budget]:
            within_it.remove(seat)
            overran(seat)

    with contextlib.ExitStack() as cleanup:
        for seat, (name, program) in enumerate(zip(match.names, match.programs, strict=True)):
            hello = greeting(match.rules, seat, seats, length, runner.limits.move_seconds)
            players.append(BotPlayer(name, program, runner, hello))
            cleanup.callback(players[-1].close)
        for number, key in enumerate(match.deal_keys):
            game = Game(match.rules, seats, KeyedDeal(key), number)
            play_game(game, players, check_budget if budget else None)
            games.append(PlayedGame(tuple(game.places), pack_play(game.seeds, game.rounds)))
        return MatchResult(match.number, games, [player.close() for player in players])
