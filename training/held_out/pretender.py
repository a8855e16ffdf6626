"""Rerolls two of its dice in its head each round, and bids that hand, but calls by the real one."""

import random
from math import comb

from arena.bot import Action, Bid, Dudo, View

story: list[int] = []


def play(view: View) -> Action:
    if all(bid.seat != view.seat for bid in view.bids):
        kept = random.sample(view.dice, max(1, len(view.dice) - 2))
        story[:] = kept + random.choices(range(1, 7), k=len(view.dice) - len(kept))
    if view.bid and (view.chance(view.bid) < 0.38 or not view.legal):
        return Dudo()
    raises = [Bid(span.min, span.face) for span in view.legal]
    possible = [bid for bid in raises if view.chance(bid) > 0] or raises
    return max(possible, key=lambda bid: chance_in_story(view, bid))


def chance_in_story(view: View, bid: Bid) -> float:
    counting = {bid.face} if view.palifico else {bid.face, 1}
    needed = max(0, bid.quantity - sum(die in counting for die in story))
    hidden, p = view.total_dice - len(view.dice), len(counting) / 6
    return sum(comb(hidden, k) * p**k * (1 - p) ** (hidden - k) for k in range(needed, hidden + 1))
