"""Limits how often each owner may upload, and how many uploads may wait for their check."""

import contextlib
from asyncio import Future
from collections.abc import Iterator
from math import ceil
from time import monotonic, time

from msgspec import Struct

from arena import text
from arena.contest.sender import Sender
from arena.contest.uploads import Taken
from arena.errors import ArenaError
from arena.store import uploads
from arena.store.database import Database

_MOST_WAITING = 100
_MOST_REQUESTS = 10  # in one turn
_HOUR, _MINUTE = 3600, 60


class TooOftenError(ArenaError):
    def __init__(self, cause: str, hint: str, seconds: int) -> None:
        super().__init__(cause, hint)
        self.seconds = seconds  # until another try is worth making


def still_busy() -> TooOftenError:
    cause = "Your last upload is still being checked"
    return TooOftenError(cause, "wait for its result.", seconds=5)


def count(database: Database, sender: Sender, most: int) -> None:
    """Count an upload against its owner's `most` for an hour, or refuse it."""
    with database.write() as tx:
        owner, at = sender.require_owner(tx), time()
        uploads.forget_attempts(tx, until=at - _HOUR)
        if len(recent := uploads.attempted(tx, owner)) >= most:
            wait = ceil(recent[-most] + _HOUR - at)  # The limit may have been higher before.
            hint = f"try again in {ceil(wait / 60)} min, and check your bot at home meanwhile."
            cause = f"The limit is {text.counted(most, 'upload')} an hour"
            raise TooOftenError(cause, hint, seconds=wait)
        uploads.attempt(tx, owner, at)


class Turn(Struct):
    """An owner's upload in hand. It is counted and checked once, however often it is sent."""

    form_key: str | None  # if it came by the form, which each click sends again
    requests: int = 0
    counted: Future[None] | None = None
    checked: Future[Taken] | None = None
    contents: object = None  # tells what is being checked from any other upload


class Admission:
    def __init__(self) -> None:
        self._turns: dict[str, Turn] = {}
        self._quiet_until: dict[str, float] = {}

    def is_news(self, owner: str) -> bool:
        """Say whether to record that an owner was turned away, which is done once a minute."""
        at = monotonic()
        self._quiet_until = {who: end for who, end in self._quiet_until.items() if end > at}
        if owner in self._quiet_until:
            return False
        self._quiet_until[owner] = at + _MINUTE
        return True

    def may_join(self, owner: str, form_key: str | None) -> bool:
        """Say whether a request may be a further click on the form whose upload is in hand."""
        turn = self._turns.get(owner)
        return bool(turn and form_key and turn.form_key == form_key)

    @contextlib.contextmanager
    def admitted(self, owner: str, form_key: str | None) -> Iterator[Turn]:
        """Hold the owner's turn for as long as a request is received and checked, or refuse it."""
        if turn := self._turns.get(owner):
            if not self.may_join(owner, form_key) or turn.requests >= _MOST_REQUESTS:
                raise still_busy()
        elif len(self._turns) >= _MOST_WAITING:
            cause = "Many uploads are waiting to be checked"
            raise TooOftenError(cause, "try again in a minute.", seconds=60)
        turn = self._turns.setdefault(owner, Turn(form_key))
        turn.requests += 1
        try:
            yield turn
        finally:
            turn.requests -= 1
            if not turn.requests:
                del self._turns[owner]
