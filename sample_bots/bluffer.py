"""Often bids a face that it doesn't hold, to mislead bots that believe bids."""

import random

from arena.bot import Action, Bid, Dudo, View

BLUFF_RATE = 0.35


def play(view: View) -> Action:
    if view.bid and (view.chance(view.bid) < 0.3 or not view.legal):
        return Dudo(say="I don't believe you.")
    raises = [Bid(span.min, span.face) for span in view.legal]
    # A bluff has to be plausible, or the next player just calls it.
    bluffs = [bid for bid in raises if bid.face not in view.dice and view.chance(bid) > 0.4]
    if bluffs and random.random() < BLUFF_RATE:
        bluff = random.choice(bluffs)
        return Bid(bluff.quantity, bluff.face, say="Trust me.")
    return max(raises, key=view.chance)
