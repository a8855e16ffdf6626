"""Raises whatever face was bid, by one, so that its own bids give nothing away."""

import random

from arena.bot import Action, Bid, Dudo, View


def play(view: View) -> Action:
    raises = [Bid(span.min, span.face) for span in view.legal]
    if not view.bid:
        return random.choice(raises)
    echo = Bid(view.bid.quantity + 1, view.bid.face)
    if echo in raises and view.chance(echo) > 0.4:
        return echo
    if raises and view.chance(view.bid) > 0.3:
        return max(raises, key=view.chance)
    return Dudo()
