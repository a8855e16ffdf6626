"""The people who enter a contest: their tokens and their uploads.

An owner's bots are named OWNER or OWNER:LABEL, and nobody else may take such a name.
"""

from msgspec import Struct
from sqlalchemy import insert, select, update

from arena.store.database import Transaction
from arena.store.schema import bots, owners, tokens, uploads, versions
from arena.store.values import now


class Token(Struct, frozen=True):
    id: int
    owner: str
    created_at: str
    revoked: bool


class Upload(Struct, frozen=True):
    at: str
    owner: str
    bot: str
    version: int
    by_organiser: bool


def name_stem(bot: str) -> str:
    """Give the owner that a bot of this name would have."""
    return bot.partition(":")[0]


def every(tx: Transaction) -> list[str]:
    return sorted(tx.scalars(select(owners.c.name)))


def exists(tx: Transaction, owner: str) -> bool:
    return tx.scalar(select(owners.c.name).where(owners.c.name == owner)) is not None


def add(tx: Transaction, owner: str) -> None:
    tx.execute(insert(owners).values(name=owner))


def add_token(tx: Transaction, owner: str, token_hash: str) -> None:
    tx.execute(insert(tokens).values(owner=owner, hash=token_hash, created_at=now(), revoked=False))


def holder(tx: Transaction, token_hash: str) -> str | None:
    query = select(tokens.c.owner).where(tokens.c.hash == token_hash, ~tokens.c.revoked)
    found: str | None = tx.scalar(query)
    return found


def all_tokens(tx: Transaction) -> list[Token]:
    query = select(*(tokens.c[name] for name in Token.__struct_fields__)).order_by(tokens.c.id)
    return [Token(*row) for row in tx.execute(query)]


def revoke(tx: Transaction, owner: str) -> int:
    """Revoke all of the owner's tokens, and return how many still worked."""
    theirs = update(tokens).where(tokens.c.owner == owner, ~tokens.c.revoked)
    return tx.execute(theirs.values(revoked=True)).rowcount


def add_upload(tx: Transaction, owner: str, version_id: int, at: str, by_organiser: bool) -> None:
    tx.execute(
        insert(uploads).values(owner=owner, version_id=version_id, at=at, by_organiser=by_organiser)
    )


def all_uploads(tx: Transaction) -> list[Upload]:
    """List the uploads, oldest first."""
    which = (uploads.c.at, uploads.c.owner, bots.c.name, versions.c.number, uploads.c.by_organiser)
    query = select(*which).select_from(uploads.join(versions).join(bots)).order_by(uploads.c.id)
    return [Upload(*row) for row in tx.execute(query)]
