"""Quick to call: doubts any bid that is not clearly likely."""

from arena.bot import Action, Bid, Dudo, View


def play(view: View) -> Action:
    if view.bid and (view.chance(view.bid) < 0.7 or not view.legal):
        return Dudo()
    raises = (Bid(span.min, span.face) for span in view.legal)
    return max(raises, key=lambda bid: (view.chance(bid), view.dice.count(bid.face)))
