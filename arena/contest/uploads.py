"""Takes an owner's bot into the contest, or records why not."""

import os
import re
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from msgspec import Struct
from msgspec.structs import replace

from arena import entries, text
from arena.contest import slots, storage, tokens
from arena.contest.remote import Receipt
from arena.contest.sender import RevokedError, Sender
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
_DISQUALIFIED = "This bot is disqualified, and a new version does not change that."


class NotAllowedError(ArenaError):
    """The contest takes no such upload, whatever the bot."""


class UndecidedError(ArenaError):
    """The organiser must choose among a team's entries."""


class Sent(Struct, frozen=True):
    """An upload that has arrived whole."""

    filename: str
    content: IO[bytes]
    label: str | None
    at: str


class Taken(Struct, frozen=True):
    receipt: Receipt
    version_id: int  # which outlasts a change of name


def bot_name(owner: str, label: str | None) -> str:
    label = (label or "").strip()
    return checked_name(f"{owner}:{label}") if label else owner


def closed(settings: Settings) -> str | None:
    """Say why uploads are over, if they are."""
    if settings.closes_at and datetime.now(UTC) >= settings.closes_at:
        return f"Uploads closed at {settings.closes_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC."
    return None


def receive(database: Database, settings: Settings, sender: Sender, sent: Sent) -> Taken:
    """Build and try the file in the sandbox, and store it as the sender's bot."""
    with database.read() as tx:
        _, name = _place(tx, sender, sent.label, settings)
    with tempfile.TemporaryDirectory(prefix="arena-") as folder:
        path = Path(folder, _plain(sent.filename))
        with path.open("wb") as file:
            shutil.copyfileobj(sent.content, file)
        submission = entries.read(path, name, settings, sandboxed=True, shown_as=path.name)
    try:
        with BotRunner(settings.limits, sandboxed=True) as runner:
            entries.try_out(submission, settings, runner)
    except RefusedError as refusal:
        refusal.detail = "\n".join(filter(None, [refusal.detail, *submission.warnings]))
        raise
    with database.write() as tx:
        owner, name = _place(tx, sender, sent.label, settings)  # Either may have changed.
        submission = replace(submission, name=name)
        if why := storage.objection(tx, submission, settings):
            raise NotAllowedError(*why)
        entered = accept(tx, submission, Arrival(owner=owner, at=sent.at, by_organiser=False))
        warnings = submission.warnings + (_DISQUALIFIED,) * bots.find(tx, name).disqualified
    receipt = Receipt(name, entered.version.number, entered.change, warnings)
    return Taken(receipt, entered.version.id)


def bot_now(tx: Transaction, taken: Taken) -> bots.Bot:
    """Give an upload's bot as it is today, which may be at another version."""
    return bots.find(tx, uploads.bot_name(tx, taken.version_id))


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
    if not owners.exists(tx, arrival.owner):
        cause = f"{arrival.owner} was renamed or erased while the entry was checked"
        raise RefusedError(cause, "nothing was stored.")
    entered = Entered(*bots.add(tx, submission, arrival.owner))
    uploads.accept(tx, arrival, entered.version.id)
    return entered


def refuse(database: Database, arrival: Arrival, error: ArenaError) -> None:
    """Record that an entry came and was not taken. The owner may read all that is kept."""
    with database.write() as tx:
        _refuse(tx, arrival, error)


def refuse_sender(database: Database, sender: Sender, arrival: Arrival, error: ArenaError) -> None:
    """Record a refused upload under the name that its owner has by now."""
    with database.write() as tx:
        if owner := tokens.owner_of(tx, sender.secret):
            _refuse(tx, replace(arrival, owner=owner), error, formerly=arrival.owner)
        else:  # They were erased. Their team may remain, but nothing of what they sent may.
            _refuse(tx, arrival, RevokedError())


def _refuse(
    tx: Transaction, arrival: Arrival, error: ArenaError, formerly: str | None = None
) -> None:
    arena_failed = not isinstance(error, RefusedError | NotAllowedError | RevokedError)
    # Any other failure may name the organiser's files.
    is_theirs = not arena_failed or isinstance(error, CannotBuildError | UndecidedError)
    reason = error.without_hint if arena_failed else str(error)
    if formerly and reason.startswith((f"{formerly} ", f"{formerly}:")):
        reason = text.with_subject(reason, formerly, arrival.owner)
    reason = text.one_line(reason, _MAX_REASON) if is_theirs else "The arena could not check it."
    detail = text.lines(error.detail)[-_MAX_DETAIL:] if isinstance(error, RefusedError) else ""
    if owners.exists(tx, arrival.owner):  # They may have just been erased.
        uploads.refuse(tx, arrival, reason, detail, arena_failed)


def _place(
    tx: Transaction, sender: Sender, label: str | None, settings: Settings
) -> tuple[str, str]:
    """Give the owner and the bot's name. Raises unless the sender may upload that bot now."""
    owner = sender.require_owner(tx)
    name = bot_name(owner, label)
    if why := slots.objection(tx, name, settings.bots_per_owner):
        raise NotAllowedError(*why)
    return owner, name


def _plain(filename: str) -> str:
    """Rid the name that a browser sent of anything that could leave the folder."""
    stem, suffix = os.path.splitext(re.sub(r"[^\w .()-]", "_", re.split(r"[/\\]", filename)[-1]))
    return (stem.strip(". ")[:40] or "bot") + suffix[:10]
