"""Plays a format's matches for a competition, and stores what comes back.

A match is stored whole or not at all, so a run may be stopped at any moment, by anything. A short
outage of the database only holds it up.
"""

import contextlib
from collections.abc import Iterator, Mapping
from time import monotonic

from msgspec import Struct

from arena import seeds
from arena.execution.dispatch import Dispatcher, job_for
from arena.execution.workers import Archives, Workers
from arena.formats.base import Format, PlannedMatch
from arena.records import MatchResult
from arena.referee.match import Match
from arena.results import ratings
from arena.results.seals import seal
from arena.store import bots, competitions, entrants, matches
from arena.store.bots import Version
from arena.store.competitions import Competition
from arena.store.database import Database, OutageError, Transaction
from arena.store.matches import Finished, StoredMatch
from arena.store.values import now

# Quick matches share a transaction, since each one waits for the disk.
_SAVE_EVERY_SECONDS = 0.5


class Saved(Struct, frozen=True):
    competition: Competition  # as it is now
    after_a_loss: bool  # A worker has just lost a match.


def archives_in(database: Database) -> Archives:
    return lambda digest: database.read_patiently(lambda tx: bots.archive(tx, digest))


class Run:
    def __init__(
        self,
        database: Database,
        competition: Competition,
        field: Mapping[int, Version],
        sandboxed: bool,
    ) -> None:
        """Prepare a run. `field` has the entrants by number, and may grow during the run."""
        self._database = database
        self._begun = self._competition = competition
        self._field = field
        self._stored: dict[int, Version] = {}  # A bot may be renamed or erased while it plays.
        self._sandboxed = sandboxed
        self._secret = seeds.new_seed()  # A ladder's dice are stored nowhere until they are played.
        self._unsaved: list[tuple[PlannedMatch, MatchResult]] = []

    def play(self, form: Format, workers: Workers) -> Iterator[Saved]:
        """Play until the format is finished, and pause twice a second with every result stored.

        Call it within `Database.running`.
        """
        dispatcher = Dispatcher(workers, form, self._job, lambda *one: self._unsaved.append(one))
        saved_at = monotonic()
        try:
            while not form.finished:
                dispatcher.hand_out()
                lost = dispatcher.collect(max(saved_at + _SAVE_EVERY_SECONDS - monotonic(), 0))
                if lost or form.finished or monotonic() - saved_at >= _SAVE_EVERY_SECONDS:
                    if not lost:  # So that nobody waits for the database.
                        dispatcher.hand_out()
                    self._database.patiently(self._save)
                    self._database.patiently(self._rate)
                    yield Saved(self._competition, lost)
                    saved_at = monotonic()
        except Exception:
            # Not after an interrupt, which may have cut a write short and left its lock held.
            with contextlib.suppress(OutageError):  # Whatever stopped the run matters more.
                self._save()
            raise

    def _seed(self, deal_set: int) -> str:
        return self._competition.seed or seeds.seed_of_deal_set(self._secret, deal_set)

    def _job(self, match: PlannedMatch) -> Match:
        versions = (self._stored.get(bot) or self._field[bot] for bot in match.seating)
        seated = [(bot.name, bot.program) for bot in versions]
        return job_for(match, self._seed(match.deal_set), self._competition.setup.rules, seated)

    def _save(self) -> None:
        with self._database.write() if self._unsaved else self._database.read() as tx:
            stored = competitions.by_id(tx, self._competition.id)
            self._forget_the_erased(tx, stored)
            if self._unsaved and not stored.gave_up(self._begun):
                rows = self._add_rows(tx, stored) if stored.is_ladder else self._find_rows(tx)
                added = matches.save(tx, stored, [self._sealed(*one) for one in rows])
                competitions.count_played(tx, stored.id, added, self._sandboxed)
                stored = competitions.by_id(tx, stored.id)
        self._competition = stored
        self._unsaved.clear()

    def _forget_the_erased(self, tx: Transaction, competition: Competition) -> None:
        """Drop each result that would bring back an erased bot's remarks and output."""
        if seated := {bot for match, _ in self._unsaved for bot in match.seating}:
            self._stored |= entrants.versions_in(tx, competition, seated)
        erased = {bot for bot in seated if self._stored[bot].erased}
        self._unsaved = [one for one in self._unsaved if erased.isdisjoint(one[0].seating)]

    def _rate(self) -> None:
        if self._competition.rated_matches < self._competition.matches:
            ratings.advance(self._database, self._competition.id)

    def _find_rows(self, tx: Transaction) -> list[tuple[StoredMatch, MatchResult]]:
        """Pair the results with a tournament's rows, but for any that an outage hid as stored."""
        results = {match.number: result for match, result in self._unsaved}
        rows = matches.numbered(tx, self._competition, results)
        return [(row, results[row.number]) for row in rows if not row.played]

    def _add_rows(
        self, tx: Transaction, ladder: Competition
    ) -> list[tuple[StoredMatch, MatchResult]]:
        """Number a ladder's matches as they finish, so that a slow one holds up no rating."""
        if ladder.matches > self._competition.matches:  # An outage hid that these are stored.
            return []
        games = sum(match.games for match, _ in self._unsaved)
        first_game = competitions.reserve(tx, ladder.id, len(self._unsaved), games)
        rows = []
        for number, (match, result) in enumerate(self._unsaved, ladder.matches + 1):
            row = StoredMatch(
                competition_id=ladder.id,
                number=number,
                seating=match.seating,
                deal_set=match.deal_set,
                first_game=first_game,
                games=match.games,
                seed=self._seed(match.deal_set),
                played_at=now(),
            )
            rows.append((row, result))
            first_game += match.games
        matches.add(tx, (row for row, _ in rows))
        return rows

    def _sealed(self, match: StoredMatch, result: MatchResult) -> Finished:
        seed, limits = self._seed(match.deal_set), self._competition.setup.limits
        seated = [self._stored[entrant] for entrant in match.seating]
        games = zip(match.game_ids, result.games, strict=True)
        seals = [seal(seed, limits, game_id, seated, game.play) for game_id, game in games]
        return Finished(match, result, seals)
