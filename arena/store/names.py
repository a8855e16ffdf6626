"""Keeps a new bot's or owner's name from passing for another's. Stored names are never judged."""

from collections.abc import Iterable

from sqlalchemy import select

from arena.names import is_invisible, lookalike
from arena.store.database import Transaction
from arena.store.schema import bots, owners


def objection(
    tx: Transaction, name: str, reserved: Iterable[str] = (), leaving: Iterable[str] = ()
) -> tuple[str, str] | None:
    """Give the cause and a hint if this new name can't be had, once the `leaving` are gone."""
    if any(part and is_invisible(part) for part in name.split(":")):
        return f"The name {name!a} would be invisible", "use letters that can be seen."
    taken = {*tx.scalars(select(bots.c.name)), *tx.scalars(select(owners.c.name)), *reserved}
    if other := lookalike(name, sorted(taken.difference(leaving))):
        spelt = "" if name.isascii() else f" (spelt {name!a})"
        return (
            f"The name {name!r}{spelt} looks too like {other!r}, which is taken",
            "use that very name, or one that is plainly different.",
        )
    return None
