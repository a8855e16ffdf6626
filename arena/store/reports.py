"""What the referee reported of each seat: its faults, its output, its time and its memory."""

import heapq
import zlib
from collections.abc import Collection, Iterable, Iterator
from itertools import starmap
from operator import attrgetter

from msgspec import Struct
from sqlalchemy import ColumnElement, func, select, update

from arena.store.competitions import Competition
from arena.store.database import Transaction
from arena.store.matches import StoredMatch, within
from arena.store.schema import faults, games, matches, seats
from arena.store.values import DamagedError


class StoredFault(Struct, frozen=True):
    """One forfeit. Its fields are public."""

    game: int
    seat: int
    entrant: int
    kind: str
    message: str
    detail: str


class Totals(Struct, frozen=True):
    moves: int
    seconds: float
    slowest_seconds: float
    peak_bytes: int
    matches_with_output: int
    faults: dict[str, int]  # by kind


_FAULTS = select(faults.c.game_id, *(faults.c[name] for name in StoredFault.__struct_fields__[1:]))
_FAULTS = _FAULTS.order_by(faults.c.game_id, faults.c.seat)
_FAULTS_BY_MATCH = faults.join(games).join(matches)
_FAULTS_AT_ONCE = 500


def faults_in(tx: Transaction, match: StoredMatch) -> list[StoredFault]:
    its = faults.c.game_id.between(match.first_game, match.first_game + match.games - 1)
    return [StoredFault(*row) for row in tx.execute(_FAULTS.where(its))]


def faults_of(
    tx: Transaction, competition: Competition, entrant: int, match: int | None = None
) -> list[StoredFault]:
    query = _FAULTS.select_from(_FAULTS_BY_MATCH).where(*_faults_by(competition, entrant, match))
    return [StoredFault(*row) for row in tx.execute(query)]


def latest_faults(
    tx: Transaction, places: Iterable[tuple[int, int]], only: Competition | None
) -> Iterator[StoredFault]:
    """Give the faults of these entrants, each after its competition's id, the newest first."""

    def there(competition_id: int, entrant: int) -> Iterator[StoredFault]:
        query = _FAULTS.filter_by(competition_id=competition_id, entrant=entrant)
        if only and only.is_batch:
            query = query.select_from(_FAULTS_BY_MATCH).where(*within(only))
        query = query.order_by(None).order_by(faults.c.game_id.desc())
        # Tracebacks are long, so only so many are held at a time.
        return starmap(StoredFault, tx.execute(query.execution_options(yield_per=_FAULTS_AT_ONCE)))

    return heapq.merge(*starmap(there, places), key=attrgetter("game"), reverse=True)


def output_of(
    tx: Transaction,
    competition: Competition,
    entrant: int,
    limit: int | None,
    match: int | None,
) -> Iterator[tuple[int, str]]:
    """Give each match in which the entrant printed anything, and what it printed."""
    query = select(matches.c.number - matches.c.before_batch, seats.c.log).select_from(seats)
    query = query.join(matches).where(*_seats_of(competition, entrant, match))
    query = query.order_by(seats.c.match)
    for number, log in tx.execute(query.where(seats.c.log.is_not(None)).limit(limit)):
        yield number, _text(log, number)


def output_in(tx: Transaction, match: StoredMatch, entrant: int) -> str | None:
    its = {"competition_id": match.competition_id, "entrant": entrant, "match": match.number}
    log = tx.scalar(select(seats.c.log).filter_by(**its))
    return None if log is None else _text(log, match.public_number)


def totals_of(tx: Transaction, competition: Competition, entrant: int) -> Totals:
    query = select(
        func.sum(seats.c.moves),
        func.sum(seats.c.seconds),
        func.max(seats.c.slowest_seconds),
        func.max(seats.c.peak_bytes),
        func.count(seats.c.log),
    ).where(*_seats_of(competition, entrant))
    moves, seconds, slowest, peak, logs = tx.execute(query.select_from(seats.join(matches))).one()
    kinds = select(faults.c.kind, func.count()).select_from(_FAULTS_BY_MATCH)
    kinds = kinds.where(*_faults_by(competition, entrant)).group_by(faults.c.kind)
    return Totals(
        moves=int(moves or 0),
        seconds=seconds or 0.0,
        slowest_seconds=slowest or 0.0,
        peak_bytes=peak or 0,
        matches_with_output=logs,
        faults=dict(sorted((kind, count) for kind, count in tx.execute(kinds))),
    )


def seconds_a_move(
    tx: Transaction, competition_id: int, among: Collection[int], in_matches: Collection[int] | None
) -> float | None:
    """Give the mean time that these entrants took for a move, in these matches or in all."""
    theirs = (seats.c.competition_id == competition_id, seats.c.entrant.in_(among))
    query = select(func.sum(seats.c.seconds), func.sum(seats.c.moves)).where(*theirs)
    query = query if in_matches is None else query.where(seats.c.match.in_(in_matches))
    seconds, moves = tx.execute(query).one()
    return seconds / int(moves) if moves else None


def last_seconds(tx: Transaction, competition_id: int, among: Collection[int]) -> dict[int, float]:
    """Give the time that each of these entrants took for its moves in its last match."""
    theirs = (seats.c.competition_id == competition_id, seats.c.entrant.in_(among))
    query = select(seats.c.entrant, seats.c.seconds).where(*theirs).order_by(seats.c.match)
    return {entrant: seconds for entrant, seconds in tx.execute(query)}  # noqa: C416 - it has `keys`


def rewrite_fault(tx: Transaction, fault: StoredFault) -> None:
    its = update(faults).filter_by(game_id=fault.game, seat=fault.seat)
    tx.execute(its.values(message=fault.message, detail=fault.detail))


def drop_output(tx: Transaction, competition_id: int, entrant: int) -> None:
    its = update(seats).filter_by(competition_id=competition_id, entrant=entrant)
    tx.execute(its.values(log=None))


def _seats_of(
    competition: Competition, entrant: int, match: int | None = None
) -> list[ColumnElement[bool]]:
    return [*within(competition, match), seats.c.entrant == entrant]


def _faults_by(
    competition: Competition, entrant: int, match: int | None = None
) -> list[ColumnElement[bool]]:
    its = (faults.c.competition_id == competition.id, faults.c.entrant == entrant)
    return [*within(competition, match), *its]


def _text(log: bytes, match: int) -> str:
    try:
        return zlib.decompress(log).decode()
    except (zlib.error, ValueError, TypeError):
        raise DamagedError(f"A log of match {match}") from None
