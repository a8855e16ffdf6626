"""What play leaves behind: a match's result, and a game as it is stored and exported."""

import re
import zlib
from collections.abc import Container, Iterable, Iterator, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.perudo.game import Game
from arena.perudo.moves import FaultKind, Round
from arena.perudo.rules import Rules

EXPORT_FORMAT = 1


class FaultReport(Struct, frozen=True):
    game: int  # within the match
    kind: FaultKind
    message: str
    detail: str


class SeatReport(Struct):
    """How one bot's match went, apart from the play itself."""

    moves: int = 0
    seconds: float = 0.0  # charged for those moves
    slowest_seconds: float = 0.0
    peak_bytes: int = 0
    log: str = ""
    faults: list[FaultReport] = []
    spent_seconds: float = 0.0  # all that was charged, with starts and replies that failed


class PlayedGame(Struct, frozen=True):
    places: tuple[int, ...]
    play: bytes  # from `pack_play`


class MatchResult(Struct, frozen=True):
    number: int
    games: list[PlayedGame]
    seats: list[SeatReport]


class GameRecord(Struct, frozen=True, kw_only=True):
    """A line of `arena export`. Its fields are public."""

    format: int = EXPORT_FORMAT
    id: int
    tournament: int
    match: int
    game: int
    match_games: int
    deal: str
    move_seconds: float
    rules: Rules
    bots: tuple[str, ...]
    versions: tuple[int, ...]
    seeds: tuple[int, ...]
    rounds: tuple[Round, ...]
    places: tuple[int, ...]
    bank_seconds: float = 0.0  # each bot's time bank as the game began
    stage: int = 1

    def __repr__(self) -> str:
        game = f"id={self.id}, bots={self.bots}, places={self.places}"
        return f"GameRecord({game}, rounds=<{len(self.rounds)}>)"

    def to_line(self) -> str:
        """Write the game as one line of ASCII JSON, which is safe in any terminal and code page."""
        return _NOT_ASCII.sub(_escape, msgspec.json.encode(self).decode())


def record_of_play(
    game: Game,
    seated: Sequence[tuple[str, int]],
    move_seconds: float,
    deal: str,
    match_games: int = 1,
    bank_seconds: float = 0.0,
) -> GameRecord:
    """Record a game outside any tournament. `seated` has each bot's name and version."""
    names, versions = zip(*seated, strict=True)
    return GameRecord(
        id=game.number + 1,
        tournament=0,
        match=1,
        game=game.number,
        match_games=match_games,
        deal=deal,
        move_seconds=move_seconds,
        bank_seconds=bank_seconds,
        rules=game.rules,
        bots=names,
        versions=versions,
        seeds=game.seeds,
        rounds=tuple(game.rounds),
        places=tuple(game.places),
    )


def each_of(records: GameRecord | Iterable[GameRecord]) -> Iterator[GameRecord]:
    """Take one game or many, as an author gives them."""
    for record in records if isinstance(records, Iterable) else [records]:
        if not isinstance(record, GameRecord):
            raise TypeError(
                "Give games, such as a result's `records` or what `read_games` returns."
            )
        yield record


def follows(earlier: GameRecord, later: GameRecord) -> bool:
    """Say whether one game is the next after another in their match."""
    return later.game == earlier.game + 1 and comes_after(earlier, later)


def comes_after(earlier: GameRecord, later: GameRecord) -> bool:
    """Say whether one game was played after another in the same match."""
    match = (earlier.tournament, earlier.match, earlier.bots)
    return (later.tournament, later.match, later.bots) == match and later.game > earlier.game


def match_up_to(games: Sequence[GameRecord], at: int) -> list[GameRecord]:
    """Give the game at this index of a file, after those of its match that lead up to it."""
    start = at
    while start and comes_after(games[start - 1], games[start]):
        start -= 1
    return list(games[start : at + 1])


def without_remarks(rounds: Sequence[Round], seats: Container[int]) -> tuple[Round, ...]:
    """Take out all that these seats said."""
    return tuple(
        replace(
            one,
            bids=tuple(replace(bid, say=None) if bid.seat in seats else bid for bid in one.bids),
            end=replace(one.end, say=None) if one.end.say and one.end.seat in seats else one.end,
        )
        for one in rounds
    )


_NOT_ASCII = re.compile("[^\x00-\x7e]")
_Play = tuple[tuple[int, ...], tuple[Round, ...]]
_decode_play = msgspec.json.Decoder(_Play).decode


def _escape(found: re.Match[str]) -> str:
    units = found[0].encode("utf-16-be")
    return "".join(f"\\u{units[at : at + 2].hex()}" for at in range(0, len(units), 2))


def pack_play(seeds: Sequence[int], rounds: Sequence[Round]) -> bytes:
    return zlib.compress(msgspec.json.encode((seeds, rounds)))


def unpack_play(play: bytes) -> _Play:
    """Unpack a game's seeds and rounds. Raises `ValueError` if the bytes are damaged."""
    try:
        return _decode_play(zlib.decompress(play))
    except (zlib.error, msgspec.DecodeError, TypeError) as error:
        raise ValueError(str(error)) from error
