"""Limits how often each owner may upload, and how many uploads may wait for their check."""

import contextlib
from collections import defaultdict, deque
from collections.abc import Iterator
from math import ceil, inf
from time import monotonic

from arena.errors import ArenaError

_MOST_WAITING = 100
_HOUR, _MINUTE = 3600, 60


class TooOftenError(ArenaError):
    def __init__(self, cause: str, hint: str, seconds: int) -> None:
        super().__init__(cause, hint)
        self.seconds = seconds  # until another try is worth making


class Admission:
    def __init__(self, uploads_per_hour: int) -> None:
        self._most = uploads_per_hour
        self._busy: set[str] = set()
        self._recent: dict[str, deque[float]] = defaultdict(deque)
        self._turned_away_at: dict[str, float] = {}

    def is_news(self, owner: str) -> bool:
        """Say whether to record that an owner was turned away, which is done once a minute."""
        if monotonic() < self._turned_away_at.get(owner, -inf) + _MINUTE:
            return False
        self._turned_away_at[owner] = monotonic()
        return True

    @contextlib.contextmanager
    def admitted(self, owner: str) -> Iterator[None]:
        """Count an upload in for as long as it is received and checked, or refuse it."""
        recent = self._recent[owner]
        while recent and recent[0] < monotonic() - _HOUR:
            recent.popleft()
        if owner in self._busy:
            cause = "Your last upload is still being checked"
            raise TooOftenError(cause, "wait for its result.", seconds=5)
        if len(recent) >= self._most:
            wait = ceil(recent[0] + _HOUR - monotonic())
            hint = f"try again in {ceil(wait / 60)} min, and check your bot at home meanwhile."
            raise TooOftenError(f"The limit is {self._most} uploads an hour", hint, seconds=wait)
        if len(self._busy) >= _MOST_WAITING:
            cause = "Many uploads are waiting to be checked"
            raise TooOftenError(cause, "try again in a minute.", seconds=60)
        recent.append(monotonic())
        self._busy.add(owner)
        try:
            yield
        finally:
            self._busy.discard(owner)
