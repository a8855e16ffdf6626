"""Bluffs most of the time, on the face that it holds least of."""

import random

from arena.bot import Action, Bid, Dudo, View


def play(view: View) -> Action:
    if view.bid and (view.chance(view.bid) < 0.35 or not view.legal):
        return Dudo()
    raises = [Bid(span.min, span.face) for span in view.legal]
    plausible = [bid for bid in raises if view.chance(bid) > 0.45]
    if plausible and random.random() < 0.75:
        return min(plausible, key=lambda bid: (view.dice.count(bid.face), random.random()))
    return max(raises, key=view.chance)
