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
    return f"{_outlook(move.played)}. Better was {_outlook(move.better, False)}."


def _outlook(one: Prospect, played: bool = True) -> str:
    told, right, risk = words.told(one.move), words.odds(one.right), words.odds(one.risk)
    name = told.capitalize() if played else f"{told}, which"
    match one.move:
        case Dudo():
            return f"{name} loses a die {risk} of the time"
        case Calza():
            return f"{name} is right {right} of the time"
    return f"{name} is {right} likely to hold, and leads to a lost die {risk} of the time"
