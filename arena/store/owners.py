"""Those who enter a contest, by their public names, and their tokens.

An owner's bots are named OWNER or OWNER:LABEL, and nobody else may take such a name.
"""

from msgspec import Struct
from sqlalchemy import delete, insert, select, update

from arena import text
from arena.store.database import Transaction
from arena.store.schema import (
    attempts,
    former_owners,
    owners,
    people,
    refusals,
    signups,
    tokens,
    uploads,
)
from arena.store.values import now

# Two of these refer to people, and so come before them.
_THEIRS = (tokens, former_owners, people, uploads, refusals, attempts, signups)


class Token(Struct, frozen=True):
    id: int
    owner: str
    created_at: str
    revoked: bool
    organiser: bool  # It opens the pages under /admin.

    @property
    def status(self) -> str:
        return ("revoked" if self.revoked else "active") + ", organiser" * self.organiser


_TOKENS = select(*(tokens.c[name] for name in Token.__struct_fields__))


def name_stem(bot: str) -> str:
    """Give the owner that a bot of this name would have."""
    return bot.partition(":")[0]


def every(tx: Transaction) -> list[str]:
    return sorted(tx.scalars(select(owners.c.name)))


def exists(tx: Transaction, owner: str) -> bool:
    return tx.scalar(select(owners.c.name).where(owners.c.name == owner)) is not None


def add(tx: Transaction, owner: str) -> None:
    tx.execute(insert(owners).values(name=owner))


def add_token(
    tx: Transaction, owner: str, token_hash: str, person: int | None, organiser: bool = False
) -> None:
    whose = {"owner": owner, "person": person, "organiser": organiser}
    tx.execute(insert(tokens).values(**whose, hash=token_hash, created_at=now(), revoked=False))


def working_token(tx: Transaction, token_hash: str) -> Token | None:
    row = tx.execute(_TOKENS.where(tokens.c.hash == token_hash, ~tokens.c.revoked)).first()
    return Token(*row) if row else None


def token_owner(tx: Transaction, token_hash: str) -> str | None:
    owner: str | None = tx.scalar(select(tokens.c.owner).where(tokens.c.hash == token_hash))
    return owner


def all_tokens(tx: Transaction) -> list[Token]:
    return [Token(*row) for row in tx.execute(_TOKENS.order_by(tokens.c.id))]


def revoke(tx: Transaction, owner: str, person: int | None) -> int:
    """Revoke the owner's tokens, or only one person's, and return how many still worked."""
    theirs = update(tokens).where(tokens.c.owner == owner, ~tokens.c.revoked)
    theirs = theirs if person is None else theirs.where(tokens.c.person == person)
    return tx.execute(theirs.values(revoked=True)).rowcount


def rename(tx: Transaction, owner: str, new: str) -> None:
    """Give an owner a new name, but not their bots."""
    add(tx, new)
    its = refusals.c.owner == owner
    for key, reason in tx.execute(select(refusals.c.id, refusals.c.reason).where(its)).all():
        reworded = text.with_subject(reason, owner, new)
        tx.execute(update(refusals).where(refusals.c.id == key).values(reason=reworded))
    for table in _THEIRS:
        tx.execute(update(table).where(table.c.owner == owner).values(owner=new))
    tx.execute(delete(owners).where(owners.c.name == owner))


def remove(tx: Transaction, owner: str) -> None:
    """Delete an owner, with their people, tokens and uploads, but not their bots."""
    for table in _THEIRS:
        tx.execute(delete(table).where(table.c.owner == owner))
    tx.execute(delete(owners).where(owners.c.name == owner))
