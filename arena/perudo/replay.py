"""Plays a game again from its record."""

from collections.abc import Iterable, Iterator

from arena.perudo.game import Game
from arena.perudo.moves import Bid, Calza, Dudo, DudoEnd, ForfeitEnd, Move, Round

Step = Move | ForfeitEnd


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
