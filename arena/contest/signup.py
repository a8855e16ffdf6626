"""Lets people take a token for themselves, or ask for one.

Either way they get its secret at once, since the arena has no way to write to them later. One that
was only asked for starts to work when the organiser approves it.
"""

from datetime import datetime
from math import ceil
from time import time

from arena import text
from arena.contest import lookup, tokens
from arena.contest.admission import TooOftenError
from arena.errors import UsageError, did_you_mean
from arena.names import lookalike
from arena.programs.submission import checked_name
from arena.settings.model import Settings
from arena.store import people, signups
from arena.store.database import Database, Transaction

MOST_NOTE = 200
_HOUR = 3600


def sign_up(database: Database, settings: Settings, name: str, note: str, agreed: bool) -> str:
    """Give the secret of a token for a new owner."""
    if settings.signup_terms and not agreed:
        raise UsageError("You have not accepted the terms", "tick the box to go on.")
    if len(note) > MOST_NOTE:
        raise UsageError("That note is too long", f"keep it to {MOST_NOTE} characters.")
    name, secret = tokens.owner_name(name), tokens.new_secret()
    with database.write() as tx:
        _require_room(tx, settings.signups_per_hour)
        if not _is_free(tx, name):
            # It names no other, since the site may be private.
            raise UsageError("That name is taken, or can't be told from another", "pick a new one.")
        signups.add(tx, name, tokens.hashed(secret), text.one_line(note))
        if settings.signup == "open":
            signups.approve(tx, name)
    return secret


def is_waiting(tx: Transaction, secret: str) -> bool:
    return signups.is_waiting(tx, tokens.hashed(secret))


def approve(database: Database, typed: str) -> str:
    with database.write() as tx:
        name = _waiting(tx, typed)
        _require_free(tx, name)  # The organiser may have given it to another since.
        signups.approve(tx, name)
    return name


def decline(database: Database, typed: str) -> str:
    """Forget a request, and free its name."""
    with database.write() as tx:
        name = _waiting(tx, typed)
        signups.decline(tx, name)
    return name


def _waiting(tx: Transaction, typed: str) -> str:
    name, wanted = checked_name(typed), [one.owner for one in signups.waiting(tx)]
    if name not in wanted:
        hint = did_you_mean(name, wanted) or "it may have been dealt with already."
        raise UsageError(f"No sign-up of {name!r} is waiting", hint)
    return name


def _require_free(tx: Transaction, name: str) -> None:
    tokens.require_free(tx, name)
    # An owner's name wins over the roster, so the organiser could no longer name that person.
    if lookup.members_called(name, people.every(tx)):
        raise UsageError(f"{name!r} is a name, a team or an id on the roster", "decline it.")


def _is_free(tx: Transaction, name: str) -> bool:
    try:
        _require_free(tx, name)
    except UsageError:
        return False
    wanted = [one.owner for one in signups.waiting(tx)]
    return name not in wanted and not lookalike(name, wanted)


def _require_room(tx: Transaction, per_hour: int) -> None:
    times = signups.latest_times(tx, per_hour)
    if len(times) == per_hour:
        wait = ceil(datetime.fromisoformat(times[-1]).timestamp() + _HOUR - time())
        if wait > 0:
            cause = f"The site takes {text.counted(per_hour, 'sign-up')} an hour"
            raise TooOftenError(cause, f"try again in {ceil(wait / 60)} min.", seconds=wait)
