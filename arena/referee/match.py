"""Plays games, and matches of games."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Protocol

from msgspec import Raw, Struct, json

from arena.perudo.deal import KeyedDeal
from arena.perudo.game import Game, IllegalMoveError
from arena.perudo.moves import Move, Round
from arena.perudo.rules import Rules
from arena.programs.program import Program
from arena.protocol import PROTOCOL, Hello, shown_to_bots
from arena.records import MatchResult, PlayedGame, pack_play
from arena.referee.faults import Fault
from arena.referee.player import BotPlayer
from arena.referee.runner import BotRunner


class Player(Protocol):
    def begin_game(self) -> None: ...

    def observe(self, finished: Raw) -> None:
        """Take a round as bots may see it, in JSON."""

    def move(self, game: Game) -> Move:
        """Raises `Fault` if it can't."""

    def forfeit(self, game: Game, fault: Fault) -> str:
        """Take the blame, and return the sentence for the record."""


class Match(Struct, frozen=True):
    """All that a worker needs. It holds the keys of its own deals, never the seed."""

    number: int
    rules: Rules
    names: tuple[str, ...]
    programs: tuple[Program, ...]
    deal_keys: tuple[bytes, ...]
    # The match is cut short once any one seat has been charged more than this.
    budget_seconds: float | None = None


class _OverBudgetError(Exception):
    pass


def play_game(
    game: Game, players: Sequence[Player], watch: Callable[[Round | None], None] | None = None
) -> None:
    """`watch` is called after each move, with the round if that ended it."""
    for player in players:
        player.begin_game()
    while not game.over:
        player = players[game.seat]
        try:
            finished = game.play(player.move(game))
        except IllegalMoveError as error:
            finished = _forfeit(game, player, Fault("illegal", str(error)))
        except Fault as fault:
            finished = _forfeit(game, player, fault)
        if watch:
            watch(finished)
        if finished:
            shown = Raw(json.encode(shown_to_bots(finished, game.rules)))
            for player in players:
                player.observe(shown)


def play_match(match: Match, runner: BotRunner) -> MatchResult:
    """Raises `MachineError`, and returns nothing of the match, if the arena fails."""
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
            hello = Hello(PROTOCOL, seat, seats, length, runner.limits.move_seconds, match.rules)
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


def _forfeit(game: Game, player: Player, fault: Fault) -> Round:
    return game.forfeit(fault.kind, player.forfeit(game, fault))
