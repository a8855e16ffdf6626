"""Bids as people say them."""

from arena.perudo.rules import FACES

_NUMBERS = (
    *("zero", "one", "two", "three", "four", "five", "six"),
    *("seven", "eight", "nine", "ten", "eleven", "twelve"),
)


def number(value: int) -> str:
    return _NUMBERS[value] if 0 <= value < len(_NUMBERS) else _digits(value)


def bid(quantity: int, face: int) -> str:
    """As in "three 4s". The numbers may be any that a bot sent."""
    if face not in FACES:
        return f"{number(quantity)} of face {_digits(face)}"
    return f"{number(quantity)} {face}{'' if quantity == 1 else 's'}"


def _digits(value: int) -> str:
    return str(value) if abs(value) < 10**9 else "(a vast number)"
