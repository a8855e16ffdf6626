"""Games between plain functions."""

import random
from collections.abc import Callable, Sequence

from msgspec import Raw

from arena.bot import Action, IllegalMoveError, View, _load
from arena.bot._actions import move_for
from arena.errors import UsageError
from arena.perudo.deal import KeyedDeal
from arena.perudo.game import Game
from arena.perudo.moves import Move, Round
from arena.perudo.options import make_rules
from arena.perudo.rules import Rules
from arena.protocol import Hello, greeting
from arena.recorded.views import Seat
from arena.records import GameRecord, record_of_play
from arena.referee import loop
from arena.referee.faults import Fault

Strategy = Callable[[View], Action]
_DEFAULT = Rules()
_MOVE_SECONDS = 1.0


def rules(preset: str = "perudo", **options: object) -> Rules:
    """Make rules from a preset and changes to its options, as in `rules("calza", dice=3)`."""
    try:
        return make_rules(preset, options)
    except UsageError as error:
        raise ValueError(str(error)) from None


def play_game(
    bots: Sequence[Strategy], rules: Rules = _DEFAULT, seed: int | None = None
) -> GameRecord:
    """Play one game, with a function for each seat."""
    return play_match(bots, 1, rules, seed)[0]


def play_match(
    bots: Sequence[Strategy], games: int = 10, rules: Rules = _DEFAULT, seed: int | None = None
) -> list[GameRecord]:
    """Play games in one seating, with `view.history` running on through them.

    A `seed` fixes the dice and what `random` and `numpy.random` give the bots. Exceptions are not
    caught.
    """
    if not isinstance(rules, Rules):
        raise TypeError(f'Give rules as lab.rules("calza") makes them, not as {rules!r}.')
    seed = random.getrandbits(64) if seed is None else seed
    players = [
        _FunctionPlayer(bot, greeting(rules, seat, len(bots), games, _MOVE_SECONDS))
        for seat, bot in enumerate(bots)
    ]
    seated = [(player.name, 0) for player in players]
    records = []
    with _load.keeping_random_state():
        for number in range(games):
            game = Game(rules, len(bots), KeyedDeal(f"{seed} {number}".encode()), number)
            _load.seed(game.seeds[0])
            loop.play_game(game, players)
            records.append(record_of_play(game, seated, _MOVE_SECONDS, f"{seed}-{number}", games))
    return records


class _FunctionPlayer(loop.Player):
    """Seats a function. Its mistakes are raised to its author, and are no forfeits."""

    def __init__(self, strategy: Strategy, hello: Hello) -> None:
        if not callable(strategy):
            raise TypeError(f"A seat takes a function, not {strategy!r}. Get one with lab.load.")
        self.name: str = getattr(strategy, "__name__", type(strategy).__name__)
        self._strategy = strategy
        self._seat = Seat(hello)

    def move(self, game: Game) -> Move:
        return move_for(self._strategy(self._seat.view(game)))

    def observe(self, shown: Round, encoded: Raw) -> None:
        self._seat.briefing.observe(shown)

    def forfeit(self, game: Game, fault: Fault) -> str:
        raise IllegalMoveError(f"{self.name}, in seat {game.seat}, {fault.what}") from None
