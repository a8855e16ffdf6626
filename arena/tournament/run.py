"""Hands a tournament's matches to workers, and stores what comes back.

A match is stored whole or not at all, and nothing depends on the order in which matches finish.
So a run may be stopped at any moment, by anything, and resumed to the same end.
"""

import contextlib
import logging
from collections.abc import Callable, Iterator
from functools import partial
from time import monotonic

from arena.execution.dispatch import Dispatcher
from arena.execution.workers import Archives, Conditions, Workers
from arena.records import MatchResult
from arena.referee.match import Match
from arena.store import bots, matches, tournaments
from arena.store.database import Database, OutageError
from arena.store.matches import Finished, StoredMatch
from arena.store.tournaments import Tournament
from arena.tournament import seeds, standings

log = logging.getLogger(__name__)

OpenWorkers = Callable[[Conditions, Archives], contextlib.AbstractContextManager[Workers]]
Progress = Callable[[int], None]  # takes the number of games stored

# Quick matches share a transaction, since each one waits for the disk.
_SAVE_EVERY_SECONDS = 0.5


def play(
    database: Database, number: int, sandboxed: bool, open_workers: OpenWorkers, progress: Progress
) -> None:
    """Play every match that the tournament lacks. Call it within `database.running`.

    A short outage of the database only holds it up.
    """
    tournament, field = database.patiently(lambda: _begin(database, number, sandboxed))
    setup = tournament.setup
    run = _Run(database, tournament, field, progress)
    log.info("tournament %d: %d games to play", number, tournament.games - run.played)
    with open_workers(
        Conditions(setup.limits, sandboxed, setup.duplicate_deals),
        lambda digest: database.patiently(lambda: archive_in(database, digest)),
    ) as workers:
        try:
            run.play(workers)
        except Exception:
            # Not after an interrupt, which may have cut a write short and left its lock held.
            with contextlib.suppress(OutageError):  # Whatever stopped the run matters more.
                run.save()
            raise
    database.patiently(lambda: standings.catch_up(database, number))


def _begin(
    database: Database, number: int, sandboxed: bool
) -> tuple[Tournament, list[bots.Version]]:
    with database.write() as tx:
        if not sandboxed:
            tournaments.mark_unsandboxed(tx, number)
        field = [entrant.version for entrant in tournaments.entrants_of(tx, number)]
        return tournaments.get(tx, number), field


def archive_in(database: Database, digest: str) -> bytes:
    with database.read() as tx:
        return bots.archive(tx, digest)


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
        self._unsaved: list[tuple[StoredMatch, MatchResult]] = []

    def play(self, workers: Workers) -> None:
        dispatcher = Dispatcher(workers, self._unplayed(), self._job)
        patiently, saved_at = self._database.patiently, 0.0
        self._progress(self.played)
        while dispatcher:
            dispatcher.hand_out()  # First, so that nobody waits for the database.
            if monotonic() - saved_at >= _SAVE_EVERY_SECONDS:
                if patiently(self.save):
                    patiently(lambda: standings.advance(self._database, self._tournament.id))
                self._progress(self.played)
                saved_at = monotonic()
            dispatcher.collect(max(saved_at + _SAVE_EVERY_SECONDS - monotonic(), 0), self._unsaved)
        patiently(self.save)
        self._progress(self.played)

    def save(self) -> bool:
        if not self._unsaved:
            return False
        finished = [self._sealed(*one) for one in self._unsaved]
        with self._database.write() as tx:
            added = matches.save(tx, self._tournament.id, finished)
        self.played += added
        self._unsaved.clear()
        return True

    def _unplayed(self) -> Iterator[StoredMatch]:
        after = 0
        while page := self._database.patiently(partial(self._page, after)):
            yield from page
            after = page[-1].number

    def _page(self, after: int) -> list[StoredMatch]:
        with self._database.read() as tx:
            return matches.page(tx, self._tournament.id, after, unplayed=True)

    def _job(self, match: StoredMatch) -> Match:
        seated = [self._field[entrant] for entrant in match.seating]
        return seeds.match_for(self._tournament.seed, self._tournament.setup.rules, match, seated)

    def _sealed(self, match: StoredMatch, result: MatchResult) -> Finished:
        seated = [self._field[entrant] for entrant in match.seating]
        seals = [
            seeds.seal(self._tournament, game_id, seated, game.play)
            for game_id, game in zip(match.game_ids, result.games, strict=True)
        ]
        return Finished(match, result, seals)
