"""Bids the face that it holds most of, and takes everyone else to be as honest."""

from arena.bot import Action, Bid, Dudo, View


def play(view: View) -> Action:
    # Whoever made the last bid presumably holds one more of that face than chance would give.
    if view.bid and (view.chance((view.bid.quantity - 1, view.bid.face)) < 0.5 or not view.legal):
        return Dudo()
    best = max(view.legal, key=lambda span: (view.dice.count(span.face), -span.min))
    raises = [Bid(span.min, span.face) for span in view.legal]
    favourite = Bid(best.min, best.face)
    return favourite if view.chance(favourite) > 0.5 else max(raises, key=view.chance)
