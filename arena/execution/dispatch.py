"""Keeps workers busy with a format's matches, and gives it back any that they lose."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from arena import seeds
from arena.errors import MachineError
from arena.execution.workers import Lost, Workers
from arena.formats.base import Format, PlannedMatch
from arena.perudo.rules import Rules
from arena.programs.program import Program
from arena.records import MatchResult
from arena.referee.match import Match

log = logging.getLogger(__name__)

TRIES = 5


def job_for(
    match: PlannedMatch, seed: str, rules: Rules, seated: Sequence[tuple[str, Program]]
) -> Match:
    """Make what a worker needs to play a match. `seated` has each bot's name and program."""
    names, programs = zip(*seated, strict=True)
    keys = tuple(seeds.deal_key(seed, match.deal_set, game) for game in range(match.games))
    return Match(match.number, rules, names, programs, keys, match.budget_seconds)


class Dispatcher:
    def __init__(
        self,
        workers: Workers,
        form: Format,
        job: Callable[[PlannedMatch], Match],
        played: Callable[[PlannedMatch, MatchResult], None] = lambda *_: None,
    ) -> None:
        """`played` is called with each whole match, even if another then stops the run."""
        self._workers = workers
        self._format = form
        self._job = job
        self._played = played
        self._in_flight: dict[int, tuple[PlannedMatch, str]] = {}
        self._broken_off: set[int] = set()
        self._losses: Counter[int] = Counter()

    def hand_out(self) -> None:
        """Give each free worker a match, and break off any that the format no longer wants."""
        # Two processes of one bot on the same deals at once could swap dice by timing.
        busy_deals = defaultdict(set)
        for playing, host in self._in_flight.values():
            busy_deals[host].add(playing.deal_set)
        blocked = set()
        for host in self._workers.free_hosts():
            if host not in blocked and (match := self._format.next_match(busy_deals[host])):
                busy_deals[host].add(match.deal_set)
                self._in_flight[match.number] = (match, host)
                self._workers.start(host, self._job(match))
            else:
                blocked.add(host)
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
            match, _ = self._in_flight.pop(reply.number)
            if isinstance(reply, Lost):
                self._format.put_back(match)
                lost += [reply] * (reply.number not in self._broken_off)
            else:
                self._format.record(match, reply)
                if not reply.cut_short:
                    self._played(match, reply)
            self._broken_off.discard(reply.number)
        for one in lost:
            log.warning("match %d was lost: %s", one.number, one.reason)
            self._losses[one.number] += 1
            if self._losses[one.number] >= TRIES:
                raise MachineError(
                    f"Match {one.number} could not be played in {TRIES} tries. {one.reason}"
                )
        return bool(lost)
