"""Runs to sixes and aces, where the next player has the fewest raises, whatever it holds."""

from arena.bot import Action, Bid, Dudo, View


def play(view: View) -> Action:
    raises = [Bid(span.min, span.face) for span in view.legal]
    squeezes = [bid for bid in raises if bid.face in (1, 6) and view.chance(bid) > 0.55]
    if squeezes:
        return max(squeezes, key=view.chance)
    if view.bid and (view.chance(view.bid) < 0.33 or not raises):
        return Dudo()
    return max(raises, key=view.chance)
