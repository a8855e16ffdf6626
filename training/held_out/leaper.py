"""Leaps straight to the number that it expects of its best face, to leave no room above."""

from arena.bot import Action, Bid, Dudo, View


def play(view: View) -> Action:
    likely = [bid for bid in view.legal_bids if view.chance(bid) >= 0.5]
    if likely:
        return likely[-1]
    safest = max((Bid(span.min, span.face) for span in view.legal), key=view.chance, default=None)
    if safest and (not view.bid or view.chance(safest) > 1 - view.chance(view.bid)):
        return safest
    return Dudo()
