"""A competition's matches, and each one's result as it comes in."""

import heapq
import zlib
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import ColumnElement, Row, Select, Table, exists, func, insert, select, update

from arena.records import MatchResult
from arena.store import public
from arena.store.competitions import Competition
from arena.store.database import Transaction
from arena.store.schema import bots, entrants, faults, games, matches, seats, versions
from arena.store.values import join, split

PAGE = 1000
_STEP = 50  # rows at a time, for a reader who may stop at any of them


class StoredMatch(Struct, frozen=True, gc=False):
    competition_id: int
    number: int
    seating: tuple[int, ...]
    deal_set: int
    first_game: int
    games: int
    played: bool = False
    seed: str | None = None
    played_at: str | None = None
    batch: int | None = None
    before_batch: int = 0

    @property
    def game_ids(self) -> range:
        return range(self.first_game, self.first_game + self.games)

    @property
    def public_number(self) -> int:
        return self.number - self.before_batch

    @property
    def public_deal_set(self) -> int:
        """The number that names its deals, and from which their dice are derived."""
        return self.deal_set - self.before_batch


class Finished(Struct, frozen=True):
    match: StoredMatch
    result: MatchResult
    seals: list[bytes]  # by game


def add(tx: Transaction, new: Iterable[StoredMatch]) -> None:
    if rows := [{**asdict(match), "seating": join(match.seating)} for match in new]:
        tx.execute(insert(matches), rows)


def within(competition: Competition, public_number: int | None = None) -> list[ColumnElement[bool]]:
    """Give the conditions that pick a competition's matches, or those with this number."""
    conditions = [matches.c.competition_id == competition.id]
    if competition.is_batch:
        conditions.append(matches.c.batch == competition.number)
    if public_number is not None:
        conditions.append(matches.c.number - matches.c.before_batch == public_number)
    return conditions


def page(
    tx: Transaction,
    competition: Competition,
    after: int = 0,
    *,
    limit: int = PAGE,
    played: bool | None = None,
    public_number: int | None = None,
) -> list[StoredMatch]:
    query = select(matches).where(*within(competition, public_number), matches.c.number > after)
    query = query if played is None else query.where(matches.c.played == played)
    return [from_row(row) for row in tx.execute(query.order_by(matches.c.number).limit(limit))]


def every(
    tx: Transaction,
    competition: Competition,
    after: int = 0,
    *,
    played: bool | None = None,
    public_number: int | None = None,
) -> Iterator[StoredMatch]:
    while found := page(tx, competition, after, played=played, public_number=public_number):
        yield from found
        after = found[-1].number


def numbered(
    tx: Transaction, competition: Competition, numbers: Iterable[int]
) -> Iterator[StoredMatch]:
    wanted = sorted(numbers)
    for start in range(0, len(wanted), PAGE):
        these = matches.c.number.in_(wanted[start : start + PAGE])
        query = select(matches).where(*within(competition), these).order_by(matches.c.number)
        yield from [from_row(row) for row in tx.execute(query)]


def played_by(tx: Transaction, competition: Competition, any_of: Collection[int]) -> set[int]:
    """Give the numbers of the played matches in which any of these entrants sat."""
    theirs = (seats.c.competition_id == competition.id, seats.c.entrant.in_(any_of))
    return set(tx.scalars(select(seats.c.match).where(*theirs)))


def with_faults(tx: Transaction, competition: Competition) -> set[int]:
    """Give the numbers of the matches in which any bot had a fault."""
    query = select(games.c.match).join(faults).where(faults.c.competition_id == competition.id)
    return set(tx.scalars(query))


def latest(
    tx: Transaction, competition: Competition, before: int | None, after: int | None
) -> Iterator[StoredMatch]:
    """Give the played matches back from a game or the end, or with `after`, on from that game."""
    query = select(matches).where(*within(competition), matches.c.played)
    start = _number_at(tx, competition.id, game) if (game := after or before) else None
    return _walk(tx, query, matches.c.number, start, onward=bool(after))


def latest_of(
    tx: Transaction,
    name: str,
    *,
    version: int | None = None,
    competition: Competition | None = None,
    before: int | None = None,
    after: int | None = None,
    faulty: bool = False,
) -> Iterator[tuple[StoredMatch, int]]:
    """Do as `latest` does for a bot's matches in any competition, each with its number there."""
    game, onward = after or before, bool(after)
    key = faults.c.game_id if faulty else seats.c.match
    source = faults.join(games).join(matches) if faulty else seats.join(matches)
    query = select(matches).select_from(source).where(*within(competition) if competition else ())

    def of_entry(
        competition_id: int, entrant: int, first: int, last: int
    ) -> Iterator[tuple[int, StoredMatch | None, int]]:
        # This holds the entry's place in the merge, so nothing is read until its turn comes.
        yield first if onward else last, None, entrant
        start = game if game and first <= game <= last else None
        if start and not faulty:
            start = _number_at(tx, competition_id, start)
        its = query.where(*_of_entrant(key.table, competition_id, entrant))
        for match, _ in groupby(_walk(tx, its, key, start, onward)):
            if not before or match.first_game < before:
                yield match.first_game, match, entrant

    reached = (
        of_entry(competition_id, entrant, first, last)
        for competition_id, entrant, first, last in _spans(tx, name, version, competition, faulty)
        if first and (not before or first < before) and (not after or last > after)
    )
    merged = heapq.merge(*reached, key=itemgetter(0), reverse=not onward)
    return ((match, entrant) for _, match, entrant in merged if match)


