"""Keeps workers busy with a format's matches, and gives it back any that they lose."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from time import monotonic
from typing import NamedTuple

from arena import seeds
from arena.execution.workers import Lost, Overran, Workers
from arena.formats.base import Format, PlannedMatch
from arena.perudo.rules import Rules
from arena.programs.program import Program
from arena.records import MatchResult
from arena.referee.match import Match

log = logging.getLogger(__name__)

TRIES = 5
_SPARE_WORKERS = 4  # the most that a format may have beyond those that were asked for


def job_for(
    match: PlannedMatch, seed: str, rules: Rules, seated: Sequence[tuple[str, Program]]
) -> Match:
    """Make what a worker needs to play a match. `seated` has each bot's name and program."""
    names, programs = zip(*seated, strict=True)
    keys = tuple(seeds.deal_key(seed, match.deal_set, game) for game in range(match.games))
    return Match(match.number, rules, names, programs, keys, match.budget_seconds)


class _InFlight(NamedTuple):
    match: PlannedMatch
    host: str
    since: float


class Dispatcher:
    def __init__(
        self,
        workers: Workers,
        form: Format,
        job: Callable[[PlannedMatch], Match],
        played: Callable[[PlannedMatch, MatchResult], None] = lambda *_: None,
    ) -> None:
        """Pair them up. `played` is called with each result, even if another then stops the run."""
        self._workers = workers
        self._format = form
        self._job = job
        self._played = played
        self._in_flight: dict[int, _InFlight] = {}
        self._broken_off: set[int] = set()
        self._losses: Counter[int] = Counter()

    def hand_out(self) -> None:
        """Give each free worker a match, and break off any that the format no longer wants."""
        blocked = set()
        for host in self._workers.free_hosts():
            if host not in blocked and not self._start_one(host):
                blocked.add(host)
        if self._format.needs_spare():
            any(map(self._start_one, self._workers.free_hosts(_SPARE_WORKERS)))
        for number in {match.number for match in self._format.unwanted()} - self._broken_off:
            log.info("match %d is broken off", number)
            self._broken_off.add(number)
            self._workers.break_off(number)

    def collect(self, seconds: float) -> bool:
        """Take in what comes back within `seconds`, and say whether a match was lost."""
        lost = []
        for reply in self._workers.wait(seconds):
            if reply.number not in self._in_flight:  # It has come back before.
                continue
            match, _, since = self._in_flight[reply.number]
            if isinstance(reply, Overran):
                log.info("match %d: seat %d is slow", reply.number, reply.seat)
                self._format.overran(match, reply.seat)
                continue
            del self._in_flight[reply.number]
            if not isinstance(reply, Lost):
                self._format.record(match, reply)
                self._played(match, reply)
            else:
                self._format.put_back(match, monotonic() - since)
                lost += [(match, reply.reason)] * (reply.number not in self._broken_off)
            self._broken_off.discard(reply.number)
        for match, reason in lost:
            log.warning("match %d was lost: %s", match.number, reason)
            self._losses[match.number] += 1
            if self._losses[match.number] >= TRIES:
                tried = f"Match {match.number} could not be played in {TRIES} tries."
                self._format.give_up(match, f"{tried} {reason}")
        return bool(lost)

    def _start_one(self, host: str) -> bool:
        # Two processes of one bot on the same deals at once could swap dice by timing.
        busy_deals = {one.match.deal_set for one in self._in_flight.values() if one.host == host}
        if match := self._format.next_match(busy_deals):
            self._in_flight[match.number] = _InFlight(match, host, monotonic())
            self._workers.start(host, self._job(match))
        return match is not None
