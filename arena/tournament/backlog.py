"""The matches still to play, read from the database a page at a time."""

from collections.abc import Container

from arena.store import matches
from arena.store.database import Database
from arena.store.matches import StoredMatch

# How far a worker may look for a match whose deals nobody on its host is playing.
_LOOKAHEAD = 4000


class Backlog:
    def __init__(self, database: Database, tournament: int) -> None:
        self._database = database
        self._tournament = tournament
        self._waiting: list[StoredMatch] = []
        self._read_to: int | None = 0  # None once there is no more to read

    def __bool__(self) -> bool:
        return bool(self._waiting) or self._read_more()

    def take(self, busy_deal_sets: Container[int]) -> StoredMatch | None:
        """The earliest match on other deals than these."""
        at = 0
        while at < len(self._waiting) or (at < _LOOKAHEAD and self._read_more()):
            if self._waiting[at].deal_set not in busy_deal_sets:
                return self._waiting.pop(at)
            at += 1
        return None

    def put_back(self, match: StoredMatch) -> None:
        self._waiting.insert(0, match)

    def _read_more(self) -> bool:
        if self._read_to is None:
            return False
        with self._database.read() as tx:
            page = matches.page(tx, self._tournament, self._read_to, unplayed=True)
        self._waiting += page
        self._read_to = page[-1].number if page else None
        return bool(page)
