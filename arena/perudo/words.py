"""Bids, odds and rounds as people say them."""

import re
from collections.abc import Sequence

from arena.perudo.moves import Bid, Calza, Dudo, ForfeitEnd, Move, PlacedBid, Round
from arena.perudo.rules import FACES

_NUMBERS = (
    *("zero", "one", "two", "three", "four", "five", "six"),
    *("seven", "eight", "nine", "ten", "eleven", "twelve"),
)
_TEENS = ("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
_VALUES = {
    word + plural: value
    for value, word in enumerate((*_NUMBERS, *_TEENS, "twenty"))
    for plural in ("", "s", "es")
} | {"a": 1, "an": 1, "ace": 1, "aces": 1}


def number(value: int) -> str:
    return _NUMBERS[value] if 0 <= value < len(_NUMBERS) else _digits(value)


def is_number(word: str) -> bool:
    """Say whether a word may be a quantity or a face, as "three" and "4s" are."""
    return word[:1].isdigit() or word in _NUMBERS


def bid(quantity: int, face: int) -> str:
    """Put a bid in words, as in "three 4s". The numbers may be any that a bot sent."""
    if face not in FACES:
        return f"{number(quantity)} of face {_digits(face)}"
    return f"{number(quantity)} {face}{'' if quantity == 1 else 's'}"


def told(move: Move | PlacedBid) -> str:
    if isinstance(move, Bid | PlacedBid):
        return bid(move.quantity, move.face)
    return "dudo" if isinstance(move, Dudo) else "calza"


def odds(chance: float) -> str:
    """Write the chance that a bid holds, which must not have been rounded before."""
    return f"{chance:.0%}"


def round_name(index: int) -> str:
    """Name a round. People count them from 1, and records and views from 0."""
    return f"round {index + 1}"


def verdict(finished: Round, names: Sequence[str], most_dice: int) -> str:
    """Say how a round ended, in a sentence."""
    end = finished.end
    if isinstance(end, ForfeitEnd):
        return f"{names[end.seat]} is out, and the round is void."
    found = f"There {'is' if end.count == 1 else 'are'} {bid(end.count, finished.bids[-1].face)}"
    if end.loser is not None:
        last = len(finished.hands[end.loser]) == 1
        fate = "loses its last die and is out" if last else "loses a die"
        return f"{found}, so {names[end.loser]} {fate}."
    full = len(finished.hands[end.seat]) == most_dice
    return f"{found}, so {names[end.seat]} {'keeps its dice' if full else 'regains a die'}."


def move(typed: str) -> Move | None:
    """Read a move such as "3 4", "3x4", "three fours", "two aces" or "dudo", or return None."""
    said = re.findall(
        r"(?<![0-9a-z])-|[0-9]{1,3}|[a-z]+", re.sub(r"(?<=[0-9])'?s\b", "", typed.casefold())
    )
    said = [word for word in said if word not in ("bid", "x", "of")]
    if said in (["dudo"], ["d"], ["liar"], ["doubt"]):
        return Dudo()
    if said in (["calza"], ["c"], ["exact"]):
        return Calza()
    numbers = [int(word) if word.isdecimal() else _VALUES.get(word) for word in said]
    match numbers:
        case [int(quantity), int(face)]:
            return Bid(quantity, face)
    return None


def _digits(value: int) -> str:
    return str(value) if abs(value) < 10**9 else "(a vast number)"
