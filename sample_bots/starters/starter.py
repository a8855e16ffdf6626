"""A Perudo bot. The arena calls `play` at each of its turns."""

import random

from arena.bot import Action, Bid, Dudo, View


def play(view: View) -> Action:
    # view.dice is your hand. view.bid is the last bid, or None if you open.
    # view.chance(bid) is how likely a bid is to hold, given your own dice.
    if view.bid and (view.chance(view.bid) < 0.25 or not view.legal):
        return Dudo()

    # view.legal has the lowest and highest quantity for each face.
    raises = [Bid(span.min, span.face) for span in view.legal]
    likely = [bid for bid in raises if view.chance(bid) > 0.5]
    return random.choice(likely or raises)
