"""What the organiser has to say on the front page."""

from sqlalchemy import delete, insert, select

from arena.store.database import Transaction
from arena.store.schema import announcements


def get(tx: Transaction) -> str:
    return tx.scalar(select(announcements.c.text)) or ""


def put(tx: Transaction, text: str) -> None:
    tx.execute(delete(announcements))
    if text:
        tx.execute(insert(announcements).values(text=text))
