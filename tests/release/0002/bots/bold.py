"""Raises by the least that it may, up to one die more than it can see."""


def play(view):
    if view.bid:
        seen = sum(die in (1, view.bid.face) for die in view.dice)
        if view.bid.quantity > seen + 1 or len(view.bids) > 2 or not view.legal_bids:
            return "dudo"
    return min(view.legal_bids, key=lambda bid: (bid.quantity, bid.face not in view.dice, bid.face))
