"""Opens the arena's database, brings it up to date, and refuses any other."""

import contextlib
import logging
import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Self, TypeVar

from sqlalchemy import Connection, inspect
from sqlalchemy.exc import DBAPIError

from arena import text
from arena.errors import ArenaError, MachineError
from arena.store import schema
from arena.store.backends import backend_for

log = logging.getLogger(__name__)
# The pool would print a traceback for what it raises anyway.
logging.getLogger("sqlalchemy.pool").addHandler(logging.NullHandler())

Transaction = Connection
LADDER = -1  # in place of a tournament, for `running`
_MIGRATIONS = Path(__file__).with_name("migrations")
_OUR_TABLES = {"alembic_version", "tournaments", "entrants"}
_ADVICE = {
    "full": "Nothing stored is lost; make room",
    "disk i/o": "Nothing stored is lost; check that the disk has room",
    "locked": "Another program is holding it; close that and try again",
    "readonly": "Check who may write to it and to its folder",
    "unable to open": "Check that its folder exists, and who may write there",
    "malformed": "Restore it from a backup",
    "has no equivalent in encoding": (
        "Nothing stored is lost; copy it with pg_dump into a database that is encoded as UTF8"
    ),
    "connect": "Check the server and the URL",
}
_OUTAGE_SECONDS = 300
_RETRY_SECONDS = 0.5
_T = TypeVar("_T")


class NoDatabaseError(ArenaError):
    pass


class OutageError(MachineError):
    """The database's server can't be reached, as while it restarts."""


class Database:
    def __init__(self, target: str, create: bool = False) -> None:
        """`target` is a path or a SQLAlchemy URL. Only `create` makes a missing database."""
        self._backend = backend_for(target)
        self.name = self._backend.name
        self._locks: dict[int, Callable[[], bool]] = {}
        try:
            self._open(create)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._backend.close()

    def read(self) -> contextlib.AbstractContextManager[Transaction]:
        return self._transaction(writing=False)

    @contextlib.contextmanager
    def write(self) -> Iterator[Transaction]:
        """All of it is stored, or none. One writer goes at a time, so keep it short."""
        self._require_writable()
        with self._transaction(writing=True) as tx:
            # It is this writer's turn, so whoever takes a lock after this check writes after it.
            for tournament, is_held in self._locks.items():
                if not is_held():
                    raise ArenaError(
                        f"Another process took over {_run_name(tournament)} "
                        "while this one was cut off from the database."
                    )
            yield tx

    @contextlib.contextmanager
    def running(self, tournament: int) -> Iterator[None]:
        """Be the only process that plays this tournament. If another takes over, writes fail."""
        self._require_writable()
        with self._explained(), self._backend.lock(tournament) as is_held:
            if not is_held():
                raise ArenaError(
                    f"Another process is running {_run_name(tournament)}",
                    "wait for it, or stop it first.",
                )
            self._locks[tournament] = is_held
            try:
                yield
            finally:
                del self._locks[tournament]

    def patiently(self, work: Callable[[], _T], seconds: float = _OUTAGE_SECONDS) -> _T:
        """Do `work`, and through an outage of up to `seconds`, try it again until it succeeds.

        An outage can hide a commit, so `work` must be safe to repeat.
        """
        while True:
            try:
                return work()
            except OutageError as outage:
                log.warning("%s Waiting for it to come back.", outage)
                self._wait_for_return(time.monotonic() + seconds)

    def _wait_for_return(self, deadline: float) -> None:
        while True:
            time.sleep(_RETRY_SECONDS)
            try:
                with self.read():
                    log.warning("The database was away, and is back.")
                    return
            except OutageError:
                if time.monotonic() > deadline:
                    raise

    def _require_writable(self) -> None:
        if self._backend.read_only:
            raise ArenaError(
                f"The database {self.name} is read-only here. "
                "Check who may write to it and to its folder."
            )

    @contextlib.contextmanager
    def _transaction(self, writing: bool) -> Iterator[Transaction]:
        with self._explained(), self._backend.transaction(writing) as connection:
            yield connection

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            _raise_any_interrupt_behind(error)
            if not isinstance(error, DBAPIError | sqlite3.Error):
                raise
            said = str(getattr(error, "orig", error)).strip().partition("\n")[0].rstrip(".")
            if "not a database" in said:
                raise self._foreign() from None
            advice = next((f" {a}." for sign, a in _ADVICE.items() if sign in said.lower()), "")
            kind = OutageError if self._backend.is_outage(error) else ArenaError
            raise kind(
                f"The database {self.name} failed: {text.one_line(said)}.{advice}"
            ) from error

    def _open(self, create: bool) -> None:
        revision = self._revision() if self._backend.exists() else None
        if revision is None and not create:
            raise NoDatabaseError(
                f"There are no bots in {self.name} yet",
                "add some with `arena submit --samples`, or name another database with --db.",
            )
        if revision != schema.REVISION:
            self._migrate(revision)

    def _revision(self) -> str | None:
        with self.read() as tx:
            tables = set(inspect(tx).get_table_names())
            if not tables:
                return None
            if not tables >= _OUR_TABLES:
                raise self._foreign()
            return str(tx.exec_driver_sql("SELECT version_num FROM alembic_version").scalar())

    def _migrate(self, revision: str | None) -> None:
        # Alembic is slow to import, and most runs have nothing to migrate.
        from alembic import command
        from alembic.config import Config
        from alembic.script import ScriptDirectory

        config = Config()
        config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
        known = {step.revision for step in ScriptDirectory.from_config(config).walk_revisions()}
        if revision is not None and revision not in known:
            raise ArenaError(
                f"{self.name} was written by a newer version of the arena", "upgrade to open it."
            )
        with self._explained():
            self._backend.adopt(empty=revision is None)
        with self._transaction(writing=True) as tx:
            config.attributes["connection"] = tx
            command.upgrade(config, "head")

    def _foreign(self) -> ArenaError:
        return ArenaError(
            f"{self.name} is not an arena database, and was left as it is",
            "name another with --db.",
        )


def _run_name(tournament: int) -> str:
    return "the ladder" if tournament == LADDER else f"tournament {tournament}"


def _raise_any_interrupt_behind(error: BaseException | None) -> None:
    """A driver that is interrupted in mid-call may fail as it tidies up. It is still a stop."""
    while error:
        if isinstance(error, KeyboardInterrupt):
            raise error from None
        error = error.__context__
