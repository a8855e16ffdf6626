"""Plays by exact odds: doubts an unlikely bid, and otherwise makes the likeliest raise."""

from arena.bot import Action, Bid, Calza, Dudo, View

DOUBT_BELOW = 0.4


def play(view: View) -> Action:
    if view.bid:
        holds = view.chance(view.bid)
        if holds < DOUBT_BELOW or not view.legal:
            return Dudo()
        exactly = holds - view.chance((view.bid.quantity + 1, view.bid.face))
        if "calza" in view.calls and exactly > 0.4 and len(view.dice) < view.rules.dice:
            return Calza()
    # On each face, the lowest legal quantity is the likeliest.
    return max((Bid(span.min, span.face) for span in view.legal), key=view.chance)
