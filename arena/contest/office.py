"""An organiser's way to the whole database, from the site. Each change is logged."""

from collections.abc import Callable
from typing import TypeVar

from arena.contest import lookup
from arena.errors import UsageError
from arena.store import actions
from arena.store.database import Database, Transaction

_T = TypeVar("_T")


class Office:
    def __init__(self, database: Database, organiser: str, changed: Callable[[], None]) -> None:
        self._database = database
        self._organiser = organiser
        self._changed = changed

    def read(self, query: Callable[[Transaction], _T]) -> _T:
        with self._database.read() as tx:
            return query(tx)

    def act(
        self, deed: str, work: Callable[[Database], _T], whom: str = "", detail: str = ""
    ) -> _T:
        """Do some work, but only once it is in the log."""
        with self._database.write() as tx:
            number = actions.begin(tx, self._organiser, deed, _public_name(tx, whom), detail)
        try:
            outcome = work(self._database)
        finally:
            self._changed()
        with self._database.write() as tx:
            actions.succeed(tx, number, _public_name(tx, whom))
        return outcome


def _public_name(tx: Transaction, typed: str) -> str:
    """What was typed may be a real name, which no erasure would find in the log."""
    try:
        found = lookup.find(tx, typed, or_bot=True) if typed else None
    except UsageError:
        return ""
    return found.name if found else ""
