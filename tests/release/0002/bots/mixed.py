"""Goes by its seed and by the match so far, so a change to either shows in its games."""

from arena.bot import Bid


def play(view):
    lot = view.seed + len(view.history) + len(view.bids)
    if view.bid and (lot % 3 == 0 or not view.legal_bids):
        return "calza" if "calza" in view.calls and lot % 2 else "dudo"
    quantity, face = sorted((bid.quantity, bid.face) for bid in view.legal_bids)[:3][-(lot % 2)]
    return Bid(quantity, face, say="¡Olé!" if lot % 5 == 0 else None)
