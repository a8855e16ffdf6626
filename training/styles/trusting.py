"""Believes every bid: each one is another die of that face in the bidder's hand."""

from collections import Counter

from arena.bot import Action, Bid, Dudo, View


def play(view: View) -> Action:
    raises = [Bid(span.min, span.face) for span in view.legal]
    if view.bid and (belief(view, Bid(view.bid.quantity, view.bid.face)) < 0.4 or not raises):
        return Dudo()
    return max(raises, key=lambda bid: belief(view, bid))


def belief(view: View, bid: Bid) -> float:
    claims = Counter(made.seat for made in view.bids if made.face == bid.face)
    del claims[view.seat]
    extra = sum(min(times, view.dice_counts[seat] / 2) for seat, times in claims.items())
    return view.chance((bid.quantity - int(extra + 0.5), bid.face))
