"""Those who asked for a token on the site. Until they are approved, they are no owners."""

from msgspec import Struct
from sqlalchemy import delete, insert, select, update

from arena.store import owners
from arena.store.database import Transaction
from arena.store.schema import signups
from arena.store.values import now


class Request(Struct, frozen=True):
    """A sign-up that waits for the organiser. Its fields are public."""

    owner: str  # the name that they want
    note: str
    at: str


def add(tx: Transaction, wanted: str, token_hash: str, note: str) -> None:
    tx.execute(insert(signups).values(wanted=wanted, hash=token_hash, note=note, at=now()))


def waiting(tx: Transaction) -> list[Request]:
    query = select(signups.c.wanted, signups.c.note, signups.c.at).order_by(signups.c.id)
    return [Request(*row) for row in tx.execute(query.where(signups.c.owner.is_(None)))]


def is_waiting(tx: Transaction, token_hash: str) -> bool:
    query = select(signups.c.id).where(signups.c.hash == token_hash, signups.c.owner.is_(None))
    return tx.scalar(query) is not None


def approve(tx: Transaction, wanted: str) -> None:
    """Add the owner, with the token that they were given when they asked."""
    theirs = signups.c.wanted == wanted
    owners.add(tx, wanted)
    owners.add_token(tx, wanted, tx.scalars(select(signups.c.hash).where(theirs)).one(), None)
    tx.execute(update(signups).where(theirs).values(owner=wanted, wanted=None))


def decline(tx: Transaction, wanted: str) -> None:
    tx.execute(delete(signups).where(signups.c.wanted == wanted))


def of(tx: Transaction, owner: str) -> Request | None:
    """Give the sign-up that an owner came by, if they did."""
    query = select(signups.c.owner, signups.c.note, signups.c.at).filter_by(owner=owner)
    row = tx.execute(query).first()
    return Request(*row) if row else None


def latest_times(tx: Transaction, most: int) -> list[str]:
    return list(tx.scalars(select(signups.c.at).order_by(signups.c.id.desc()).limit(most)))
