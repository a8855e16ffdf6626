"""The room that versions take, and giving it back.

A pruned version keeps its row and its digests, by which its games are sealed. Its content becomes
empty as soon as nothing else needs it. Until then the organiser's commands can still use it, but to
its owner it is gone: so they learn nothing of a held tournament, or of another's equal upload.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from msgspec import Struct
from sqlalchemy import (
    ColumnElement,
    Select,
    Table,
    and_,
    func,
    insert,
    literal,
    or_,
    select,
    union,
    update,
)

from arena.store import public
from arena.store.database import Transaction
from arena.store.schema import bots, competitions, contents, entrants, faults, seats, versions

_SIZE = func.length(contents.c.archive)  # Neither database reads a value to measure it.
# Even a finished one may be extended, joined, graded or searched for copies.
_NEEDS_FILES = and_(competitions.c.number.is_not(None), ~competitions.c.cancelled)
_NEEDED = select(entrants.c.version_id).join(competitions).where(_NEEDS_FILES)
_ACTIVE = and_(versions.c.number == bots.c.current_version, ~bots.c.retired)


class Output(Struct, frozen=True):
    """What a version printed on one ladder, up to a match, and perhaps its tracebacks there."""

    ladder: int
    entrant: int
    through: int
    tracebacks: bool
    size: int


def sizes(tx: Transaction, names: Collection[str]) -> dict[str, int]:
    """Give the bytes of each content of these bots' versions, but for the pruned, by its digest."""
    return _sizes(tx, _unpruned(names))


def charged_files(tx: Transaction, names: Collection[str]) -> dict[str, int]:
    """Do as `sizes` does, but leave out the old versions that their owner is made to keep."""
    return _sizes(tx, _charged(names))


def charged_output(tx: Transaction, names: Collection[str]) -> int:
    """Give the bytes of the output and tracebacks that pruning these bots' versions would free."""
    old = _charged(names).where(~_ACTIVE).with_only_columns(versions.c.id)
    ladders = select(competitions.c.id).where(competitions.c.number.is_(None))
    total = 0
    for kept in (seats.c.log, faults.c.detail):
        where = kept.table.c  # On a ladder, an entrant's number is its version's id.
        theirs = (where.competition_id.in_(ladders), where.entrant.in_(old))
        total += tx.scalar(select(func.sum(func.length(kept))).where(*theirs)) or 0
    return total


def _unpruned(names: Collection[str]) -> Select[*tuple[Any, ...]]:
    return select(versions).join(bots).where(bots.c.name.in_(names), ~versions.c.pruned)


def _charged(names: Collection[str]) -> Select[*tuple[Any, ...]]:
    kept = _NEEDED.where(~competitions.c.held)
    return _unpruned(names).where(or_(_ACTIVE, versions.c.id.not_in(kept)))


def _sizes(tx: Transaction, theirs: Select[*tuple[Any, ...]]) -> dict[str, int]:
    digests = union(*(theirs.with_only_columns(versions.c[kind]) for kind in ("digest", "source")))
    query = select(contents.c.digest, _SIZE).where(contents.c.digest.in_(digests))
    return {digest: size for digest, size in tx.execute(query)}  # noqa: C416 - it has `keys`


def is_stored(tx: Transaction, digest: str) -> bool:
    return bool(tx.scalar(select(_SIZE).where(contents.c.digest == digest)))


def tournaments_needing(tx: Transaction, name: str) -> dict[int, list[int]]:
    """Give the numbers of the tournaments that need each of a bot's versions, by its id."""
    query = select(versions.c.id, competitions.c.number).distinct()
    query = query.select_from(bots.join(versions).join(entrants).join(competitions))
    query = query.where(bots.c.name == name, _NEEDS_FILES, public.visible(tx, competitions.c.id))
    found = defaultdict(list)
    for version, number in tx.execute(query.order_by(competitions.c.number)):
        found[version].append(number)
    return dict(found)


def prune(tx: Transaction, version_ids: Collection[int]) -> None:
    for each in version_ids:
        tx.execute(update(versions).where(versions.c.id == each).values(pruned=True))
    release(tx)


def release(tx: Transaction) -> None:
    """Empty each content that only pruned versions have, unless a tournament needs one of them."""
    kept = or_(~versions.c.pruned, versions.c.id.in_(_NEEDED))
    programs = select(versions.c.digest).where(kept)
    sources = select(versions.c.source).where(kept, versions.c.source.is_not(None))
    unused = (contents.c.digest.not_in(used) for used in (programs, sources))
    _shrink(tx, contents, "archive", b"", and_(_SIZE > 0, *unused))


def old_output(tx: Transaction, version_id: int, keep: int | None) -> list[Output]:
    """Find what a version printed on each ladder, but for the latest `keep` matches with output.

    With `None` it is all that it printed, and its tracebacks.
    """
    entries = select(entrants.c.competition_id, entrants.c.number).join(competitions)
    entries = entries.where(entrants.c.version_id == version_id, competitions.c.number.is_(None))
    found = []
    for ladder, entrant in tx.execute(entries).all():
        its = {"competition_id": ladder, "entrant": entrant}
        logs = select(seats.c.match, func.length(seats.c.log)).filter_by(**its)
        logs = logs.where(seats.c.log.is_not(None)).order_by(seats.c.match.desc())
        old = tx.execute(logs.offset(keep)).all()
        size = sum(length for _, length in old)
        if keep is None:
            size += tx.scalar(select(func.sum(func.length(faults.c.detail))).filter_by(**its)) or 0
        if size:
            found.append(Output(ladder, entrant, old[0].match if old else 0, keep is None, size))
    return found


def drop(tx: Transaction, output: Output) -> None:
    def its(table: Table) -> ColumnElement[bool]:
        return and_(table.c.competition_id == output.ladder, table.c.entrant == output.entrant)

    old = and_(its(seats), seats.c.match <= output.through, seats.c.log.is_not(None))
    _shrink(tx, seats, "log", None, old)
    if output.tracebacks:
        _shrink(tx, faults, "detail", "", and_(its(faults), faults.c.detail != ""))


def _shrink(
    tx: Transaction, table: Table, column: str, blank: object, which: ColumnElement[bool]
) -> None:
    """Blank a column of these rows, so that the room can be used again."""
    if tx.dialect.name != "sqlite":
        tx.execute(update(table).where(which).values({column: blank}))
        return
    # SQLite leaves an updated row alone in its page. Only a deletion makes it merge pages.
    values = (literal(blank, one.type) if one.name == column else one for one in table.c)
    again = insert(table).from_select(table.c.keys(), select(*values).where(which))
    tx.execute(again.prefix_with("OR REPLACE"))
