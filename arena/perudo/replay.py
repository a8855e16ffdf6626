"""Plays a game again from its record."""

from collections.abc import Iterator, Sequence

from msgspec import json

from arena.perudo import words
from arena.perudo.game import Game, IllegalMoveError
from arena.perudo.moves import Bid, Calza, Dudo, DudoEnd, ForfeitEnd, Hand, Move, Round
from arena.perudo.rules import FACES

Step = Move | ForfeitEnd


class RecordedDeal:
    """Deals what a game's record shows. Raises `IndexError` or `ValueError` where it can't."""

    def __init__(self, rounds: Sequence[Round], seeds: Sequence[int]) -> None:
        self._rounds = rounds
        self._seeds = seeds

    def opener(self, players: int) -> int:
        first = self._rounds[0]
        return first.bids[0].seat if first.bids else first.end.seat

    def hands(self, round_number: int, dice_counts: tuple[int, ...]) -> tuple[Hand, ...]:
        hands = self._rounds[round_number].hands
        if tuple(map(len, hands)) != dice_counts or not set().union(*hands) <= set(FACES):
            raise ValueError(f"No roll could give the dice of {words.round_name(round_number)}.")
        return hands

    def seed(self, seat: int) -> int:
        return self._seeds[seat]


def replay(game: Game, recorded: Round) -> Iterator[Step]:
    """Play a recorded round on the game, and yield each step just before it is taken.

    All else in a record follows from these steps and the deal.
    """
    for placed in recorded.bids:
        yield (bid := Bid(placed.quantity, placed.face, placed.say))
        game.play(bid)
    end = recorded.end
    if isinstance(end, ForfeitEnd):
        yield end
        game.forfeit(end.fault, end.message)
    else:
        yield (call := Dudo(end.say) if isinstance(end, DudoEnd) else Calza(end.say))
        game.play(call)


def flaw(game: Game, rounds: Sequence[Round]) -> str | None:
    """Play the recorded rounds on a new game, and say how they first differ from it, if they do."""
    for number, recorded in enumerate(rounds):
        if game.over:
            return "it goes on after it was won"
        if recorded.hands != game.hands:
            return f"the dice of {words.round_name(number)} are not the seed's"
        try:
            list(replay(game, recorded))
        except IllegalMoveError:
            return f"{words.round_name(number)} holds an illegal move"
        # Bids compare by quantity and face alone, so rounds are compared as they are written.
        if json.encode(game.rounds[-1]) != json.encode(recorded):
            return f"{words.round_name(number)} is not as the rules judge it"
    return None if game.over else "it stops before it is won"
