"""Which of a past ladder's entrants have a rank."""

from collections.abc import Collection

from sqlalchemy import update

from arena.store.competitions import Competition
from arena.store.database import Transaction
from arena.store.schema import entrants


def close(tx: Transaction, ladder: Competition, standing: Collection[int]) -> None:
    """Withdraw all but the entrants with these numbers."""
    its = update(entrants).where(entrants.c.competition_id == ladder.id)
    tx.execute(its.values(withdrawn=entrants.c.number.not_in(standing)))


def reopen(tx: Transaction, ladder: Competition) -> None:
    its = (entrants.c.competition_id == ladder.id, entrants.c.withdrawn)
    tx.execute(update(entrants).where(*its).values(withdrawn=False))
