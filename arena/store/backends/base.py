"""What every kind of database provides."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from sqlalchemy import Connection, Engine

# A killed run's workers hold its lock until they notice that it has gone.
LOCK_SECONDS = 3


class Backend(Protocol):
    name: str  # fit to show: it holds no password
    engine: Engine
    read_only: bool

    def exists(self) -> bool: ...

    def adopt(self, empty: bool) -> None:
        """Get ready to migrate a database that is known to be the arena's, or empty."""

    def transaction(self, writing: bool) -> AbstractContextManager[Connection]:
        """Open a transaction. Readers get a snapshot, and writers take turns."""

    def lock(self, key: int) -> AbstractContextManager[Callable[[], bool]]:
        """Try for a lock that ends with this process at the latest.

        The function that it gives says whether this process has the lock now.
        """

    def is_locked(self, key: int) -> bool:
        """Say whether any process has that lock, without keeping one from taking it."""

    def copy_to(self, path: Path) -> None:
        """Write a whole copy to this empty file, while others go on writing."""

    def scrub(self) -> bool:
        """Rewrite the files so that no deleted row lingers in them. Say whether that is done."""

    def is_outage(self, error: Exception) -> bool:
        """Say whether the error means only that the database can't be reached just now."""

    def close(self) -> None: ...


def attempts(seconds: float) -> Iterator[None]:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        yield
        time.sleep(0.05)
