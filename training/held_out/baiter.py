"""Fishes for wrong calls, with the sound bid that looks least likely to one who sees no dice."""

from math import comb

from arena.bot import Action, Bid, Dudo, View

SOUND = 0.65


def play(view: View) -> Action:
    baits = [bid for bid in view.legal_bids if view.chance(bid) >= SOUND]
    if baits:
        highest = {bid.face: bid for bid in baits}
        return max(highest.values(), key=lambda bid: view.chance(bid) - looks(view, bid))
    if view.bid and (view.chance(view.bid) < 0.45 or not view.legal):
        return Dudo()
    return max((Bid(span.min, span.face) for span in view.legal), key=view.chance)


def looks(view: View, bid: Bid) -> float:
    """The chance of a bid to an onlooker."""
    n, p = view.total_dice, 1 / 6 if view.palifico or bid.face == 1 else 1 / 3
    return 1 - sum(comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(bid.quantity))
