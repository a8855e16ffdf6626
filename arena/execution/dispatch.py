"""Keeps workers busy with matches, and plays again any that they lose."""

import logging
from collections import Counter
from collections.abc import Callable, Container, Iterable
from typing import Generic, Protocol, TypeVar

from arena.errors import MachineError
from arena.execution.workers import Lost, Workers
from arena.records import MatchResult
from arena.referee.match import Match

log = logging.getLogger(__name__)

TRIES = 5
# How far a worker may look for a match whose deals nobody on its host is playing.
_LOOKAHEAD = 4000


class Scheduled(Protocol):
    @property
    def number(self) -> int: ...

    @property
    def deal_set(self) -> int: ...


M = TypeVar("M", bound=Scheduled)


class Dispatcher(Generic[M]):
    """True while any match is unfinished. `matches` is read only as far as is needed."""

    def __init__(self, workers: Workers, matches: Iterable[M], job: Callable[[M], Match]) -> None:
        self._workers = workers
        self._unread = iter(matches)
        self._job = job
        self._waiting: list[M] = []
        self._in_flight: dict[int, tuple[M, str]] = {}
        self._losses: Counter[int] = Counter()

    def __bool__(self) -> bool:
        return bool(self._in_flight or self._waiting) or self._read_one()

    def hand_out(self) -> None:
        # Two processes of one bot on the same deals at once could swap dice by timing.
        busy = {(host, match.deal_set) for match, host in self._in_flight.values()}
        blocked = set()
        for host in self._workers.free_hosts():
            if host not in blocked and (match := self._take(host, busy)):
                busy.add((host, match.deal_set))
                self._in_flight[match.number] = (match, host)
                self._workers.start(host, self._job(match))
            else:
                blocked.add(host)

    def collect(self, seconds: float, finished: list[tuple[M, MatchResult]]) -> None:
        """Add what comes back within `seconds`, even if another match then stops the run."""
        lost = []
        for reply in self._workers.wait(seconds):
            if reply.number not in self._in_flight:  # It has come back before.
                continue
            match, _ = self._in_flight.pop(reply.number)
            if isinstance(reply, Lost):
                lost.append((match, reply.reason))
            else:
                finished.append((match, reply))
        for match, reason in lost:
            self._retry(match, reason)

    def _take(self, host: str, busy: Container[tuple[str, int]]) -> M | None:
        at = 0
        while at < len(self._waiting) or (at < _LOOKAHEAD and self._read_one()):
            if (host, self._waiting[at].deal_set) not in busy:
                return self._waiting.pop(at)
            at += 1
        return None

    def _read_one(self) -> bool:
        if match := next(self._unread, None):
            self._waiting.append(match)
        return match is not None

    def _retry(self, match: M, reason: str) -> None:
        log.warning("match %d was lost: %s", match.number, reason)
        self._losses[match.number] += 1
        if self._losses[match.number] >= TRIES:
            raise MachineError(
                f"Match {match.number} could not be played in {TRIES} tries. {reason}"
            )
        self._waiting.insert(0, match)
