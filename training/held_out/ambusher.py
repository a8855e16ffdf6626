"""Keeps quiet about its best face on its first turn of a round, and springs it on the next."""

from arena.bot import Action, Bid, Dudo, View


def play(view: View) -> Action:
    raises = [Bid(span.min, span.face) for span in view.legal]
    if not raises:
        return Dudo()
    secret = max(range(2, 7), key=lambda face: (view.dice.count(face), face))
    if any(bid.seat == view.seat for bid in view.bids):
        springs = [bid for bid in view.legal_bids if bid.face == secret and view.chance(bid) > 0.6]
        if springs:
            return springs[-1]
    else:
        decoys = [bid for bid in raises if bid.face not in (1, secret) and view.chance(bid) > 0.55]
        if decoys:
            return min(decoys)
    if view.bid and view.chance(view.bid) < 0.35:
        return Dudo()
    return max(raises, key=view.chance)
