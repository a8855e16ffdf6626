"""Entering bots: naming them, trying them out and storing them."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from arena.errors import ArenaError, Remedy, UsageError
from arena.programs.files import MOST_MB
from arena.programs.submission import (
    CannotBuildError,
    RefusedError,
    Submission,
    checked_name,
    default_name,
    read_source,
    read_submission,
)
from arena.referee.runner import BotRunner
from arena.referee.trial import Trial, run_trial
from arena.settings.model import Settings
from arena.store import bots
from arena.store.database import Database


class Entered(Struct, frozen=True):
    version: bots.Version
    change: bots.Change


def name_paths(paths: Iterable[Path], name: str | None = None) -> dict[str, Path]:
    """Give each bot's path by the name that it would take. Raises if two would be merged."""
    named: dict[str, Path] = {}
    for path in paths:
        if not os.path.lexists(path):
            raise UsageError(f"There is no file or folder {path}", "check the path.")
        its_name = default_name(path) if name is None else checked_name(name)
        other = named.setdefault(its_name, path)
        if other != path and not _same_content(other, path):
            raise UsageError(
                f"{other} and {path} would both be named {its_name!r}",
                Remedy.NAME_THE_BOT,
            )
    return named


def read(
    path: Path, name: str, settings: Settings, sandboxed: bool, shown_as: str | None = None
) -> Submission:
    """Read an entry by these settings, and build it if it needs that."""
    return read_submission(
        path,
        name,
        shown_as,
        max_mb=settings.max_size,
        packages=settings.packages,
        sandboxed=sandboxed,
    )


def try_out(submission: Submission, settings: Settings, runner: BotRunner) -> Trial:
    """Have a bot play the trial for these settings. Raises `RefusedError` if it fails."""
    return run_trial(submission, settings.game_rules, runner, settings.table_size)


def examine(
    named: Mapping[str, Path],
    settings: Settings,
    sandboxed: bool,
    check: bool,
    warn: Callable[[str], None],
) -> Iterator[Submission | RefusedError | CannotBuildError]:
    """Read each bot and, with `check`, have it play a trial under these settings."""
    runner = None
    try:
        for name, path in named.items():
            try:
                submission = read(path, name, settings, sandboxed)
                for warning in submission.warnings:
                    warn(f"{name}: {warning}")
                if check:
                    runner = runner or BotRunner(settings.limits, sandboxed)
                    try_out(submission, settings, runner)
            except (RefusedError, CannotBuildError) as obstacle:
                yield obstacle
            else:
                yield submission
    finally:
        if runner:
            runner.close()


def submit(
    open_database: Callable[[], Database],
    examined: Iterable[Submission | ArenaError],
    keep: Callable[[Database, Submission], Entered],
) -> Iterator[Entered | ArenaError]:
    """Store each sound bot as it comes, so that a broken one holds up no other."""
    database = None  # Not made until there is something to put in it.
    for found in examined:
        if isinstance(found, ArenaError):
            yield found
            continue
        database = database or open_database()
        try:
            yield keep(database, found)
        except RefusedError as refusal:  # for its name
            yield refusal


def store(database: Database, submission: Submission) -> Entered:
    with database.write() as tx:
        return Entered(*bots.add(tx, submission))


def told(name: str, version: int, change: bots.Change) -> str:
    return {
        "new": f"Submitted {name} as version {version}.",
        "unchanged": f"{name} is unchanged at version {version}.",
        "restored": f"{name} is back at version {version}.",
    }[change]


def _same_content(one: Path, other: Path) -> bool:
    try:
        return read_source(one, MOST_MB).files == read_source(other, MOST_MB).files
    except RefusedError:
        return False
