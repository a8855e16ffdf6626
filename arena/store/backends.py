"""What differs between SQLite and PostgreSQL: connecting, transactions and locks."""

import contextlib
import re
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from arena.errors import ArenaError, UsageError

_BUSY_SECONDS = 120
# A killed run's workers hold its lock until they notice that it has gone.
_LOCK_SECONDS = 3
_LOCK_SPACE = 0x50657275  # sets the arena's advisory locks apart from other programs'


class Backend(Protocol):
    name: str  # fit to show: it holds no password
    engine: Engine

    def exists(self) -> bool: ...

    def adopt(self) -> None:
        """Set up a database that is known to be the arena's, or empty."""

    def begin(self, connection: Connection, writing: bool) -> None:
        """Readers get a snapshot, and writers take turns."""

    def lock(self, tournament: int) -> contextlib.AbstractContextManager[bool]:
        """Whether this process got the lock, which ends with the process at the latest."""


def backend_for(target: str) -> Backend:
    # A URL with a slip in it must not be taken for a path, and shown with its password.
    if "://" not in target and not re.match(r"postgres[\w+]*:|\w+=\S* \w+=", target):
        return _SQLite(target)
    try:
        url = make_url(target.replace("postgres://", "postgresql://", 1))
    except (ArgumentError, ValueError):
        raise UsageError(
            "That is not a database URL; write one like postgresql://user@host/name."
        ) from None
    if url.get_backend_name() == "sqlite":
        return _SQLite(url.database or "")
    if url.get_backend_name() == "postgresql":
        return _PostgreSQL(url)
    raise UsageError(f"The arena can't use {url.get_backend_name()}; use SQLite or PostgreSQL.")


class _SQLite:
    def __init__(self, path: str) -> None:
        if path in ("", ":memory:"):
            raise UsageError("The database must outlast the command; give --db a file's path.")
        self.name = path
        self._path = Path(path).expanduser().resolve()
        if self._path.is_dir():
            raise UsageError(f"{path} is a folder; give --db the path of a file.")
        self.engine = create_engine(
            URL.create("sqlite", database=str(self._path)),
            # Without a level, the driver leaves BEGIN to us.
            connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
        )
        event.listen(self.engine, "connect", lambda raw, _: raw.execute("PRAGMA foreign_keys=ON"))

    def exists(self) -> bool:
        return self._path.exists()

    def adopt(self) -> None:
        with self.engine.connect() as connection:
            raw = connection.connection.cursor()
            raw.execute("PRAGMA page_size=16384")  # Whole games leave less slack in a large page.
            # With a write-ahead log, reading never waits for a tournament. Changing over
            # doesn't wait for other processes, as every other statement does.
            for _ in _attempts(_BUSY_SECONDS):
                try:
                    raw.execute("PRAGMA journal_mode=WAL").fetchall()
                    return
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                        raise

    def begin(self, connection: Connection, writing: bool) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")

    @contextlib.contextmanager
    def lock(self, tournament: int) -> Iterator[bool]:
        # SQLite's own file locks work on every system, and a fork doesn't inherit them.
        # The file is never written, and stays: deleting it could let two runs each lock one.
        folder = self._path.with_name(f".{self._path.name}-locks")
        try:
            folder.mkdir(exist_ok=True)
        except OSError as error:
            raise ArenaError(f"{folder} can't be made: {error.strerror}.") from error
        holder = sqlite3.connect(folder / str(tournament), _LOCK_SECONDS, isolation_level=None)
        with contextlib.closing(holder):
            try:
                holder.executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
            yield holder.in_transaction


class _PostgreSQL:
    def __init__(self, url: URL) -> None:
        self.name = url.set(query={}).render_as_string(hide_password=True)
        if "@" in f"{url.host}{url.database}":  # The rest of the password would pass for a host.
            raise UsageError("The database URL holds more than one @; write a password's as %40.")
        try:
            self.engine = create_engine(
                url.set(drivername="postgresql+psycopg"), pool_pre_ping=True, hide_parameters=True
            )
        except ImportError:
            raise ArenaError(
                "PostgreSQL needs its driver; install the arena with the extra [postgres]."
            ) from None

    def exists(self) -> bool:
        return True

    def adopt(self) -> None:
        pass

    def begin(self, connection: Connection, writing: bool) -> None:
        connection.exec_driver_sql(
            f"SELECT pg_advisory_xact_lock({_LOCK_SPACE}, 0)"
            if writing
            else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        )

    @contextlib.contextmanager
    def lock(self, tournament: int) -> Iterator[bool]:
        ask = f"SELECT pg_try_advisory_lock({_LOCK_SPACE}, {tournament:d})"
        with self.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            try:
                yield any(
                    connection.exec_driver_sql(ask).scalar() for _ in _attempts(_LOCK_SECONDS)
                )
            finally:
                connection.invalidate()  # The lock ends with the session.


def _attempts(seconds: float) -> Iterator[None]:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        yield
        time.sleep(0.05)
