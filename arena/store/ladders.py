"""The ladder: its batches, which are small tournaments, and each version's rating after each.

There is one ladder for each set of conditions, so that games under other rules never mix.
"""

from collections.abc import Iterable, Mapping

import msgspec
from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import delete, func, insert, select, update

from arena.perudo.rules import Rules
from arena.rating.confidence import Confidence
from arena.rating.tally import Tally
from arena.referee.faults import Limits
from arena.store.database import Transaction
from arena.store.schema import batches, ladders, rungs, tournaments

_SCORE = [rungs.c[name] for name in Tally.__struct_fields__]


class Conditions(Struct, frozen=True):
    rules: Rules
    limits: Limits
    table_size: int | None
    rating: str


class Ladder(Struct, frozen=True):
    id: int
    conditions: Conditions


class Batch(Struct, frozen=True):
    tournament: int
    round: int
    served: list[str]  # the owners whose turn it was
    rated: bool


class Assessed(Struct, frozen=True):
    versions: list[int]  # their ids, by their numbers in `confidence`
    confidence: Confidence


def choose(tx: Transaction, conditions: Conditions) -> Ladder:
    """Make the ladder with these conditions the current one. It is new if there was none."""
    known = {_conditions(row.conditions): row.id for row in tx.execute(select(ladders))}
    tx.execute(update(ladders).values(current=False))
    number = known.get(conditions, len(known) + 1)
    if conditions in known:
        tx.execute(update(ladders).where(ladders.c.id == number).values(current=True))
    else:
        encoded = msgspec.json.encode(conditions).decode()
        tx.execute(insert(ladders).values(id=number, conditions=encoded, current=True))
    return Ladder(number, conditions)


def current(tx: Transaction) -> Ladder | None:
    row = tx.execute(select(ladders.c.id, ladders.c.conditions).where(ladders.c.current)).first()
    return Ladder(row.id, _conditions(row.conditions)) if row else None


def add_batch(tx: Transaction, ladder: int, batch: Batch) -> None:
    served = msgspec.json.encode(batch.served).decode()
    row = {"tournament_id": batch.tournament, "round": batch.round, "rated": batch.rated}
    tx.execute(insert(batches).values(ladder_id=ladder, served=served, **row))


def batches_of(
    tx: Transaction, ladder: int, rated: bool | None = None, latest_round: bool = False
) -> list[Batch]:
    """Oldest first."""
    ours = batches.c.ladder_id == ladder
    query = select(batches).where(ours).order_by(batches.c.tournament_id)
    if rated is not None:
        query = query.where(batches.c.rated == rated)
    if latest_round:
        query = query.where(
            batches.c.round == tx.scalar(select(func.max(batches.c.round)).where(ours))
        )
    return [
        Batch(row.tournament_id, row.round, msgspec.json.decode(row.served), row.rated)
        for row in tx.execute(query)
    ]


def totals(tx: Transaction, ladder: int) -> tuple[int, bool]:
    """The games that it has rated, and whether all were played in the sandbox."""
    query = select(tournaments.c.sandboxed, func.sum(tournaments.c.games)).join(batches)
    query = query.where(batches.c.ladder_id == ladder, batches.c.rated)
    rows = tx.execute(query.group_by(tournaments.c.sandboxed)).all()
    return sum(int(games) for _, games in rows), all(sandboxed for sandboxed, _ in rows)


def tallies_of(tx: Transaction, ladder: int, version_ids: Iterable[int]) -> dict[int, Tally]:
    latest = select(*_SCORE).where(rungs.c.ladder_id == ladder)
    latest = latest.order_by(rungs.c.tournament_id.desc()).limit(1)
    return {
        version: Tally(*tx.execute(latest.where(rungs.c.version_id == version)).first() or ())
        for version in version_ids
    }


def history_of(tx: Transaction, ladder: int, version_id: int) -> list[tuple[str, Tally]]:
    """When each of the version's batches began, and its tally after it."""
    query = select(tournaments.c.started_at, *_SCORE).select_from(rungs.join(tournaments))
    query = query.where(rungs.c.ladder_id == ladder, rungs.c.version_id == version_id)
    return [(at, Tally(*score)) for at, *score in tx.execute(query.order_by(tournaments.c.id))]


def rate_batch(tx: Transaction, ladder: int, batch: int, tallies: Mapping[int, Tally]) -> None:
    where = {"ladder_id": ladder, "tournament_id": batch}
    rows = [{**where, "version_id": version, **asdict(tally)} for version, tally in tallies.items()]
    tx.execute(insert(rungs), rows)
    tx.execute(update(batches).where(batches.c.tournament_id == batch).values(rated=True))


def unrate_from(tx: Transaction, changed: Iterable[int]) -> set[int]:
    """Take back the ratings that rest on these tournaments. Returns those that are batches."""
    ladder_of = {row.tournament_id: row.ladder_id for row in tx.execute(select(batches))}
    found = ladder_of.keys() & set(changed)
    firsts = {ladder_of[batch]: batch for batch in sorted(found, reverse=True)}
    for ladder, first in firsts.items():
        tx.execute(delete(rungs).where(rungs.c.ladder_id == ladder, rungs.c.tournament_id >= first))
        later = (batches.c.ladder_id == ladder, batches.c.tournament_id >= first)
        tx.execute(update(batches).where(*later).values(rated=False))
    return found


def assessed(tx: Transaction, ladder: int) -> Assessed | None:
    found = tx.scalar(select(ladders.c.assessed).where(ladders.c.id == ladder))
    return msgspec.json.decode(found, type=Assessed) if found else None


def save_assessed(tx: Transaction, ladder: int, found: Assessed) -> None:
    encoded = msgspec.json.encode(found).decode()
    tx.execute(update(ladders).where(ladders.c.id == ladder).values(assessed=encoded))


def _conditions(stored: str) -> Conditions:
    return msgspec.json.decode(stored, type=Conditions)
