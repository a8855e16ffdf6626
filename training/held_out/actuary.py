"""Trusts records over theory: tallies how often each seat has had the dice that a bid needed."""

from collections import defaultdict

from arena.bot import Action, Bid, Dudo, View

# By bidder, dice hidden from us, and how many of those had to match: whether each such bid held.
records: dict[tuple[int, int, int], list[bool]] = defaultdict(list)


def play(view: View) -> Action:
    for past in view.finished:
        mine = past.hands[view.seat]
        table = tuple(die for hand in past.hands for die in hand)
        for bid in past.bids:
            needed = bid.quantity - count(mine, bid.face, past.palifico)
            held = count(table, bid.face, past.palifico) >= bid.quantity
            records[bid.seat, len(table) - len(mine), needed].append(held)
    raises = [Bid(span.min, span.face) for span in view.legal]
    if view.bid:
        needed = view.bid.quantity - count(view.dice, view.bid.face, view.palifico)
        cases = records[view.bid.seat, view.total_dice - len(view.dice), needed]
        # The exact odds count as three cases, so that a thin record can't mislead it much.
        holds = (sum(cases) + 3 * view.chance(view.bid)) / (len(cases) + 3)
        if not raises or 1 - holds > max(map(view.chance, raises)):
            return Dudo()
    return max(raises, key=view.chance)


def count(dice: tuple[int, ...], face: int, palifico: bool) -> int:
    return sum(die == face or (die == 1 and not palifico) for die in dice)
