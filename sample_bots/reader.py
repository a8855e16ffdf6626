"""Reads opponents: learns from past reveals how many dice stand behind each player's bids."""

from collections import defaultdict

from arena.bot import Action, Bid, Dudo, View

# By seat, over all its revealed bids: the dice it held beyond the average, and the bids counted.
# Globals last for the match. The starting values are a first guess that bids are fairly honest.
surplus: dict[int, float] = defaultdict(lambda: 3.0)
bids_seen: dict[int, int] = defaultdict(lambda: 5)


def play(view: View) -> Action:
    learn(view)
    raises = [Bid(span.min, span.face) for span in view.legal]
    best = max(raises, key=lambda bid: belief(view, bid.quantity, bid.face), default=None)
    if best is None:
        return Dudo()
    if view.bid:
        dudo_wins = 1 - belief(view, view.bid.quantity, view.bid.face)
        if dudo_wins > belief(view, best.quantity, best.face):
            return Dudo()
    return best


def learn(view: View) -> None:
    for past in view.finished:
        for bid in past.bids:
            hand = past.hands[bid.seat]
            counting = {bid.face} if past.palifico else {bid.face, 1}
            held = sum(die in counting for die in hand)
            surplus[bid.seat] += held - len(hand) * len(counting) / 6
            bids_seen[bid.seat] += 1


def belief(view: View, quantity: int, face: int) -> float:
    """The chance of a bid, allowing for the extra dice of those who have bid its face."""
    backers = {bid.seat for bid in view.bids if bid.face == face} - {view.seat}
    extra = sum(surplus[seat] / bids_seen[seat] for seat in backers)
    whole, part = int(extra // 1), extra % 1
    needed = quantity - whole
    return (1 - part) * view.chance((needed, face)) + part * view.chance((needed - 1, face))
