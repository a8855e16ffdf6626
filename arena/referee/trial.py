"""The short trial that a bot plays before it is accepted.

Its games are real ones, against sparring partners that steer it into the awkward positions:
opening, one die, palifico and no raise left.
"""

from collections.abc import Callable

from msgspec import Struct

from arena.perudo.bidding import bids_in, count_face
from arena.perudo.deal import KeyedDeal
from arena.perudo.game import Game
from arena.perudo.moves import Dudo, Move
from arena.perudo.rules import Rules
from arena.programs.submission import RefusedError, Submission
from arena.protocol import greeting
from arena.referee.loop import Player, play_game
from arena.referee.player import BotPlayer
from arena.referee.runner import BotRunner

Strategy = Callable[[Game], Move]
POSITIONS: dict[str, Callable[[Game], bool]] = {
    "opening": lambda game: not game.bids,
    "one die": lambda game: game.dice_counts[game.seat] == 1,
    "palifico": lambda game: game.palifico,
    "no raise left": lambda game: not game.legal,
}


def _all_seeing(game: Game) -> Move:
    """Play with sight of every die, so the bot is driven down to its last one."""
    true = {face: count_face(game.hands, face, game.palifico) for face in range(1, 7)}
    if game.bids and game.bids[-1].quantity > true[game.bids[-1].face]:
        return Dudo()
    bids = bids_in(game.rules, game.palifico, game.legal)
    holding = [bid for bid in bids if bid.quantity <= true[bid.face]]
    return holding[-1] if holding else bids[0] if bids else Dudo()


def _reckless(game: Game) -> Move:
    """Bid the highest there is, so the bot has no raise left."""
    bids = bids_in(game.rules, game.palifico, game.legal)
    return bids[-1] if bids else Dudo()


class _Partner(Player):
    def __init__(self, strategy: Strategy) -> None:
        self._strategy = strategy

    def move(self, game: Game) -> Move:
        return self._strategy(game)


class Trial(Struct):
    """What a bot went through, and what it needed."""

    positions: set[str] = set()  # of `POSITIONS`
    moves: int = 0
    slowest_seconds: float = 0.0
    start_seconds: float = 0.0
    peak_bytes: int = 0


def run_trial(
    submission: Submission, rules: Rules, runner: BotRunner, table_size: int | None
) -> Trial:
    """Put a bot through its trial. Raises `RefusedError` at the bot's first fault."""
    runner.install(submission.program, submission.archive)
    return runner.with_files([submission.program], lambda: _run_trial(submission, rules, runner))


def _run_trial(submission: Submission, rules: Rules, runner: BotRunner) -> Trial:
    trial = Trial()
    _spar(submission, rules, runner, [[_all_seeing], [_reckless]], trial)
    if rules.max_players > 2:
        _spar(submission, rules, runner, [[_reckless, _all_seeing]], trial)
        if rules.palifico == "once":  # It takes a last die while three are still in.
            _spar(submission, rules, runner, [[_all_seeing, _all_seeing]], trial)
    return trial


def _spar(
    submission: Submission,
    rules: Rules,
    runner: BotRunner,
    games: list[list[Strategy]],
    trial: Trial,
) -> None:
    """Play one match, with the bot in the last seat and these partners in each game."""
    seat = len(games[0])
    hello = greeting(rules, seat, seat + 1, len(games), runner.limits.move_seconds)
    bot = BotPlayer(submission.name, submission.program, runner, hello)

    def note_position(_: object = None) -> None:
        if game.seat == seat and not game.over:
            trial.positions.update(name for name, holds in POSITIONS.items() if holds(game))

    try:
        for number, strategies in enumerate(games):
            players: list[Player] = [*map(_Partner, strategies), bot]
            game = Game(rules, len(players), KeyedDeal(f"trial {seat} {number}".encode()), number)
            note_position()
            play_game(game, players, note_position)
            if bot.faults:
                raise RefusedError(bot.faults[0].message, detail=bot.faults[0].detail)
    finally:
        report = bot.close()
    trial.moves += report.moves
    trial.slowest_seconds = max(trial.slowest_seconds, report.slowest_seconds)
    trial.start_seconds = max(trial.start_seconds, bot.start_seconds)
    trial.peak_bytes = max(trial.peak_bytes, report.peak_bytes)
