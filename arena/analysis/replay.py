"""Prepares a game for a public replay viewer. The fields of these structs are public."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from arena.analysis.review.findings import Mark
from arena.perudo import words
from arena.perudo.bidding import chance, count_held
from arena.perudo.moves import FaultKind, ForfeitEnd, Hand, Round
from arena.records import GameRecord

if TYPE_CHECKING:
    from arena.analysis.review.commentary import Commentary


class ShownMove(Struct, frozen=True):
    seat: int
    told: str  # such as "three 4s", "dudo" or "forfeits (timeout)"
    say: str | None
    quantity: int | None = None
    face: int | None = None
    odds: list[float] = []  # by seat: the chance that a bid holds, going by that seat's dice
    likely: list[str] = []  # the same in words, such as "31%"
    fault: FaultKind | None = None


class ShownRound(Struct, frozen=True):
    palifico: bool
    hands: list[Hand]
    counting: list[list[bool]]  # by seat and die: whether it counts for the last bid
    moves: list[ShownMove]
    loser: int | None
    verdict: str
    title: str  # "Round 1" for the first
    chances_before: list[float]  # by seat: of winning the game
    chances_after: list[float]
    marks: list[Mark]


def public(record: GameRecord) -> GameRecord:
    """Remove each forfeit's message, which quotes the bot's code and so is for its owner alone."""
    rounds = (
        replace(one, end=replace(one.end, message=None)) if isinstance(one.end, ForfeitEnd) else one
        for one in record.rounds
    )
    return replace(record, rounds=tuple(rounds))


def shown_rounds(record: GameRecord, earlier: Sequence[GameRecord] = ()) -> list[ShownRound]:
    """`earlier` has the games of its match before it, which the judge reads as a player could."""
    from arena.analysis.review.commentary import commentary  # NumPy is slow to import.

    said = commentary([*earlier, record])
    return [_shown(*pair, record) for pair in zip(record.rounds, said, strict=True)]


def _shown(finished: Round, said: "Commentary", record: GameRecord) -> ShownRound:
    end, palifico = finished.end, finished.palifico
    hands = [tuple(sorted(hand)) for hand in finished.hands]
    total = sum(map(len, hands))
    moves = []
    for bid in finished.bids:
        exact = [chance(bid.quantity, bid.face, hand, total, palifico) for hand in hands]
        odds, likely = [round(one, 3) for one in exact], [words.odds(one) for one in exact]
        told = words.told(bid)
        moves.append(ShownMove(bid.seat, told, bid.say, bid.quantity, bid.face, odds, likely))
    if isinstance(end, ForfeitEnd):
        moves.append(ShownMove(end.seat, f"forfeits ({end.fault})", None, fault=end.fault))
        counting = [[False] * len(hand) for hand in hands]
    else:
        moves.append(ShownMove(end.seat, end.type, end.say))
        face = finished.bids[-1].face
        counting = [[bool(count_held((die,), face, palifico)) for die in hand] for hand in hands]
    loser = end.seat if isinstance(end, ForfeitEnd) else end.loser
    verdict = words.verdict(finished, record.bots, record.rules.dice)
    title = words.round_name(finished.round).capitalize()
    return ShownRound(
        palifico, hands, counting, moves, loser, verdict, title, said.before, said.after, said.marks
    )
