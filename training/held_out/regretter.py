"""Fights the last war: calls later after a wrong call, and sooner after being caught raising."""

import random

from arena.bot import Action, Bid, Calza, Dudo, View

STEP = 0.08
doubt_below = 0.4


def play(view: View) -> Action:
    global doubt_below
    for past in view.finished:
        if past.end.type == "dudo" and past.end.loser == view.seat:
            change = -STEP if past.end.seat == view.seat else STEP
            doubt_below = min(0.7, max(0.1, doubt_below + change))
    if view.bid:
        holds = view.chance(view.bid)
        if holds < doubt_below or not view.legal:
            return Dudo()
        exactly = holds - view.chance((view.bid.quantity + 1, view.bid.face))
        if "calza" in view.calls and exactly > 0.45 and len(view.dice) < view.rules.dice:
            return Calza()
    raises = [Bid(span.min, span.face) for span in view.legal]
    best = max(map(view.chance, raises))
    return random.choice([bid for bid in raises if view.chance(bid) >= best - 0.1])
