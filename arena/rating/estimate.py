"""What the games say of each bot, and the ranking that is read from it.

`fit` turns games into an `Estimate`, which is slow, so the estimate is stored. `rank` turns the
estimate into a `Ranking` of whichever bots are wanted, at every read. The order, the intervals,
the ranges of ranks and the chances of being strongest all come from that one estimate.

This module imports no NumPy, which is slow to load.
"""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from arena.rating.tally import Outcome

# Stored with each estimate. Raise it when the figures would change, and old ones are redone.
METHOD = 2
# First place is settled when one bot is at least this likely to be the strongest.
SETTLED = 0.95
# A bot with fewer games than this is marked as provisional.
PROVISIONAL_GAMES = 50

# What counts in a game: every finishing place, or only who won.
Score = Literal["places", "wins"]


class Part(Struct, frozen=True):
    """The games that some bots played among themselves: a stage, or one tie of a bracket."""

    bots: Sequence[int]
    outcomes: Iterable[Outcome]
    is_tie: bool = False


class Estimate(Struct, frozen=True):
    """The fitted figures of the ranked bots. Each list and matrix is in the order of `bots`."""

    bots: list[int]
    against_fixed: bool  # whether there were fixed opponents, whose log strength is 0
    log_strengths: list[float | None]  # None for a bot with no game that the model counts
    covariance: bytes  # of the log strengths: its lower triangle by rows, as little-endian doubles
    always_forfeits: list[bool]
    mean_places: list[float | None]  # None for a bot with no games
    win_rate_lows: list[float]
    win_rate_highs: list[float]
    ahead: list[list[int]]  # the games in which the row's bot finished ahead of the column's
    beats: list[list[int]]  # the numbers of the bots that each clearly beats, head to head


class Ranked(Struct, frozen=True):
    """One bot's place in a ranking. Each `_low` and `_high` bound a 95% interval."""

    bot: int
    rank: int
    rank_low: int
    rank_high: int
    p_first: float  # its chance of being the strongest
    # Its chance of finishing ahead of an opponent; None with no games, or nobody to compare with.
    strength: float | None
    strength_low: float | None
    strength_high: float | None
    mean_place: float | None
    win_rate_low: float
    win_rate_high: float


class Ranking(Struct, frozen=True):
    """Some bots in order of strength, with their head-to-head record."""

    rows: list[Ranked]  # best first; ties in the order in which the bots were given
    ahead: list[list[int]]  # in the rows' order: the games in which one finished ahead of another
    cycles: list[list[int]]  # of bot numbers: each clearly beats the next, and the last the first
    # How many times as many games might part the two likeliest winners; None if past hoping.
    games_factor: float | None
