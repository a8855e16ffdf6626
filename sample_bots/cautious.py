"""Never claims more than it expects to be there, and doubts anyone who does."""

from arena.bot import Action, Dudo, View


def play(view: View) -> Action:
    if view.bid and view.bid.quantity > expected(view, view.bid.face) + 0.5:
        return Dudo()
    for bid in view.legal_bids:  # lowest first
        if bid.quantity <= expected(view, bid.face):
            return bid
    return Dudo() if view.bid else view.legal_bids[0]


def expected(view: View, face: int) -> float:
    """The dice in hand that count as `face`, and the average among those we can't see."""
    hidden = view.total_dice - len(view.dice)
    if face == 1 or view.palifico:
        return view.dice.count(face) + hidden / 6
    return view.dice.count(face) + view.dice.count(1) + hidden / 3
