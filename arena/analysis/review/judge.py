"""Asks the champion's network about a seat's moves. It is shown the seat's views and no more."""

from collections.abc import Iterator
from copy import deepcopy
from itertools import islice

import numpy as np
from msgspec import Struct

from arena.analysis.review.champion import WEIGHTS, features, habits, network
from arena.analysis.review.memory import InMatch
from arena.bot import View
from arena.perudo.bidding import chance
from arena.perudo.moves import Bid, Dudo, Move
from arena.recorded.views import decisions

_AT_ONCE = 256


class Prospect(Struct, frozen=True):
    """What a move may lead to, as far as its player can know."""

    move: Move
    right: float  # the chance that a bid holds, or that a call is right
    risk: float  # of losing a die in this round


class Judged(Struct, frozen=True):
    view: View
    played: Prospect
    options: list[Prospect]  # the moves that the network would consider


def judged_moves(game: InMatch, seat: int) -> Iterator[Judged]:
    turns = _described(game, seat)
    while batch := list(islice(turns, _AT_ONCE)):
        views, moves, choices = zip(*batch, strict=True)
        choice = network.Choice(
            *(np.concatenate(part, axis=-1) for part in zip(*choices, strict=True))
        )
        judged = network.assess(WEIGHTS, choice)
        considered = network.without_slips(judged.policy) > 0
        for at, (view, move) in enumerate(zip(views, moves, strict=True)):
            quantities = choice.quantities[:, at]
            options = [
                _weighed(place, quantities[place], judged, at)
                for place in np.flatnonzero(considered[:, at]).tolist()
            ]
            if isinstance(move, Bid):
                played = _any_bid(view, move, choice, judged, at)
            else:
                call = network.DUDO if isinstance(move, Dudo) else network.CALZA
                played = _weighed(call, 0, judged, at)
            yield Judged(view, played, options)


def _described(game: InMatch, seat: int) -> Iterator[tuple[View, Move, "network.Choice"]]:
    assert game.known
    by_seat = deepcopy(game.known)
    for view, move, _ in decisions(game.record, seat):
        for past in view.finished:
            habits.learn(by_seat, past)
        if move is not None:
            yield view, move, features.describe(view, by_seat)


def _weighed(place: int, quantity: int, judged: "network.Judgement", at: int) -> Prospect:
    holds, risk = float(judged.holds[place, at]), float(judged.risk[place, at])
    right = 1 - holds if place == network.DUDO else holds
    return Prospect(features.move_at(place, int(quantity)), right, risk)


def _any_bid(
    view: View, bid: Bid, choice: "network.Choice", judged: "network.Judgement", at: int
) -> Prospect:
    """The network weighs five quantities on each face. Any other is judged from the nearest."""
    on_face = [place for place in range(bid.face - 1, network.DUDO, 6) if choice.legal[place, at]]
    place = min(on_face, key=lambda one: (abs(choice.quantities[one, at] - bid.quantity), one))
    near = Bid(int(choice.quantities[place, at]), bid.face)
    if near == bid:
        return _weighed(place, bid.quantity, judged, at)
    # The bidding moves the odds of both alike.
    evidence = _odds(float(judged.holds[place, at])) / _odds(view.chance(near))
    likelier = evidence * view.chance(bid)
    holds = likelier / (likelier + 1 - view.chance(bid))
    # A false bid goes undoubted only so far as it looks likely to those who can't see this hand.
    looks, near_looks = (
        chance(one.quantity, one.face, (), view.total_dice, view.palifico) for one in (bid, near)
    )
    escapes = (1 - judged.risk_if_false[place, at]) * min(looks / near_looks, 1)
    risk = holds * judged.risk_if_true[place, at] + (1 - holds) * (1 - escapes)
    return Prospect(bid, holds, float(risk))


def _odds(probability: float) -> float:
    bounded = min(max(probability, 1e-6), 1 - 1e-6)
    return bounded / (1 - bounded)
