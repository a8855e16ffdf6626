"""Keeps costly answers for a moment, so that many readers cost no more than one."""

import threading
from collections.abc import Callable, Hashable
from time import monotonic
from typing import Generic, TypeVar

_T = TypeVar("_T")
_TIMES_ITS_COST = 10  # so that no answer takes more than a tenth of the server's time
_MOST_ANSWERS = 500


class Cache(Generic[_T]):
    def __init__(self, fresh_seconds: float) -> None:
        self._fresh_seconds = fresh_seconds
        self._answers: dict[Hashable, tuple[_T, float]] = {}
        self._working = threading.Lock()

    def get(self, key: Hashable, work: Callable[[], _T]) -> _T:
        """While one reader works an answer out, the others get the last one, if it is recent."""
        kept = self._answers.get(key)
        grace = self._fresh_seconds if self._working.locked() else 0
        if kept and monotonic() < kept[1] + grace:
            return kept[0]
        with self._working:
            kept = self._answers.get(key)
            if kept is None or monotonic() >= kept[1]:
                started = monotonic()
                answer = work()
                cost = monotonic() - started
                kept = (answer, monotonic() + max(self._fresh_seconds, _TIMES_ITS_COST * cost))
                if len(self._answers) >= _MOST_ANSWERS:
                    self._answers.clear()
                self._answers[key] = kept
            return kept[0]

    def clear(self) -> None:
        self._answers = {}
