"""Takes an owner's bot into the contest."""

import os
import re
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from arena import entries, text
from arena.contest.remote import Receipt
from arena.entries import Entered
from arena.errors import ArenaError
from arena.programs.submission import RefusedError, Submission, checked_name
from arena.referee.runner import BotRunner
from arena.settings.model import Settings
from arena.store import bots, owners
from arena.store.database import Database, Transaction
from arena.store.values import now


class NotAllowedError(ArenaError):
    """The contest takes no such upload, whatever the bot."""


def bot_name(owner: str, label: str | None) -> str:
    label = (label or "").strip()
    return checked_name(f"{owner}:{label}") if label else owner


def closed(settings: Settings) -> str | None:
    """Say why uploads are over, if they are."""
    if settings.closes_at and datetime.now(UTC) >= settings.closes_at:
        return f"Uploads closed at {settings.closes_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC."
    return None


def receive(
    database: Database, settings: Settings, name: str, filename: str, content: IO[bytes], at: str
) -> Receipt:
    """Build and try the file in the sandbox, and store it as the bot `name`, uploaded `at`."""
    owner = owners.name_stem(name)
    with database.read() as tx:
        _require_room(tx, owner, name, settings.bots_per_owner)
    with tempfile.TemporaryDirectory(prefix="arena-") as folder:
        path = Path(folder, _plain(filename))
        with path.open("wb") as file:
            shutil.copyfileobj(content, file)
        submission = entries.read(path, name, settings, sandboxed=True, shown_as=path.name)
    try:
        with BotRunner(settings.limits, sandboxed=True) as runner:
            entries.try_out(submission, settings, runner)
    except RefusedError as refusal:
        refusal.detail = "\n".join(filter(None, [refusal.detail, *submission.warnings]))
        raise
    with database.write() as tx:
        _require_room(tx, owner, name, settings.bots_per_owner)
        entered = _store(tx, submission, at, by_organiser=False)
    return Receipt(name, entered.version.number, entered.change, submission.warnings)


def enter_for(database: Database, submission: Submission) -> Entered:
    """Store a bot for its owner on the organiser's word, with no deadline and no limit."""
    with database.write() as tx:
        return _store(tx, submission, now(), by_organiser=True)


def _store(tx: Transaction, submission: Submission, at: str, by_organiser: bool) -> Entered:
    owner = owners.name_stem(submission.name)
    entered = Entered(*bots.add(tx, submission, owner))
    owners.add_upload(tx, owner, entered.version.id, at, by_organiser)
    return entered


def _require_room(tx: Transaction, owner: str, name: str, most: int) -> None:
    active = [its for its, bot in bots.by_name(tx).items() if not bot.retired]
    theirs = [its for its in active if owners.name_stem(its) == owner]
    if name not in theirs and len(theirs) >= most:
        raise NotAllowedError(
            f"Each entrant may have {text.counted(most, 'bot')}, and you have "
            f"{text.listed(theirs)}",
            "upload under the same name to replace one.",
        )


def _plain(filename: str) -> str:
    """Rid the name that a browser sent of anything that could leave the folder."""
    stem, suffix = os.path.splitext(re.sub(r"[^\w .()-]", "_", re.split(r"[/\\]", filename)[-1]))
    return (stem.strip(". ")[:40] or "bot") + suffix[:10]
