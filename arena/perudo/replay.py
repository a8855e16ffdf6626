"""Plays a game again from its record."""

from collections.abc import Iterable, Iterator, Sequence

from arena.perudo.game import Game
from arena.perudo.moves import Bid, Calza, Dudo, DudoEnd, ForfeitEnd, Hand, Move, Round

Step = Move | ForfeitEnd


class RecordedDeal:
    """The chance that a game's record shows."""

    def __init__(self, rounds: Sequence[Round], seeds: Sequence[int]) -> None:
        self._rounds = rounds
        self._seeds = seeds

    def opener(self, players: int) -> int:
        first = self._rounds[0]
        return first.bids[0].seat if first.bids else first.end.seat

    def hands(self, round_number: int, dice_counts: tuple[int, ...]) -> tuple[Hand, ...]:
        return self._rounds[round_number].hands

    def seed(self, seat: int) -> int:
        return self._seeds[seat]


def steps(rounds: Iterable[Round]) -> Iterator[Step]:
    """What the players did, in order. All else in a record follows from these and the deal."""
    for finished in rounds:
        yield from (Bid(bid.quantity, bid.face, bid.say) for bid in finished.bids)
        end = finished.end
        if isinstance(end, ForfeitEnd):
            yield end
        else:
            yield Dudo(end.say) if isinstance(end, DudoEnd) else Calza(end.say)


def take(game: Game, step: Step) -> Round | None:
    if isinstance(step, ForfeitEnd):
        return game.forfeit(step.fault, step.message)
    return game.play(step)
