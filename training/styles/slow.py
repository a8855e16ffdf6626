"""Slow to call: doubts only a bid that is all but impossible."""

from arena.bot import Action, Bid, Dudo, View


def play(view: View) -> Action:
    if view.bid and (view.chance(view.bid) < 0.1 or not view.legal):
        return Dudo()
    raises = (Bid(span.min, span.face) for span in view.legal)
    return max(raises, key=lambda bid: (view.chance(bid), view.dice.count(bid.face)))
