"""How sure each tournament's ranking is. It takes every game to work out, so it is kept."""

import msgspec
from sqlalchemy import delete, insert, select

from arena.rating.confidence import Confidence
from arena.store.database import Transaction
from arena.store.schema import assessments
from arena.store.values import DamagedError


def get(tx: Transaction, tournament: int, basis: str) -> Confidence | None:
    """The one that was made on this basis, if it is stored."""
    ours = assessments.c.tournament_id == tournament
    found = tx.scalar(select(assessments.c.confidence).where(ours, assessments.c.basis == basis))
    try:
        return None if found is None else msgspec.json.decode(found, type=Confidence)
    except (msgspec.DecodeError, ValueError, TypeError):
        raise DamagedError(f"The assessment of tournament {tournament}") from None


def save(tx: Transaction, tournament: int, basis: str, confidence: Confidence) -> None:
    tx.execute(delete(assessments).where(assessments.c.tournament_id == tournament))
    encoded = msgspec.json.encode(confidence).decode()
    tx.execute(
        insert(assessments).values(tournament_id=tournament, basis=basis, confidence=encoded)
    )
