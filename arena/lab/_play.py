"""Games between plain functions."""

import random
from collections.abc import Callable, Sequence

from arena.bot import Action, IllegalMoveError, View
from arena.bot._actions import move_for
from arena.errors import UsageError
from arena.lab._views import Seat
from arena.perudo.deal import KeyedDeal
from arena.perudo.game import Game
from arena.perudo.options import make_rules
from arena.perudo.rules import Rules
from arena.protocol import PROTOCOL, Hello, shown_to_bots
from arena.records import GameRecord, record_of_play

Strategy = Callable[[View], Action]
_DEFAULT = Rules()
_MOVE_SECONDS = 1.0


def rules(preset: str = "perudo", **options: object) -> Rules:
    """A preset with some options changed, as in `rules("calza", dice=3)`."""
    try:
        return make_rules(preset, options)
    except UsageError as error:
        raise ValueError(str(error)) from None


def play_game(
    bots: Sequence[Strategy], rules: Rules = _DEFAULT, seed: int | None = None
) -> GameRecord:
    """One game, with a function for each seat."""
    return play_match(bots, 1, rules, seed)[0]


def play_match(
    bots: Sequence[Strategy], games: int = 10, rules: Rules = _DEFAULT, seed: int | None = None
) -> list[GameRecord]:
    """Games in one seating, with `view.history` running on through them.

    A `seed` fixes the dice and what `random` gives the bots. Exceptions are not caught.
    """
    seed = random.getrandbits(64) if seed is None else seed
    names = tuple(getattr(bot, "__name__", type(bot).__name__) for bot in bots)
    seats = [
        Seat(Hello(PROTOCOL, seat, len(bots), games, _MOVE_SECONDS, rules))
        for seat in range(len(bots))
    ]
    callers_random = random.getstate()
    records = []
    try:
        for number in range(games):
            game = Game(rules, len(bots), KeyedDeal(f"{seed} {number}".encode()), number)
            random.seed(game.seeds[0])
            _play_out(game, bots, seats, names)
            seated = [(name, 0) for name in names]
            records.append(record_of_play(game, seated, _MOVE_SECONDS, f"{seed}-{number}", games))
    finally:
        random.setstate(callers_random)
    return records


def _play_out(
    game: Game, bots: Sequence[Strategy], seats: Sequence[Seat], names: Sequence[str]
) -> None:
    while not game.over:
        move = move_for(bots[game.seat](seats[game.seat].view(game)))
        try:
            finished = game.play(move)
        except IllegalMoveError as error:
            raise IllegalMoveError(f"{names[game.seat]}, in seat {game.seat}, {error}") from None
        if finished:
            shown = shown_to_bots(finished, game.rules)
            for seat in seats:
                seat.briefing.observe(shown)
