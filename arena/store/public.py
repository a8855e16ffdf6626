"""What the public may read: the site, and the pages that are written to be handed out.

The limit is set once, on a transaction, and the store's queries keep to it. So a new page can't
forget it. In such a transaction a held tournament does not exist, and a muted bot says nothing.
"""

from sqlalchemy import ColumnElement, delete, insert, select, true

from arena.store.database import Transaction
from arena.store.schema import competitions, mutes

_OPTION = "arena_public"


def restrict(tx: Transaction, showing: int | None = None) -> Transaction:
    """Keep the rest of a transaction to what is public, and the competition with this id."""
    return tx.execution_options(**{_OPTION: [] if showing is None else [showing]})


def is_restricted(tx: Transaction) -> bool:
    return _OPTION in tx.get_execution_options()


def visible(tx: Transaction, competition_id: ColumnElement[int]) -> ColumnElement[bool]:
    """Give the condition that this transaction may see a competition."""
    if not is_restricted(tx):
        return true()
    other = competitions.alias()
    showing = tx.get_execution_options()[_OPTION]
    return competition_id.not_in(select(other.c.id).where(other.c.held, other.c.id.not_in(showing)))


def muted(tx: Transaction) -> set[str]:
    """Give the names of the bots and owners that are muted."""
    return set(tx.scalars(select(mutes.c.name)))


def set_muted(tx: Transaction, name: str, is_muted: bool) -> None:
    tx.execute(delete(mutes).where(mutes.c.name == name))
    if is_muted:
        tx.execute(insert(mutes).values(name=name))
