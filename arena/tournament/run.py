"""Hands a tournament's matches to workers, and stores what comes back.

A match is stored whole or not at all, and nothing depends on the order in which matches finish.
So a run may be stopped at any moment, by anything, and resumed to the same end.
"""

import contextlib
import logging
from collections import Counter
from collections.abc import Callable
from time import monotonic

from arena.errors import MachineError
from arena.records import MatchResult
from arena.referee.match import Match
from arena.store import bots, matches, tournaments
from arena.store.database import Database
from arena.store.matches import Finished, StoredMatch
from arena.store.tournaments import Tournament
from arena.tournament import seeds, standings
from arena.tournament.backlog import Backlog
from arena.tournament.workers import Archives, Conditions, Lost, Workers

log = logging.getLogger(__name__)

OpenWorkers = Callable[[Conditions, Archives], contextlib.AbstractContextManager[Workers]]
Progress = Callable[[int], None]  # takes the number of games stored

TRIES = 5
# Quick matches share a transaction, since each one waits for the disk.
_SAVE_EVERY_SECONDS = 0.5


def play(
    database: Database, number: int, sandboxed: bool, open_workers: OpenWorkers, progress: Progress
) -> None:
    """Play every match that the tournament lacks. Call it within `database.running`."""

    def archive(digest: str) -> bytes:
        with database.read() as tx:
            return bots.archive(tx, digest)

    with database.write() as tx:
        if not sandboxed:
            tournaments.mark_unsandboxed(tx, number)
        tournament = tournaments.get(tx, number)
        field = [entrant.version for entrant in tournaments.entrants_of(tx, number)]
    setup = tournament.setup
    run = _Run(database, tournament, field, progress)
    log.info("tournament %d: %d games to play", number, tournament.games - run.played)
    with open_workers(
        Conditions(setup.limits, sandboxed, setup.duplicate_deals), archive
    ) as workers:
        try:
            run.play(workers)
        finally:
            run.save()
    standings.catch_up(database, number)


class _Run:
    def __init__(
        self,
        database: Database,
        tournament: Tournament,
        field: list[bots.Version],
        progress: Progress,
    ) -> None:
        self.played = tournament.played_games
        self._database = database
        self._tournament = tournament
        self._field = field
        self._progress = progress
        self._backlog = Backlog(database, tournament.id)
        self._in_flight: dict[int, tuple[StoredMatch, str]] = {}
        self._unsaved: list[Finished] = []
        self._losses: Counter[int] = Counter()

    def play(self, workers: Workers) -> None:
        saved_at = 0.0
        self._progress(self.played)
        while self._in_flight or self._backlog:
            self._hand_out(workers)  # First, so that nobody waits for the database.
            if monotonic() - saved_at >= _SAVE_EVERY_SECONDS:
                if self.save():
                    standings.advance(self._database, self._tournament.id)
                self._progress(self.played)
                saved_at = monotonic()
            for reply in workers.wait(max(saved_at + _SAVE_EVERY_SECONDS - monotonic(), 0)):
                self._receive(reply)
        self.save()
        self._progress(self.played)

    def save(self) -> bool:
        if not self._unsaved:
            return False
        with self._database.write() as tx:
            added = matches.save(tx, self._tournament.id, self._unsaved)
        self.played += added
        self._unsaved.clear()
        return True

    def _hand_out(self, workers: Workers) -> None:
        for host in workers.free_hosts():
            # Two processes of one bot on the same deals at once could swap dice by timing.
            busy = {match.deal_set for match, at in self._in_flight.values() if at == host}
            if match := self._backlog.take(busy):
                self._in_flight[match.number] = (match, host)
                workers.start(host, self._job(match))

    def _job(self, match: StoredMatch) -> Match:
        seated = [self._field[entrant] for entrant in match.seating]
        seed = self._tournament.seed
        return Match(
            match.number,
            self._tournament.setup.rules,
            tuple(bot.name for bot in seated),
            tuple(bot.program for bot in seated),
            tuple(seeds.deal_key(seed, match.deal_set, game) for game in range(match.games)),
        )

    def _receive(self, reply: MatchResult | Lost) -> None:
        if reply.number not in self._in_flight:  # It has come back before.
            return
        match, _ = self._in_flight.pop(reply.number)
        if isinstance(reply, Lost):
            self._retry(match, reply.reason)
            return
        seated = [self._field[entrant] for entrant in match.seating]
        seals = [
            seeds.seal(self._tournament, game_id, seated, game.play)
            for game_id, game in zip(match.game_ids, reply.games, strict=True)
        ]
        self._unsaved.append(Finished(match, reply, seals))

    def _retry(self, match: StoredMatch, reason: str) -> None:
        log.warning("match %d was lost: %s", match.number, reason)
        self._losses[match.number] += 1
        if self._losses[match.number] >= TRIES:
            raise MachineError(
                f"Match {match.number} could not be played in {TRIES} tries. {reason}"
            )
        self._backlog.put_back(match)
