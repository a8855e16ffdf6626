"""Prepares a game for a public replay viewer. The fields of these structs are public."""

from msgspec import Struct
from msgspec.structs import replace

from arena.perudo import words
from arena.perudo.bidding import chance, count_face
from arena.perudo.moves import ForfeitEnd, Hand, Round
from arena.perudo.options import describe_rules
from arena.records import GameRecord


class ShownMove(Struct, frozen=True):
    seat: int
    told: str  # such as "three 4s", "dudo" or "forfeits (timeout)"
    say: str | None
    quantity: int | None = None
    face: int | None = None
    odds: list[float] = []  # by seat: the chance that a bid holds, going by that seat's dice


class ShownRound(Struct, frozen=True):
    palifico: bool
    hands: list[Hand]
    counting: list[list[bool]]  # by seat and die: whether it counts for the last bid
    moves: list[ShownMove]
    loser: int | None
    verdict: str


class Replay(Struct, frozen=True):
    id: int
    tournament: int
    rules: str
    bots: tuple[str, ...]
    versions: tuple[int, ...]
    places: tuple[int, ...]
    rounds: list[ShownRound]


def public(record: GameRecord) -> GameRecord:
    """Remove each forfeit's message, which quotes the bot's code and so is for its owner alone."""
    rounds = (
        replace(one, end=replace(one.end, message=None)) if isinstance(one.end, ForfeitEnd) else one
        for one in record.rounds
    )
    return replace(record, rounds=tuple(rounds))


def replay_of(record: GameRecord) -> Replay:
    return Replay(
        *(record.id, record.tournament, describe_rules(record.rules)),
        bots=record.bots,
        versions=record.versions,
        places=record.places,
        rounds=[_shown(one, record) for one in record.rounds],
    )


def _shown(finished: Round, record: GameRecord) -> ShownRound:
    end, palifico = finished.end, finished.palifico
    hands = [tuple(sorted(hand)) for hand in finished.hands]
    total = sum(map(len, hands))
    moves = []
    for bid in finished.bids:
        odds = [round(chance(bid.quantity, bid.face, hand, total, palifico), 3) for hand in hands]
        moves.append(ShownMove(bid.seat, words.told(bid), bid.say, bid.quantity, bid.face, odds))
    if isinstance(end, ForfeitEnd):
        moves.append(ShownMove(end.seat, f"forfeits ({end.fault})", None))
        counting = [[False] * len(hand) for hand in hands]
    else:
        moves.append(ShownMove(end.seat, end.type, end.say))
        face = finished.bids[-1].face
        counting = [[bool(count_face([(die,)], face, palifico)) for die in hand] for hand in hands]
    loser = end.seat if isinstance(end, ForfeitEnd) else end.loser
    verdict = words.verdict(finished, record.bots, record.rules.dice)
    return ShownRound(palifico, hands, counting, moves, loser, verdict)
