"""A database in a file."""

import contextlib
import os
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import cast

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event

from arena.errors import ArenaError, Remedy, UsageError
from arena.store.backends.base import LOCK_SECONDS, attempts

_BUSY_SECONDS = 120


class SQLite:
    def __init__(self, path: str) -> None:
        if path in ("", ":memory:"):
            raise UsageError("The database must outlast the command", Remedy.OTHER_DATABASE)
        self.name = path
        self._path = Path(path).expanduser().resolve()
        if self._path.is_dir():
            raise UsageError(f"{path} is a folder", Remedy.OTHER_DATABASE)
        self._locks = self._path.with_name(f".{self._path.name}-locks")
        self._copy: tempfile.TemporaryDirectory[str] | None = None
        self.read_only = self.exists() and not self._can_write()
        self.engine = (
            # No pool, since the way to open it can change from one transaction to the next.
            create_engine("sqlite://", creator=self._connect_to_read, poolclass=NullPool)
            if self.read_only
            else _engine(self._path)
        )

    def exists(self) -> bool:
        return self._path.exists()

    def adopt(self, empty: bool) -> None:
        if self.read_only:
            self._move_to_a_copy()
        with self.engine.connect() as connection:
            raw = connection.connection.cursor()
            raw.execute("PRAGMA page_size=16384")  # Whole games leave less slack in a large page.
            # With a write-ahead log, reading never waits for a tournament. Changing over
            # doesn't wait for other processes, as every other statement does.
            for _ in attempts(_BUSY_SECONDS):
                try:
                    raw.execute("PRAGMA journal_mode=WAL").fetchall()
                    return
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                        raise

    @contextlib.contextmanager
    def transaction(self, writing: bool) -> Iterator[Connection]:
        with self._unchanged(), self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield connection

    @contextlib.contextmanager
    def lock(self, key: int) -> Iterator[Callable[[], bool]]:
        # SQLite's own file locks work on every system, and a fork doesn't inherit them.
        # The file is never written, and stays: deleting it could let two runs each lock one.
        folder = self._locks
        try:
            folder.mkdir(exist_ok=True)
        except OSError as error:
            raise ArenaError(f"{folder} can't be made: {error.strerror}.") from error
        holder = sqlite3.connect(folder / str(key), timeout=LOCK_SECONDS, isolation_level=None)
        with contextlib.closing(holder):
            try:
                holder.executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
            held = holder.in_transaction
            yield lambda: held

    def is_locked(self, key: int) -> bool:
        file = self._locks / str(key)
        if not file.exists():
            return False
        # Only the holder keeps a reader out, and one who wants the lock waits for a reader.
        reader = sqlite3.connect(f"{file.as_uri()}?mode=ro", timeout=0, uri=True)
        with contextlib.closing(reader):
            try:
                reader.execute("PRAGMA schema_version")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                return True
        return False

    def copy_to(self, path: Path) -> None:
        with (
            self._unchanged(),
            self.engine.connect() as source,
            contextlib.closing(sqlite3.connect(path)) as target,
        ):
            cast(sqlite3.Connection, source.connection.driver_connection).backup(target)

    def scrub(self) -> bool:
        with self.engine.connect() as connection:
            connection.exec_driver_sql("VACUUM")
            # The old pages stay in the file and its log for as long as anyone is reading them.
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()

    def is_outage(self, error: Exception) -> bool:
        return False

    def close(self) -> None:
        self.engine.dispose()
        if self._copy:
            self._copy.cleanup()

    def _has(self, suffix: str) -> bool:
        """Say whether its write-ahead log (`-wal`) or that log's index (`-shm`) is beside it."""
        return os.path.exists(f"{self._path}{suffix}")

    def _can_write(self) -> bool:
        has_index = self._has("-shm") or os.access(self._path.parent, os.W_OK)
        return has_index and os.access(self._path, os.W_OK)

    def _connect_to_read(self) -> sqlite3.Connection:
        """Connect without making a log and its index, as even a reader otherwise would."""
        uri, has_log, has_index = (
            f"{self._path.as_uri()}?mode=ro",
            *map(self._has, ("-wal", "-shm")),
        )
        if not has_log:
            uri += "&immutable=1"
        elif not has_index and os.name == "posix":
            uri += "&vfs=unix-none"
        connection = sqlite3.connect(uri, timeout=_BUSY_SECONDS, isolation_level=None, uri=True)
        if has_log and not has_index:
            connection.execute("PRAGMA locking_mode=EXCLUSIVE")  # It keeps the index in memory.
        return connection

    @contextlib.contextmanager
    def _unchanged(self) -> Iterator[None]:
        """Raise if the file changes under a reader, which takes no lock without the index."""
        unlocked = self.read_only and not self._copy and not self._has("-shm")
        before = unlocked and self._path.stat().st_mtime_ns
        try:
            yield
        finally:
            if unlocked and self._path.stat().st_mtime_ns != before:
                raise ArenaError(f"{self.name} changed while it was being read", "try again.")

    def _move_to_a_copy(self) -> None:
        """Switch to a temporary copy, in which a read-only database can be migrated."""
        copy = tempfile.TemporaryDirectory(prefix="arena-")
        path = Path(copy.name, "copy.db")
        with (
            self._unchanged(),
            contextlib.closing(self._connect_to_read()) as source,
            contextlib.closing(sqlite3.connect(path)) as target,
        ):
            source.backup(target)
        self._copy, self.engine = copy, _engine(path)


def _engine(path: Path) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        # Without a level, the driver leaves BEGIN to us.
        connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
    )
    event.listen(engine, "connect", lambda raw, _: raw.execute("PRAGMA foreign_keys=ON"))
    return engine
