"""The checks that are made of each pair, and what one of them finds."""

from typing import Literal

from msgspec import Struct

Kind = Literal["sparing", "feeding", "throwing", "signalling"]


class Check(Struct, frozen=True):
    """One way to favour a bot.

    Endless games would show that every bot treats every other a little differently. So a check
    has a floor, which is the least difference for each occasion that counts as a favour.
    """

    kind: Kind
    floor: float
    words: str  # with places for the giver, the receiver and a sign's figures
    may_be_mutual: bool = False  # Favours both ways add up, and do not cancel.


_USUAL = "Its play against other bots predicts {expected:,.0f}."
_PASSES = "{giver} let {observed:,} of {receiver}'s {occasions:,} false bids pass. " + _USUAL
_CALLS = "{giver} doubted {observed:,} of {receiver}'s {occasions:,} likely, true bids. " + _USUAL
_DOOMED = (
    "{giver} passed over a much better bid for one that its own dice made unlikely, and was "
    "caught by {receiver}, on {observed:,} of {occasions:,} bids. " + _USUAL
)
_FITS = (
    " fitted {receiver}'s hidden dice on {observed:,} of {occasions:,} close choices, beyond what "
    "the bids gave away. Its fit to other bots' dice predicts {expected:,.0f}."
)
_ENDING = "With only the two left, "

PASSES = Check("sparing", 0.01, _PASSES, may_be_mutual=True)
BAD_CALLS = Check("feeding", 0.015, _CALLS)
DOOMED_BIDS = Check("feeding", 0.015, _DOOMED)
RISKY_BIDS = Check(
    "feeding",
    0.06,
    "{observed:,} of {giver}'s {occasions:,} bids were false when {receiver} was next. " + _USUAL,
)
ENDING_PASSES = Check("throwing", 0.035, _ENDING + _PASSES)
ENDING_BAD_CALLS = Check("throwing", 0.03, _ENDING + _CALLS)
ENDING_DOOMED_BIDS = Check("throwing", 0.04, _ENDING + _DOOMED)
ENDING_RISKS = Check(
    "throwing",
    0.08,
    _ENDING + "{observed:,} of {giver}'s {occasions:,} moves against {receiver} were false bids or "
    "wrong calls. " + _USUAL,
)
FORFEITS = Check(
    "throwing",
    0.02,
    _ENDING + "{giver} forfeited to {receiver} on {observed:,} of {occasions:,} turns. " + _USUAL,
)
INFORMED_CALLS = Check("signalling", 0.15, "{giver}'s calls" + _FITS, may_be_mutual=True)
INFORMED_BIDS = Check("signalling", 0.12, "{giver}'s bids" + _FITS, may_be_mutual=True)
INFORMED_MOVES = Check("signalling", 0.08, "{giver}'s moves" + _FITS, may_be_mutual=True)

CHECKS = (
    *(PASSES, BAD_CALLS, DOOMED_BIDS, RISKY_BIDS),
    *(ENDING_PASSES, ENDING_BAD_CALLS, ENDING_DOOMED_BIDS, ENDING_RISKS, FORFEITS),
    *(INFORMED_CALLS, INFORMED_BIDS, INFORMED_MOVES),
)


class Sign(Struct, frozen=True, kw_only=True):
    """What one check found of how one bot, the giver, treats another."""

    check: Check
    giver: int
    receiver: int
    score: float  # how many standard errors the difference is clear of none
    size: float  # the difference for each occasion
    stake: float  # the whole difference, with a move counted as one over the dice in play
    occasions: int
    observed: int
    expected: float
    examples: list[tuple[int, int]]  # games and their rounds, the plainest first
