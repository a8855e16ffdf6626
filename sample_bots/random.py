"""Plays any legal move. The floor that every other bot should beat."""

import random

from arena.bot import Action, View


def play(view: View) -> Action:
    # The arena seeds `random` for each game, so even this bot is repeatable.
    if view.calls and (not view.legal or random.random() < 0.25):
        return random.choice(view.calls)
    return random.choice(view.legal_bids)
