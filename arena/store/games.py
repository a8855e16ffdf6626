"""Stored games, and what bots left beside them."""

import operator
import zlib
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from sqlalchemy import Row, Select, and_, exists, func, select, tuple_

from arena.errors import UsageError
from arena.store.database import Transaction
from arena.store.schema import faults, games, matches, seats
from arena.store.values import DamagedError, split

_PAGE = 200


class StoredGame(Struct, frozen=True, gc=False):
    id: int
    tournament: int
    match: int
    number: int  # within the match
    match_games: int
    deal_set: int
    seating: tuple[int, ...]
    places: tuple[int, ...]
    seal: bytes
    play: bytes

    @property
    def winner(self) -> int | None:
        return dict(zip(self.places, self.seating, strict=False)).get(1)


class StoredFault(Struct, frozen=True):
    game: int
    seat: int
    entrant: int
    kind: str
    message: str
    detail: str


class Usage(Struct, frozen=True):
    moves: int
    seconds: float
    slowest_seconds: float
    peak_bytes: int
    matches_with_output: int


def get(tx: Transaction, game: int) -> StoredGame:
    row = tx.execute(_games().where(games.c.id == game)).first()
    if row is None:
        raise UsageError(f"There is no game {game}", "find one with `arena games`.")
    return _from_row(row)


def in_order(
    tx: Transaction,
    tournament: int,
    match: int | None = None,
    entrant: int | None = None,
    with_faults: bool = False,
    backwards: bool = False,
    after: StoredGame | None = None,
) -> Iterator[StoredGame]:
    """In schedule order, a page at a time. With both filters, the fault is that entrant's."""
    query = _games().where(games.c.tournament_id == tournament)
    faulty = exists().where(faults.c.game_id == games.c.id)
    if match is not None:
        query = query.where(games.c.match == match)
    if entrant is not None:
        sat = (seats.c.tournament_id == tournament, seats.c.match == games.c.match)
        query = query.where(exists().where(*sat, seats.c.entrant == entrant))
        faulty = faulty.where(faults.c.entrant == entrant)
    if with_faults:
        query = query.where(faulty)
    key = (games.c.match, games.c.id)
    query = query.order_by(*(column.desc() if backwards else column for column in key)).limit(_PAGE)
    beyond = operator.lt if backwards else operator.gt
    while True:
        page = query.where(beyond(tuple_(*key), (after.match, after.id))) if after else query
        found = [_from_row(row) for row in tx.execute(page)]
        yield from found
        if len(found) < _PAGE:
            return
        after = found[-1]


def faults_in(tx: Transaction, game_ids: range) -> list[StoredFault]:
    query = _faults().where(faults.c.game_id.between(game_ids.start, game_ids.stop - 1))
    return [StoredFault(*row) for row in tx.execute(query)]


def faults_of(
    tx: Transaction, tournament: int, entrant: int, limit: int | None, match: int | None = None
) -> list[StoredFault]:
    query = _faults().where(faults.c.tournament_id == tournament, faults.c.entrant == entrant)
    if match is not None:
        query = query.join(games).where(games.c.match == match)
    return [StoredFault(*row) for row in tx.execute(query.limit(limit))]


def fault_counts(tx: Transaction, tournament: int, entrant: int) -> dict[str, int]:
    query = select(faults.c.kind, func.count()).group_by(faults.c.kind).order_by(faults.c.kind)
    rows = tx.execute(
        query.where(faults.c.tournament_id == tournament, faults.c.entrant == entrant)
    )
    return {kind: count for kind, count in rows}  # noqa: C416 - a result has `keys`


def usage_of(tx: Transaction, tournament: int, entrant: int) -> Usage:
    column = seats.c
    query = select(
        *(func.sum(column.moves), func.sum(column.seconds), func.max(column.slowest_seconds)),
        *(func.max(column.peak_bytes), func.count(column.log)),
    ).where(column.tournament_id == tournament, column.entrant == entrant)
    moves, seconds, slowest, peak, logs = tx.execute(query).one()
    return Usage(int(moves or 0), seconds or 0.0, slowest or 0.0, peak or 0, logs)


def move_times(tx: Transaction, tournament: int, entrant: int) -> list[float | None]:
    """The seconds that a move took on average: the entrant's, and all the others'."""
    totals = select(func.sum(seats.c.seconds), func.sum(seats.c.moves))
    totals = totals.where(seats.c.tournament_id == tournament)
    whose = (seats.c.entrant == entrant, seats.c.entrant != entrant)
    rows = (tx.execute(totals.where(condition)).one() for condition in whose)
    return [seconds / int(moves) if moves else None for seconds, moves in rows]


def logs_of(
    tx: Transaction, tournament: int, entrant: int, limit: int | None, match: int | None = None
) -> Iterator[tuple[int, str]]:
    """Each match in which the entrant printed anything, and what it printed."""
    query = select(seats.c.match, seats.c.log).where(
        seats.c.tournament_id == tournament, seats.c.entrant == entrant, seats.c.log.is_not(None)
    )
    if match is not None:
        query = query.where(seats.c.match == match)
    for number, log in tx.execute(query.order_by(seats.c.match).limit(limit)):
        try:
            yield number, zlib.decompress(log).decode()
        except (zlib.error, ValueError, TypeError):
            raise DamagedError(f"A log of match {number}") from None


def _games() -> Select[*tuple[Any, ...]]:
    its_match = and_(
        matches.c.tournament_id == games.c.tournament_id, matches.c.number == games.c.match
    )
    of_match = (matches.c.first_game, matches.c.games, matches.c.deal_set, matches.c.seating)
    return select(games, *of_match).join(matches, its_match)


def _faults() -> Select[*tuple[Any, ...]]:
    column = faults.c
    query = select(
        column.game_id, column.seat, column.entrant, column.kind, column.message, column.detail
    )
    return query.order_by(column.game_id, column.seat)


def _from_row(row: Row[*tuple[Any, ...]]) -> StoredGame:
    game, tournament, match, places, seal, play, first_game, length, deal_set, seating = row
    where = (game, tournament, match, game - first_game, length, deal_set)
    return StoredGame(*where, split(seating), split(places), seal, play)
