"""Opens the arena's database, brings it up to date, and refuses any other."""

import contextlib
import logging
import os
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Self, TypeVar

from sqlalchemy import Connection, inspect
from sqlalchemy.exc import DBAPIError

from arena import text
from arena.errors import ArenaError, MachineError, Remedy, UsageError
from arena.store import schema
from arena.store.backends import backend_for

log = logging.getLogger(__name__)
# The pool would print a traceback for what it raises anyway.
logging.getLogger("sqlalchemy.pool").addHandler(logging.NullHandler())

Transaction = Connection
_LADDER_LOCK = -1  # A tournament's lock goes by its number.
_MIGRATIONS = Path(__file__).with_name("migrations")
_OUR_TABLES = {"alembic_version", "versions", "entrants"}
_WHO_MAY_WRITE = "check who may write to it and to its folder."
_HINTS = {
    "full": "make room. Nothing stored is lost.",
    "disk i/o": "check that the disk has room. Nothing stored is lost.",
    "locked": "close the other program that holds it, and try again.",
    "readonly": _WHO_MAY_WRITE,
    "unable to open": "check that its folder exists, and who may write there.",
    "malformed": "restore it from a backup.",
    "has no equivalent in encoding": (
        "copy it with pg_dump into a database that is encoded as UTF8. Nothing stored is lost."
    ),
    "connect": "check the server and the URL.",
}
_OUTAGE_SECONDS = 300
_RETRY_SECONDS = 0.5
_T = TypeVar("_T")


class NoDatabaseError(ArenaError):
    pass


class OutageError(MachineError):
    """The database's server can't be reached, as while it restarts."""


class Database:
    def __init__(
        self,
        target: str,
        create: bool = False,
        *,
        migrate: bool = True,
        after_migration: Callable[["Database"], None] = lambda _: None,
    ) -> None:
        """`target` is a path or a SQLAlchemy URL. Only `create` makes a missing database.

        Without `migrate` it may be of any revision, and so is only fit to be copied.
        `after_migration` may write even to a read-only one, since that is migrated in a copy.
        """
        self._backend = backend_for(target)
        self.target = target  # It may hold a password, which `name` never does.
        self.name = self._backend.name
        self._read_only = False
        self._locks: dict[str, Callable[[], bool]] = {}
        self.patience_seconds: float = _OUTAGE_SECONDS  # how long an outage is waited out
        try:
            revision = self._find(create)
            if migrate and revision != schema.REVISION:
                self._migrate(revision)
                if revision:
                    after_migration(self)
            self._read_only = self._backend.read_only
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
        """Store all of a transaction, or none. One writer goes at a time, so keep it short."""
        self._require_writable()
        with self._transaction(writing=True) as tx:
            # It is this writer's turn, so whoever takes a lock after this check writes after it.
            for run, is_held in self._locks.items():
                if not is_held():
                    raise ArenaError(
                        f"Another process took over {run} "
                        "while this one was cut off from the database."
                    )
            yield tx

    @contextlib.contextmanager
    def running(self, tournament: int | None) -> Iterator[None]:
        """Be the only process that plays this tournament or, with `None`, a ladder.

        If another process takes over, writes fail.
        """
        self._require_writable()
        run = "the ladder" if tournament is None else f"tournament {tournament}"
        with self._explained(), self._backend.lock(tournament or _LADDER_LOCK) as is_held:
            if not is_held():
                hint = "wait for it, or stop it first."
                raise ArenaError(f"Another process is running {run}", hint)
            self._locks[run] = is_held
            try:
                yield
            finally:
                del self._locks[run]

    def is_running(self, tournament: int | None) -> bool:
        """Say whether some process is playing this tournament or, with `None`, a ladder."""
        with self._explained():
            return self._backend.is_locked(tournament or _LADDER_LOCK)

    def back_up(self, path: Path) -> None:
        """Copy the database as it is at one moment. The file appears only once it is whole."""
        if any(os.path.lexists(f"{path}{suffix}") for suffix in ("", "-wal", "-journal")):
            raise UsageError(f"{path} exists already, and was left as it is", "name a new file.")
        if not path.parent.is_dir():
            raise UsageError(f"There is no folder {path.parent}", "make it first.")
        with tempfile.TemporaryDirectory(prefix=".arena-", dir=path.parent) as folder:
            copy = Path(folder, "copy.db")
            copy.touch(0o600)  # It holds everyone's source, and the seeds that are still secret.
            with self._explained():
                self._backend.copy_to(copy)
            copy.rename(path)

    def scrub(self) -> None:
        """Rewrite the database's files, so that nothing that was deleted lingers in them."""
        self._require_writable()
        with self._explained():
            if not self._backend.scrub():
                cause = f"Another program is reading {self.name}, so deleted data is still in it"
                raise ArenaError(cause, "close that program, and try again.")

    def patiently(self, work: Callable[[], _T]) -> _T:
        """Do `work`, and through an outage, try it again until it succeeds.

        An outage can hide a commit, so `work` must be safe to repeat.
        """
        while True:
            try:
                return work()
            except OutageError as outage:
                log.warning("%s Waiting for it to come back.", outage)
                self._wait_for_return(time.monotonic() + self.patience_seconds)

    def read_patiently(self, query: Callable[[Transaction], _T]) -> _T:
        """Run a query in a transaction of its own, and wait out an outage as `patiently` does."""

        def work() -> _T:
            with self.read() as tx:
                return query(tx)

        return self.patiently(work)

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
        if self._read_only:
            raise ArenaError(f"The database {self.name} is read-only here", _WHO_MAY_WRITE)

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
            hint = next((hint for sign, hint in _HINTS.items() if sign in said.lower()), None)
            kind = OutageError if self._backend.is_outage(error) else ArenaError
            cause = f"The database {self.name} failed: {text.one_line(said)}"
            raise kind(cause if hint else f"{cause}.", hint) from error

    def _find(self, create: bool) -> str | None:
        """Give its revision, or None if it is still to be made."""
        revision = self._revision() if self._backend.exists() else None
        if revision is None and not create:
            raise NoDatabaseError(
                f"There are no bots in {self.name} yet", Remedy.SUBMIT_OR_OTHER_DATABASE
            )
        return revision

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
            Remedy.OTHER_DATABASE,
        )


def _raise_any_interrupt_behind(error: BaseException | None) -> None:
    """Raise the interrupt, if one made the driver fail as it tidied up."""
    while error:
        if isinstance(error, KeyboardInterrupt):
            raise error from None
        error = error.__context__
