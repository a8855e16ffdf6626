"""Plays straight and calls late while it is ahead, and lies and calls early once it is behind."""

import random

from arena.bot import Action, Bid, Dudo, View


def play(view: View) -> Action:
    behind = len(view.dice) < max(view.dice_counts)
    if view.bid and (view.chance(view.bid) < (0.45 if behind else 0.2) or not view.legal):
        return Dudo()
    ranked = sorted((Bid(span.min, span.face) for span in view.legal), key=view.chance)
    if behind and random.random() < 0.5:
        return random.choice(ranked[-3:])
    return ranked[-1]
