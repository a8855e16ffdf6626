"""Does for a call from Python what the flags and the environment do for a command."""

import contextlib
import os
import warnings
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Self

from msgspec.structs import asdict

from arena import text
from arena.errors import ArenaError, unknown
from arena.execution.machines import Machines
from arena.lab._compete import Word
from arena.lab._errors import plain
from arena.perudo.rules import Rules
from arena.results.ratings import catch_up_after_migration
from arena.settings import environment
from arena.settings.file import read_settings
from arena.settings.model import Settings, checked, overridden
from arena.store.database import Database, NoDatabaseError
from arena.workbench import home
from arena.workbench.contender import Finder

RULES_AND_LIMITS = (
    *("rules", "rule", "move_time", "start_time", "time_bank", "memory", "packages", "max_size"),
)


class Bench:
    """Lasts for one call. As it ends, it closes what it opened and gives any warnings."""

    def __init__(self, db: Word | None) -> None:
        self.db = None if db is None else os.fspath(db)
        self.cleanup = contextlib.ExitStack()
        self._warnings: list[str] = []
        self.warn = self._warnings.append

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self.cleanup.close()
        for warning in self._warnings:
            warnings.warn(text.lines(warning), stacklevel=3)
        if isinstance(error, ArenaError):
            raise plain(error) from None

    def settings(
        self,
        keys: Collection[str],
        config: Word | None,
        given: Mapping[str, object],
        at_home: bool = False,
    ) -> Settings:
        """Read the file's settings, if there is one, and let those that are given win."""
        for key in sorted(given.keys() - keys):
            raise TypeError(str(unknown("setting", key, keys)))
        values = {key: value for key, value in given.items() if value is not None}
        rules = values.pop("rules") if isinstance(values.get("rules"), Rules) else None
        base = read_settings(None if config is None else Path(config))
        base = home.at_home(base, self.warn) if at_home else base
        if isinstance(rules, Rules):
            base = overridden(base, checked({"rule": asdict(rules)}))
        return overridden(base, checked(values))

    def warn_of_faults(self, first: str, detail: str) -> None:
        """Say that a bot forfeited, which would look like weak play."""
        self.warn(f"Faults cost a bot games. The first: {first}\n{detail}".strip())

    def database(self, target: str, create: bool = False) -> Database:
        catch_up = partial(catch_up_after_migration, note=self.warn)
        return self.cleanup.enter_context(Database(target, create, after_migration=catch_up))

    def finder(self, settings: Settings) -> Finder:
        return Finder(self._database_if_any, settings, environment.sandboxed())

    def machines(self, settings: Settings) -> Machines:
        sandboxed = environment.sandboxed()
        return Machines(
            sandboxed=sandboxed, workers=settings.workers, warn=self.warn, may_fork=False
        )

    def _database_if_any(self) -> Database | None:
        try:
            return self.database(self.db or os.environ.get("ARENA_DB") or "arena.db")
        except NoDatabaseError:
            return None


def words(bots: Iterable[Word]) -> list[str]:
    """Give the words by which a command would take these bots."""
    if isinstance(bots, str | os.PathLike):
        raise TypeError(f"Give a list of bots, as in [{os.fspath(bots)!r}].")
    listed = list(bots)
    for bot in listed:
        if not isinstance(bot, str | os.PathLike):
            raise TypeError(
                f"A bot plays in a process of its own here, so give its path or name, not {bot!r}. "
                "To play functions, use play_match."
            )
    return [os.fspath(bot) for bot in listed]
