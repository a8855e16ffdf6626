"""The log of what organisers did on the site. Its names follow renaming and erasure."""

from collections.abc import Collection, Mapping

from msgspec import Struct
from sqlalchemy import insert, select, update

from arena.store.database import Transaction
from arena.store.schema import actions
from arena.store.values import now


class Action(Struct, frozen=True):
    at: str
    organiser: str | None  # Here and below, None stands for one who has been erased.
    deed: str
    subject: str | None  # an owner or a bot; empty if it has none
    detail: str
    failed: bool


def begin(tx: Transaction, organiser: str, deed: str, subject: str, detail: str) -> int:
    """Log an action as failed, which it stays if it is cut short."""
    what = {"organiser": organiser, "deed": deed, "subject": subject, "detail": detail}
    added = tx.execute(insert(actions).values(**what, at=now(), failed=True))
    assert added.inserted_primary_key
    return int(added.inserted_primary_key[0])


def succeed(tx: Transaction, number: int, subject: str) -> None:
    """Mark it as done. The `subject` is for an action that created its own."""
    this = update(actions).where(actions.c.id == number)
    tx.execute(this.values(failed=False))
    tx.execute(this.where(actions.c.subject == "").values(subject=subject))


def every(tx: Transaction) -> list[Action]:
    """List them, newest first."""
    query = select(*(actions.c[name] for name in Action.__struct_fields__))
    return [Action(*row) for row in tx.execute(query.order_by(actions.c.id.desc()))]


def rename(tx: Transaction, changes: Mapping[str, str]) -> None:
    for old, new in changes.items():
        for column in (actions.c.organiser, actions.c.subject):
            tx.execute(update(actions).where(column == old).values({column: new}))


def erase(tx: Transaction, names: Collection[str]) -> None:
    theirs = update(actions).where(actions.c.subject.in_(names))
    tx.execute(theirs.values(subject=None, detail=""))  # It may give an earlier name.
    tx.execute(update(actions).where(actions.c.organiser.in_(names)).values(organiser=None))
