"""Says what kind of slip a move was, and why the other was better."""

from arena.analysis.review.findings import Kind
from arena.analysis.review.judge import Prospect
from arena.analysis.review.pricing import Priced
from arena.perudo import words
from arena.perudo.moves import Calza, Dudo


def kind_of(move: Priced) -> Kind:
    match move.played.move, move.better.move:
        case Calza(), _:
            return "bad_calza"
        case _, Calza():
            return "missed_calza"
        case Dudo(), _:
            return "bad_dudo"
        case _, Dudo():
            return "missed_dudo"
    return "wrong_bid"


def reason_for(move: Priced) -> str:
    # The odds beside a bid in a replay go by the bidder's dice alone, so say how these differ.
    given = "Given the bidding" if move.view.bids else "As an opening"
    played, better = move.played, move.better
    return (
        f"{given}, {words.told(played.move)} {_outlook(played)}. "
        f"Better was {words.told(better.move)}, which {_outlook(better)}."
    )


def _outlook(one: Prospect) -> str:
    right, risk = words.odds(one.right), words.odds(one.risk)
    match one.move:
        case Dudo():
            return f"loses a die {risk} of the time"
        case Calza():
            return f"is right {right} of the time"
    return f"is {right} likely to hold, and leads to a lost die {risk} of the time"
