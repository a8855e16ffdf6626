"""Each time that an owner handed something in, whether it was accepted or refused."""

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import delete, insert, select, update

from arena.store.database import Transaction
from arena.store.schema import attempts, bots, refusals, uploads, versions

# So many of an owner's first refusals are kept, and so many of their latest.
KEPT_REFUSALS = 100


class Arrival(Struct, frozen=True, kw_only=True):
    """How an entry came in."""

    owner: str
    at: str
    by_organiser: bool
    late: bool = False
    handin: str | None = None  # tells one imported hand-in from another


class Upload(Struct, frozen=True):
    """An entry that was accepted. Its fields are public."""

    at: str
    owner: str
    bot: str
    version: int
    by_organiser: bool
    late: bool


class Refusal(Struct, frozen=True):
    """An entry that was not. Its fields are public."""

    at: str
    owner: str
    by_organiser: bool
    late: bool
    arena_failed: bool  # It could not be checked, by no fault of its own.
    mended: bool  # Something of the owner's has been accepted since.
    reason: str
    detail: str


def accept(tx: Transaction, arrival: Arrival, version_id: int) -> None:
    tx.execute(insert(uploads).values(version_id=version_id, **asdict(arrival)))
    tx.execute(update(refusals).where(refusals.c.owner == arrival.owner).values(mended=True))


def refuse(tx: Transaction, arrival: Arrival, reason: str, detail: str, arena_failed: bool) -> None:
    """Record a refusal, unless that very hand-in has met with the same before."""
    theirs = select(refusals.c.id).where(refusals.c.owner == arrival.owner)
    same = (refusals.c.handin == arrival.handin, refusals.c.arena_failed == arena_failed)
    if arrival.handin and tx.scalar(theirs.where(*same)):
        return
    why = {"reason": reason, "detail": detail, "arena_failed": arena_failed}
    tx.execute(insert(refusals).values(**asdict(arrival), **why, mended=False))
    if excess := tx.scalars(theirs.order_by(refusals.c.id)).all()[KEPT_REFUSALS:-KEPT_REFUSALS]:
        tx.execute(delete(refusals).where(refusals.c.id.in_(excess)))


def attempt(tx: Transaction, owner: str, at: float) -> None:
    tx.execute(insert(attempts).values(owner=owner, at=at))


def attempted(tx: Transaction, owner: str) -> list[float]:
    """Give the Unix time of each upload that counts against the owner's limit, oldest first."""
    return list(tx.scalars(select(attempts.c.at).filter_by(owner=owner).order_by(attempts.c.at)))


def forget_attempts(tx: Transaction, until: float) -> None:
    tx.execute(delete(attempts).where(attempts.c.at <= until))


def bot_name(tx: Transaction, version_id: int) -> str:
    """Give the name that an uploaded version's bot has now."""
    query = select(bots.c.name).join(versions).where(versions.c.id == version_id)
    return str(tx.execute(query).scalar_one())


def imported(tx: Transaction, owner: str) -> dict[str, int | None]:
    """Give the id of the version that each of an owner's hand-ins became.

    It is None for one that was refused, if something else has been accepted since.
    """
    mended = select(refusals.c.handin).filter_by(owner=owner, mended=True)
    taken = select(uploads.c.handin, uploads.c.version_id).filter_by(owner=owner)
    found = [*((handin, None) for handin in tx.scalars(mended)), *tx.execute(taken)]
    return {handin: version for handin, version in found if handin}


def accepted(tx: Transaction) -> list[Upload]:
    """List the accepted entries, oldest first."""
    which = (uploads.c.at, uploads.c.owner, bots.c.name, versions.c.number)
    query = select(*which, uploads.c.by_organiser, uploads.c.late).order_by(uploads.c.id)
    return [
        Upload(*row) for row in tx.execute(query.select_from(uploads.join(versions).join(bots)))
    ]


def refused(tx: Transaction) -> list[Refusal]:
    """List the refused entries, oldest first."""
    query = select(*(refusals.c[name] for name in Refusal.__struct_fields__))
    return [Refusal(*row) for row in tx.execute(query.order_by(refusals.c.id))]


def every(tx: Transaction) -> list[Upload | Refusal]:
    """List both kinds, oldest first."""
    both: list[Upload | Refusal] = [*refused(tx), *accepted(tx)]
    return sorted(both, key=lambda one: one.at)
