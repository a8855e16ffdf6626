"""What a replay says of a game: who stood to win, and which moves were mistakes, or luck."""

from collections.abc import Sequence
from functools import lru_cache

import msgspec
from msgspec import Struct

from arena.analysis.review import REMEMBERED_GAMES
from arena.analysis.review.findings import Mark, points
from arena.analysis.review.memory import last_of
from arena.analysis.review.pricing import Priced, priced_moves
from arena.analysis.review.reasons import reason_for
from arena.perudo import words
from arena.perudo.moves import DudoEnd, ForfeitEnd, Round
from arena.rating import winning
from arena.records import GameRecord

_UPSET = 0.25  # What has at most this chance, and happens, is luck.


class Commentary(Struct, frozen=True):
    """On one round."""

    before: list[float] = []  # by seat, the chance of winning the game
    after: list[float] = []
    marks: list[Mark] = []


def commentary(match: Sequence[GameRecord]) -> list[Commentary]:
    """Comment on each round of the last game, which comes after the earlier ones of its match."""
    return _commentary(msgspec.msgpack.encode(match[-REMEMBERED_GAMES:]))


@lru_cache(maxsize=128)  # By the games themselves, so it is never stale. A crowd watches the same.
def _commentary(packed: bytes) -> list[Commentary]:
    match = msgspec.msgpack.decode(packed, type=list[GameRecord])
    game, record = last_of(match), match[-1]
    if not game.known:  # A stored game that was tampered with can be shown, but not judged.
        return [Commentary() for _ in record.rounds]
    moves: list[dict[int, Priced]] = [{} for _ in record.rounds]
    for seat in range(len(record.bots)):
        for move in priced_moves(game, seat):
            moves[move.view.round][len(move.view.bids)] = move
    chances = [_chances(one, record) for one in record.rounds]
    chances.append([float(place == 1) for place in record.places])
    return [
        Commentary(chances[at], chances[at + 1], [*_mistakes(moves[at]), *_luck(one, moves[at])])
        for at, one in enumerate(record.rounds)
    ]


def _chances(one: Round, record: GameRecord) -> list[float]:
    opener = one.bids[0].seat if one.bids else one.end.seat
    return list(winning.win_chances(tuple(map(len, one.hands)), opener, record.rules))


def _mistakes(moves: dict[int, Priced]) -> list[Mark]:
    return [
        Mark(at, move.view.seat, "mistake", f"This cost {points(move.cost)}. {reason_for(move)}")
        for at, move in sorted(moves.items())
        if move.is_mistake
    ]


def _luck(one: Round, moves: dict[int, Priced]) -> list[Mark]:
    """Only the dice decide a call, and the bid that it doubts. Mark each that went against odds."""
    end, last = one.end, len(one.bids)
    if isinstance(end, ForfeitEnd):
        return []
    marks = []
    for at in (last - 1, last) if isinstance(end, DudoEnd) else (last,):
        played, seat = moves[at].played, moves[at].view.seat
        right = end.loser != seat
        if (played.right if right else 1 - played.right) <= _UPSET:
            told = words.told(played.move).capitalize()
            why = f"{told} was {words.odds(played.right)} likely to be right, as far as it knew."
            marks.append(Mark(at, seat, "lucky" if right else "unlucky", why))
    return marks
