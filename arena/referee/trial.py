"""The short trial that a bot plays before it is accepted.

Its games are real ones, against sparring partners that steer it into the awkward positions:
opening, one die, palifico and no raise left.
"""

from collections.abc import Callable

from msgspec import Raw

from arena.perudo.bidding import bids_in, count_face
from arena.perudo.deal import KeyedDeal
from arena.perudo.game import Game
from arena.perudo.moves import Dudo, Move
from arena.perudo.rules import Rules
from arena.programs.submission import RefusedError, Submission
from arena.protocol import PROTOCOL, Hello
from arena.referee.faults import Fault
from arena.referee.match import Player, play_game
from arena.referee.player import BotPlayer
from arena.referee.stage import Stage

Strategy = Callable[[Game], Move]


def _all_seeing(game: Game) -> Move:
    """Sees every die, so the bot is driven down to its last one."""
    true = {face: count_face(game.hands, face, game.palifico) for face in range(1, 7)}
    if game.bids and game.bids[-1].quantity > true[game.bids[-1].face]:
        return Dudo()
    bids = bids_in(game.rules, game.palifico, game.legal)
    holding = [bid for bid in bids if bid.quantity <= true[bid.face]]
    return holding[-1] if holding else bids[0] if bids else Dudo()


def _reckless(game: Game) -> Move:
    """Bids the highest there is, so the bot has no raise left."""
    bids = bids_in(game.rules, game.palifico, game.legal)
    return bids[-1] if bids else Dudo()


class _Partner:
    def __init__(self, strategy: Strategy) -> None:
        self.move = strategy

    def begin_game(self) -> None:
        pass

    def observe(self, finished: Raw) -> None:
        pass

    def forfeit(self, game: Game, fault: Fault) -> str:
        raise AssertionError(f"A sparring partner {fault.what}")


def run_trial(submission: Submission, rules: Rules, stage: Stage) -> None:
    """Raises `RefusedError` at the bot's first fault."""
    stage.install(submission.program, submission.archive)
    _spar(submission, rules, stage, [[_all_seeing], [_reckless]])
    if rules.max_players > 2:
        _spar(submission, rules, stage, [[_reckless, _all_seeing]])


def _spar(submission: Submission, rules: Rules, stage: Stage, games: list[list[Strategy]]) -> None:
    """Play one match, with the bot in the last seat and these partners in each game."""
    seat = len(games[0])
    hello = Hello(PROTOCOL, seat, seat + 1, len(games), stage.limits.move_seconds, rules)
    bot = BotPlayer(submission.name, submission.program, stage, hello)
    try:
        for number, strategies in enumerate(games):
            players: list[Player] = [*map(_Partner, strategies), bot]
            deal = KeyedDeal(f"trial {seat} {number}".encode())
            play_game(Game(rules, len(players), deal, number), players)
            if bot.faults:
                raise RefusedError(bot.faults[0].message, bot.faults[0].detail)
    finally:
        bot.close()
