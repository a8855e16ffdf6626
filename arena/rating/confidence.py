"""How sure a ranking is."""

from msgspec import Struct

# Stored with each assessment. Raise it when the figures would change, and old ones are redone.
METHOD = 1
# First place is settled when one bot is at least this likely to be the strongest.
SETTLED = 0.95


class Spread(Struct, frozen=True):
    """One bot's 95% ranges, and its chance of being the strongest."""

    win_rate_low: float
    win_rate_high: float
    rank_low: int
    rank_high: int
    p_first: float


class Confidence(Struct, frozen=True):
    """Bots are numbered as in the schedule."""

    spreads: dict[int, Spread]  # of the ranked bots
    # How many times as many games might part the two likeliest winners; None if past hoping.
    games_factor: float | None
    ahead: list[list[int]]  # the games in which one bot finished ahead of another
    cycles: list[list[int]]  # each clearly beats the next, and the last beats the first
