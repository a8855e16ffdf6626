"""Keeps costly answers for a moment, so that many readers cost no more than one."""

import threading
from collections.abc import Callable, Hashable
from time import monotonic
from typing import Generic, TypeVar

_T = TypeVar("_T")
_FRESH_SECONDS = 1
_TIMES_ITS_COST = 10  # so that no answer takes more than a tenth of the server's time
_MOST_ANSWERS = 500


class Cache(Generic[_T]):
    def __init__(self) -> None:
        self._answers: dict[Hashable, tuple[_T, float]] = {}
        self._working = threading.Lock()

    def get(self, key: Hashable, work: Callable[[], _T]) -> _T:
        """While one reader works an answer out, the others get the last one, if it is recent."""
        kept = self._answers.get(key)
        age = monotonic() - kept[1] if kept else None
        if (
            kept
            and age is not None
            and (age < 0 or (age < _FRESH_SECONDS and self._working.locked()))
        ):
            return kept[0]
        with self._working:
            kept = self._answers.get(key)
            if kept is None or monotonic() >= kept[1]:
                started = monotonic()
                answer = work()
                cost = monotonic() - started
                kept = (answer, monotonic() + max(_FRESH_SECONDS, _TIMES_ITS_COST * cost))
                if len(self._answers) >= _MOST_ANSWERS:
                    self._answers.clear()
                self._answers[key] = kept
            return kept[0]

    def clear(self) -> None:
        self._answers = {}
