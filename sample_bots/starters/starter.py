"""A Perudo bot. The arena calls `play` at each of its turns."""

import random

from arena.bot import Action, Bid, Dudo, View


def play(view: View) -> Action:
    # view.dice is your hand, and view.bid is the last bid, or None if you open.
    # view.chance(bid) is the probability that a bid holds, given your own dice.
    if view.bid and (view.chance(view.bid) < 0.25 or not view.legal):
        return Dudo()

    # view.legal gives, for each face that you may bid, the lowest and highest quantity.
    raises = [Bid(span.min, span.face) for span in view.legal]
    likely = [bid for bid in raises if view.chance(bid) > 0.5]
    return random.choice(likely or raises)
