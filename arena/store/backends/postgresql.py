"""A database on a PostgreSQL server."""

import contextlib
import secrets
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine
from sqlalchemy.exc import DBAPIError, OperationalError

from arena.errors import ArenaError, UsageError
from arena.store.backends.base import LOCK_SECONDS, attempts
from arena.store.schema import metadata

_LOCK_SPACE = 0x50657275  # sets the arena's advisory locks apart from other programs'
_KEEP_EVERY_SECONDS = 0.25
# A server that vanishes without a word is noticed within a minute. The URL may say otherwise.
_PATIENCE = {
    "connect_timeout": "10",
    "keepalives_idle": "20",
    "keepalives_interval": "10",
    "keepalives_count": "3",
    "tcp_user_timeout": "60000",
}
_HOLD_ANY_TEXT = ("UTF8", "SQL_ASCII")  # The second keeps whatever bytes it is sent.


class PostgreSQL:
    read_only = False  # The server says so itself.

    def __init__(self, url: URL) -> None:
        self.name = url.set(query={}).render_as_string(hide_password=True)
        if "@" in f"{url.host}{url.database}":  # The rest of the password would pass for a host.
            raise UsageError("The database URL holds more than one @", "write a password's as %40.")
        query = {**_PATIENCE, **url.query, "client_encoding": "utf8"}
        try:
            self.engine = create_engine(
                url.set(drivername="postgresql+psycopg", query=query),
                pool_pre_ping=True,
                hide_parameters=True,
            )
        except ImportError:
            raise ArenaError(
                "PostgreSQL needs its driver", "install the arena with the extra [postgres]."
            ) from None

    def exists(self) -> bool:
        return True

    def adopt(self, empty: bool) -> None:
        with self.engine.connect() as connection:
            encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
        if empty and encoding not in _HOLD_ANY_TEXT:  # One that is in use must go on opening.
            raise ArenaError(
                f"{self.name} is encoded as {encoding}, which can't hold every name or traceback",
                "make a database with `createdb --encoding UTF8 --locale C --template template0`.",
            )

    @contextlib.contextmanager
    def transaction(self, writing: bool) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            connection.exec_driver_sql(
                f"SELECT pg_advisory_xact_lock({_LOCK_SPACE}, 0)"
                if writing
                else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            )
            yield connection

    @contextlib.contextmanager
    def lock(self, key: int) -> Iterator[Callable[[], bool]]:
        with contextlib.closing(_RunLock(self.engine, key)) as lock:
            if lock.hold():
                threading.Thread(target=lock.keep, name="run lock", daemon=True).start()
            yield lock.hold

    def is_locked(self, key: int) -> bool:
        with self.engine.connect() as connection:
            held = connection.exec_driver_sql(
                "SELECT 1 FROM pg_locks JOIN pg_database ON pg_database.oid = database "
                "WHERE datname = current_database() AND locktype = 'advisory' AND granted "
                f"AND (classid, objid, objsubid) = ({_LOCK_SPACE}, {key % 2**32:d}, 2)"
            )
            return held.first() is not None

    def copy_to(self, path: Path) -> None:
        raise UsageError(f"{self.name} is on a PostgreSQL server", "back it up with pg_dump.")

    def scrub(self) -> bool:
        with self.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            # The planner's statistics hold common values, so they are taken again too.
            connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {', '.join(metadata.tables)}")
        return True

    def is_outage(self, error: Exception) -> bool:
        # An error with no SQLSTATE comes from the driver, which could not connect.
        unreached = isinstance(error, OperationalError) and not getattr(error.orig, "sqlstate", "")
        return unreached or (isinstance(error, DBAPIError) and error.connection_invalidated)

    def close(self) -> None:
        self.engine.dispose()


class _RunLock:
    """An advisory lock. It ends with its session, so it is taken again whenever that is cut off."""

    def __init__(self, engine: Engine, key: int) -> None:
        self._engine = engine
        self._key = key
        self._session_name = f"arena run {secrets.token_hex(8)}"
        self._session: Connection | None = None
        self._given_up = threading.Event()
        self._one_thread = threading.Lock()

    def hold(self) -> bool:
        """Say whether this process has the lock. If another holds it, give up."""
        with self._one_thread:
            try:
                if self._session:
                    self._session.exec_driver_sql("SELECT 1")
            except DBAPIError:
                self._end_session()
            if not self._session and not self._given_up.is_set():
                self._take()
            return self._session is not None

    def keep(self) -> None:
        """Take it back as soon as the server returns, even while the run has nothing to store."""
        while not self._given_up.wait(_KEEP_EVERY_SECONDS):
            with contextlib.suppress(DBAPIError):
                self.hold()

    def close(self) -> None:
        self._given_up.set()
        with self._one_thread:
            self._end_session()

    def _take(self) -> None:
        self._session = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        run = self._session.exec_driver_sql
        try:
            # After a break in the network, the server may still be keeping our last session.
            run(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
                f"WHERE application_name = '{self._session_name}'"
            )
            run(f"SET application_name = '{self._session_name}'")
            # By way of pg_settings, since a server before 14 has no such setting.
            run(
                "SELECT set_config(name, '0', false) FROM pg_settings "
                "WHERE name = 'idle_session_timeout'"
            )
            ask = f"SELECT pg_try_advisory_lock({_LOCK_SPACE}, {self._key:d})"
            if not any(run(ask).scalar() for _ in attempts(LOCK_SECONDS)):
                self._given_up.set()
                self._end_session()
        except BaseException:
            self._end_session()
            raise

    def _end_session(self) -> None:
        session, self._session = self._session, None
        if session:
            session.invalidate()  # Back in the pool, it would go on holding the lock.
            session.close()
