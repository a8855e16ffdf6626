"""The one game loop, for processes, functions and people alike. It needs no sandbox."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from msgspec import Raw, json

from arena.perudo.game import Game, IllegalMoveError
from arena.perudo.moves import Move, Round
from arena.protocol import shown_to_bots
from arena.referee.faults import Fault


class Player(ABC):
    """Sits in a seat. One that remembers nothing and never errs needs only `move`."""

    @abstractmethod
    def move(self, game: Game) -> Move:
        """Choose the move of the seat on turn, or raise `Fault`."""

    def begin_game(self) -> None:  # noqa: B027
        """Get ready for a new game."""

    def observe(self, shown: Round, encoded: Raw) -> None:  # noqa: B027
        """Take a finished round as bots may see it, and the same in JSON."""

    def forfeit(self, game: Game, fault: Fault) -> str:
        """Take the blame, and return the sentence for the record."""
        raise AssertionError(f"Seat {game.seat}, which cannot err, {fault.what}")


def play_game(
    game: Game, players: Sequence[Player], watch: Callable[[Round | None], None] | None = None
) -> None:
    """Play the game to its end. `watch` is called after each move, with any round that it ended."""
    for player in players:
        player.begin_game()
    while not game.over:
        player = players[game.seat]
        try:
            move = player.move(game)
            try:  # apart, since a function may try illegal moves on games of its own
                finished = game.play(move)
            except IllegalMoveError as error:
                raise Fault("illegal", str(error)) from None
        except Fault as fault:
            finished = game.forfeit(fault.kind, player.forfeit(game, fault))
        if watch:
            watch(finished)
        if finished:
            shown = shown_to_bots(finished, game.rules)
            encoded = Raw(json.encode(shown))
            for player in players:
                player.observe(shown, encoded)
