"""The schedule, and each match's result as it comes in."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from msgspec import Struct
from sqlalchemy import Row, Table, func, insert, select, update

from arena.formats.round_robin import PlannedMatch
from arena.records import MatchResult
from arena.store.database import Transaction
from arena.store.schema import faults, games, matches, seats, tournaments
from arena.store.values import join, split

_PAGE = 1000


class StoredMatch(Struct, frozen=True, gc=False):
    number: int
    seating: tuple[int, ...]
    deal_set: int
    first_game: int
    games: int
    played: bool

    @property
    def game_ids(self) -> range:
        return range(self.first_game, self.first_game + self.games)


class Finished(Struct, frozen=True):
    match: StoredMatch
    result: MatchResult
    seals: list[bytes]  # by game


def add(tx: Transaction, tournament: int, planned: Iterable[PlannedMatch]) -> None:
    """Game ids are reserved here, so none depends on which match finishes first."""
    first_id = next_id = int(tx.scalar(select(func.sum(tournaments.c.games))) or 0) + 1
    added = 0
    planned = iter(planned)
    while page := list(islice(planned, _PAGE)):
        rows = []
        for match in page:
            row = (match.number, join(match.seating), match.deal_set, next_id, match.games, False)
            rows.append(_named(matches, tournament, *row))
            next_id += match.games
        tx.execute(insert(matches), rows)
        added += len(page)
    counts = tournaments.c
    tx.execute(
        update(tournaments)
        .where(counts.id == tournament)
        .values(matches=counts.matches + added, games=counts.games + (next_id - first_id))
    )


def page(
    tx: Transaction, tournament: int, after: int, limit: int = _PAGE, unplayed: bool = False
) -> list[StoredMatch]:
    query = select(matches).where(matches.c.tournament_id == tournament, matches.c.number > after)
    if unplayed:
        query = query.where(~matches.c.played)
    return [_from_row(row) for row in tx.execute(query.order_by(matches.c.number).limit(limit))]


def every(tx: Transaction, tournament: int) -> Iterator[StoredMatch]:
    after = 0
    while found := page(tx, tournament, after):
        yield from found
        after = found[-1].number


def last_deal_set(tx: Transaction, tournament: int) -> int:
    ours = matches.c.tournament_id == tournament
    return tx.scalar(select(func.max(matches.c.deal_set)).where(ours)) or 0


def save(tx: Transaction, tournament: int, finished: Sequence[Finished]) -> int:
    """Store those not stored yet, since a result can arrive twice. Returns how many games."""
    by_number = {one.match.number: one for one in finished}
    these = (matches.c.tournament_id == tournament, matches.c.number.in_(by_number))
    # Writers take turns, so this needs no RETURNING, which RHEL 9's SQLite lacks.
    fresh = tx.scalars(select(matches.c.number).where(*these, ~matches.c.played)).all()
    tx.execute(update(matches).where(*these).values(played=True))
    rows: dict[Table, list[dict[str, object]]] = {games: [], seats: [], faults: []}
    for number in sorted(fresh):
        for table, *values in _rows(tournament, by_number[number]):
            rows[table].append(_named(table, *values))
    for table, batch in rows.items():
        if batch:
            tx.execute(insert(table), batch)
    played = tournaments.c.played_games + len(rows[games])
    tx.execute(
        update(tournaments).where(tournaments.c.id == tournament).values(played_games=played)
    )
    return len(rows[games])


def _rows(tournament: int, finished: Finished) -> Iterator[tuple[Any, ...]]:
    """Each is a table, and then a value for each of its columns."""
    match, result = finished.match, finished.result
    for game_id, game, seal in zip(match.game_ids, result.games, finished.seals, strict=True):
        yield games, game_id, tournament, match.number, join(game.places), seal, game.play
    for seat, (entrant, report) in enumerate(zip(match.seating, result.seats, strict=True)):
        usage = (report.moves, report.seconds, report.slowest_seconds, report.peak_bytes)
        log = zlib.compress(report.log.encode()) if report.log else None
        yield seats, tournament, entrant, match.number, *usage, log
        for fault in report.faults:
            where = (match.first_game + fault.game, seat, tournament, entrant)
            yield faults, *where, fault.kind, fault.message, fault.detail


def _named(table: Table, *values: object) -> dict[str, object]:
    return dict(zip(table.c.keys(), values, strict=True))


def _from_row(row: Row[*tuple[Any, ...]]) -> StoredMatch:
    _, number, seating, deal_set, first_game, length, played = row
    return StoredMatch(number, split(seating), deal_set, first_game, length, played)
