"""Takes an owner's bot into the contest, or records why not."""

import os
import re
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from msgspec.structs import replace

from arena import entries, text
from arena.contest.remote import Receipt
from arena.entries import Entered
from arena.errors import ArenaError
from arena.programs.submission import CannotBuildError, RefusedError, Submission, checked_name
from arena.referee.runner import BotRunner
from arena.settings.model import Settings
from arena.store import bots, owners, uploads
from arena.store.database import Database, Transaction
from arena.store.uploads import Arrival
from arena.store.values import now

_MAX_REASON, _MAX_DETAIL = 1000, 4000


class NotAllowedError(ArenaError):
    """The contest takes no such upload, whatever the bot."""


class UndecidedError(ArenaError):
    """The organiser must choose among a team's entries."""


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
        entered = accept(tx, submission, Arrival(owner=owner, at=at, by_organiser=False))
    return Receipt(name, entered.version.number, entered.change, submission.warnings)


def by_organiser(owner: str) -> Arrival:
    return Arrival(owner=owner, at=now(), by_organiser=True)


def enter_for(database: Database, submission: Submission) -> Entered:
    """Store a bot for its owner on the organiser's word, with no deadline and no limit."""
    with database.write() as tx:
        arrival = by_organiser(owners.name_stem(submission.name))
        mends = [
            one for one in uploads.refused(tx) if one.owner == arrival.owner and not one.mended
        ]
        # To mend an entry that came late does not make it timely.
        late = bool(mends) and mends[0].late
        return accept(tx, submission, replace(arrival, late=late))


def accept(tx: Transaction, submission: Submission, arrival: Arrival) -> Entered:
    entered = Entered(*bots.add(tx, submission, arrival.owner))
    uploads.accept(tx, arrival, entered.version.id)
    return entered


def refuse(database: Database, arrival: Arrival, error: ArenaError) -> None:
    """Record that an entry came and was not taken. The owner may read all that is kept."""
    arena_failed = not isinstance(error, RefusedError | NotAllowedError)
    # Any other failure may name the organiser's files.
    is_theirs = not arena_failed or isinstance(error, CannotBuildError | UndecidedError)
    reason = error.without_hint if arena_failed else str(error)
    reason = text.one_line(reason, _MAX_REASON) if is_theirs else "The arena could not check it."
    detail = text.lines(error.detail)[-_MAX_DETAIL:] if isinstance(error, RefusedError) else ""
    with database.write() as tx:
        if owners.exists(tx, arrival.owner):  # They may have just been erased.
            uploads.refuse(tx, arrival, reason, detail, arena_failed)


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
