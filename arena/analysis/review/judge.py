"""Asks the champion's network about a seat's moves. It is shown the seat's views and no more."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from msgspec import Struct

from arena.analysis.review.champion import WEIGHTS, features, habits, network
from arena.bot import View
from arena.perudo.moves import Bid, Calza, Dudo, Move
from arena.recorded.views import decisions
from arena.records import GameRecord

_AT_ONCE = 256


class Prospect(Struct, frozen=True):
    """What a move may lead to, as far as its player can know."""

    move: Move
    right: float  # the chance that a bid holds, or that a call is right
    risk: float  # of losing a die in this round


class Judged(Struct, frozen=True):
    view: View
    played: Prospect
    sound: list[Prospect]  # the moves that the champion would consider


def judged_moves(record: GameRecord, seat: int) -> Iterator[Judged]:
    """Judge each of a seat's moves. Opponents are read from this game alone.

    So a move has the same price wherever it is shown, whatever other games are at hand.
    """
    turns = _described(record, seat)
    while batch := list(islice(turns, _AT_ONCE)):
        views, moves, choices = zip(*batch, strict=True)
        choice = network.Choice(
            *(np.concatenate(part, axis=-1) for part in zip(*choices, strict=True))
        )
        outputs = network.forward(WEIGHTS, choice).outputs
        judged = network.judge(outputs, choice)
        sound = network.without_slips(judged.policy) > 0

        # The network weighs five quantities on a face. A bid of another takes the nearest's place.
        places, chances = [], choice.chances.copy()
        for at, (view, move) in enumerate(zip(views, moves, strict=True)):
            places.append(_place_of(move, choice.quantities[:, at], choice.legal[:, at]))
            if isinstance(move, Bid):
                chances[places[-1], at] = view.chance(move)
        as_played = network.judge(outputs, choice._replace(chances=chances))

        for at, (view, move, place) in enumerate(zip(views, moves, places, strict=True)):
            options = [
                _prospect(_move_at(one, choice.quantities[one, at]), judged, one, at)
                for one in np.flatnonzero(sound[:, at]).tolist()
            ]
            if "calza" in view.calls:
                options.append(_calza(view, judged.holds[:, at]))
            is_calza = isinstance(move, Calza)
            played = options[-1] if is_calza else _prospect(move, as_played, place, at)
            yield Judged(view, played, options)


def _described(record: GameRecord, seat: int) -> Iterator[tuple[View, Move, "network.Choice"]]:
    by_seat = [habits.Habits() for _ in record.bots]
    for view, move, _ in decisions(record, seat):
        for past in view.finished:
            habits.learn(by_seat, past)
        if move is not None:
            yield view, move, features.describe(view, by_seat)


def _place_of(move: Move, quantities: "network.Array", legal: "network.Array") -> int:
    if not isinstance(move, Bid):
        return network.DUDO
    on_face = [place for place in range(move.face - 1, network.DUDO, 6) if legal[place]]
    return min(on_face, key=lambda place: (abs(quantities[place] - move.quantity), -place))


def _move_at(place: int, quantity: int) -> Move:
    return Dudo() if place == network.DUDO else Bid(int(quantity), place % 6 + 1)


def _prospect(move: Move, judged: "network.Judgement", place: int, at: int) -> Prospect:
    holds = float(judged.holds[place, at])
    right = holds if isinstance(move, Bid) else 1 - holds
    return Prospect(move, right, float(judged.risk[place, at]))


def _calza(view: View, holds: "network.Array") -> Prospect:
    assert view.bid
    # The first place for a face is the standing bid with one die more, if there are that many.
    more = holds[view.bid.face - 1] if view.bid.quantity < view.total_dice else 0
    exact = max(float(holds[network.DUDO] - more), 0.0)
    return Prospect(Calza(), exact, 1 - exact)
