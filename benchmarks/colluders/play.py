"""Plays the arena's own schedule in this process, where an illegal move forfeits the game."""

import random
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Raw

from arena.bot._actions import move_for
from arena.formats.base import PlannedMatch
from arena.formats.round_robin import RoundRobin
from arena.perudo.deal import KeyedDeal
from arena.perudo.game import Game
from arena.perudo.moves import Move, Round
from arena.perudo.rules import Rules
from arena.protocol import Hello, greeting
from arena.recorded.views import Seat
from arena.referee import loop
from arena.referee.faults import Fault
from benchmarks.colluders.honest import Maker

Played = tuple[PlannedMatch, list[Game]]


def schedule(bots: int, seats: int, games: int, seed: int) -> list[PlannedMatch]:
    """Draw a round-robin in which each bot has at least so many games."""
    return list(RoundRobin.sized(bots, seats, games).draw(True, random.Random(seed)))


def play(
    bots: Sequence[Maker], matches: Iterable[PlannedMatch], rules: Rules, seed: int
) -> Iterator[Played]:
    for match in matches:
        seats = len(match.seating)
        players = [
            _Player(bots[bot], greeting(rules, seat, seats, match.games, 1.0))
            for seat, bot in enumerate(match.seating)
        ]
        games = []
        for number in range(match.games):
            game = Game(
                rules, seats, KeyedDeal(f"{seed} {match.deal_set} {number}".encode()), number
            )
            random.seed(game.seeds[0] + match.number)
            loop.play_game(game, players)
            games.append(game)
        yield match, games


class _Player(loop.Player):
    def __init__(self, maker: Maker, hello: Hello) -> None:
        self._maker = maker
        self._hello = hello
        self._forfeited = True

    def begin_game(self) -> None:
        if self._forfeited:  # As in the arena, a fault costs a bot its memory.
            self._strategy, self._seat = self._maker(), Seat(self._hello)
        self._forfeited = False

    def move(self, game: Game) -> Move:
        return move_for(self._strategy(self._seat.view(game)))

    def observe(self, shown: Round, encoded: Raw) -> None:
        self._seat.briefing.observe(shown)

    def forfeit(self, game: Game, fault: Fault) -> str:
        self._forfeited = True
        return fault.what