def last_number(tx: Transaction, competition: Competition) -> int:
    return tx.scalar(select(func.max(matches.c.number)).where(*within(competition))) or 0


def last_deal_set(tx: Transaction, competition: Competition) -> int:
    return tx.scalar(select(func.max(matches.c.deal_set)).where(*within(competition))) or 0


def save(tx: Transaction, competition: Competition, finished: Sequence[Finished]) -> int:
    """Store the results of unplayed matches, and return how many games that adds."""
    these = matches.c.number.in_([one.match.number for one in finished])
    tx.execute(update(matches).where(*within(competition), these).values(played=True))
    rows: dict[Table, list[dict[str, object]]] = {games: [], seats: [], faults: []}
    for one in finished:
        for table, *values in _rows(one):
            rows[table].append(dict(zip(table.c.keys(), values, strict=True)))
    for table, its_rows in rows.items():
        if its_rows:
            tx.execute(insert(table), its_rows)
    return len(rows[games])


def from_row(row: Row[*tuple[Any, ...]]) -> StoredMatch:
    """Read a row that begins with the columns of `matches`."""
    competition_id, number, seating, *rest = row[: len(matches.c)]
    return StoredMatch(competition_id, number, split(seating), *rest)


def _spans(
    tx: Transaction, name: str, version: int | None, competition: Competition | None, faulty: bool
) -> Sequence[Row[*tuple[Any, ...]]]:
    """Give each of a bot's entries as its competition, its number, and its first and last game."""
    # A bot may be its own fixed opponent, and then only its first number counts.
    entries = select(entrants.c.competition_id, func.min(entrants.c.number).label("number"))
    entries = entries.select_from(bots.join(versions).join(entrants)).where(bots.c.name == name)
    entries = entries.where(public.visible(tx, entrants.c.competition_id))
    entries = entries if version is None else entries.where(versions.c.number == version)
    if competition:
        entries = entries.where(entrants.c.competition_id == competition.id)
    its = entries.group_by(entrants.c.competition_id, entrants.c.version_id).subquery()
    sat = select(matches.c.first_game).select_from(seats.join(matches))
    sat = sat.where(*_of_entrant(seats, *its.c)).limit(1)
    first = sat.order_by(seats.c.match)
    last = sat.with_only_columns(matches.c.first_game + matches.c.games - 1)
    last = last.order_by(seats.c.match.desc())
    query = select(its, first.scalar_subquery(), last.scalar_subquery()).order_by(*its.c)
    query = query.where(exists().where(*_of_entrant(faults, *its.c))) if faulty else query
    return tx.execute(query).all()


def _of_entrant(table: Table, competition_id: object, entrant: object) -> list[ColumnElement[bool]]:
    return [table.c.competition_id == competition_id, table.c.entrant == entrant]


def _number_at(tx: Transaction, competition_id: int, game: int) -> int:
    """Give the number of the last match that begins by this game, which may be from elsewhere.

    No index has the matches by their games, but within a competition both rise together.
    """
    number, ours = matches.c.number, matches.c.competition_id == competition_id
    query = select(matches.c.first_game).where(ours).order_by(number).limit(1)
    numbers = range(1, (tx.scalar(select(func.max(number)).where(ours)) or 0) + 1)
    return bisect_right(
        numbers, game, key=lambda at: tx.execute(query.where(number >= at)).scalar_one()
    )


def _walk(
    tx: Transaction,
    query: Select[*tuple[Any, ...]],
    key: ColumnElement[int],
    start: int | None,
    onward: bool,
) -> Iterator[StoredMatch]:
    """Read a query's matches along an index, from the key `start`, or else from one end."""
    query = query.add_columns(key.label("reached")).order_by(key if onward else key.desc())
    while True:
        rest = query if start is None else query.where(key >= start if onward else key <= start)
        rows = tx.execute(rest.limit(_STEP)).all()
        yield from map(from_row, rows)
        if len(rows) < _STEP:
            return
        start = rows[-1].reached + (1 if onward else -1)


def _rows(finished: Finished) -> Iterator[tuple[Any, ...]]:
    """Give each new row as its table, and then a value for each of its columns."""
    match, result, competition = finished.match, finished.result, finished.match.competition_id
    for game_id, game, seal in zip(match.game_ids, result.games, finished.seals, strict=True):
        yield games, game_id, competition, match.number, join(game.places), seal, game.play
    for seat, (entrant, report) in enumerate(zip(match.seating, result.seats, strict=True)):
        usage = (report.moves, report.seconds, report.slowest_seconds, report.peak_bytes)
        log = zlib.compress(report.log.encode()) if report.log else None
        yield seats, competition, entrant, match.number, *usage, log
        for fault in report.faults:
            where = (match.first_game + fault.game, seat, competition, entrant)
            yield faults, *where, fault.kind, fault.message, fault.detail
