"""Plays the matches that a tournament lacks.

The seed and the results of earlier stages decide every match, with its games' ids, and nothing
depends on the order in which they finish. So a run that was stopped can be resumed to the same end.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import islice
from time import monotonic
from typing import Protocol

from arena import seeds
from arena.errors import ArenaError
from arena.execution.machines import Machines
from arena.formats.base import PlannedMatch, Schedule
from arena.formats.stages import Stage
from arena.results import ratings
from arena.results.stages import StagedGames
from arena.running import Run, archives_in
from arena.store import competitions, entrants, matches
from arena.store.competitions import Competition, Plan
from arena.store.database import Database
from arena.store.matches import StoredMatch
from arena.tournament.start import Ready

log = logging.getLogger(__name__)

_LOOK_SECONDS = 0.5


class CancelledError(ArenaError):
    pass


class Progress(Protocol):
    def drawing(self, part: float) -> None:
        """Show how much of a long schedule is drawn up, from 0 to 1."""

    def stage(self, number: int, stage: Stage) -> None:
        """Show that a stage begins, or goes on."""

    def played(self, games: int) -> None: ...


# Takes the tournament as it begins, and the number of its bots less its fixed opponents.
Watch = Callable[[Competition, int], AbstractContextManager[Progress]]


class _Unwatched:
    def drawing(self, part: float) -> None: ...

    def stage(self, number: int, stage: Stage) -> None: ...

    def played(self, games: int) -> None: ...


def play(
    database: Database, ready: Ready, machines: Machines, watch: Watch | None = None
) -> Competition:
    """Play it to its end, and give it as it then is."""
    setup = ready.setup
    archives, versions = archives_in(database), setup.package_versions
    with machines.open(setup.limits, setup.duplicate_deals, archives, versions) as workers:
        workers.require(ready.programs)
        stored = ready.store()
        with database.running(stored.number):
            tournament = _still_on(database, stored)
            with database.read() as tx:
                field = entrants.versions_in(tx, tournament)
                competing = entrants.competing(tx, tournament)
            with watch(tournament, competing) if watch else nullcontext(_Unwatched()) as progress:
                left = tournament.games - tournament.played_games
                log.info("%s: %d games to play", tournament.label, left)
                while not tournament.complete:
                    if tournament.stages:
                        progress.stage(len(tournament.stages), tournament.stages[-1].stage)
                    schedule = Schedule(_unplayed(database, tournament, progress))
                    run = Run(database, tournament, field, machines.sandboxed)
                    for saved in run.play(schedule, workers):
                        progress.played(_require_on(saved.competition, tournament).played_games)
                    if not tournament.stages or tournament.is_being_extended:
                        break
                    tournament = database.patiently(partial(_move_on, database, tournament))
                database.patiently(lambda: ratings.catch_up(database, tournament.id))
    return _still_on(database, tournament)


def _move_on(database: Database, earlier: Competition) -> Competition:
    """Follow a stage that has been played with the next one, or else end the tournament."""
    while True:
        with database.read() as tx:
            now = competitions.by_id(tx, earlier.id)
            if now.complete or len(now.stages) > len(earlier.stages):
                return now  # It used every game, or an outage hid that this step was taken.
            out = entrants.disqualified(tx, now.id)
            stage = StagedGames(tx, now).next_stage(out)
        # The fit is slow, so it holds no lock, and is done again if a bot was disqualified.
        with database.write() as tx:
            now = _require_on(competitions.by_id(tx, now.id), earlier)
            if entrants.disqualified(tx, now.id) != out:
                continue
            if stage:
                return competitions.add_stage(tx, now, stage, matches.last_deal_set(tx, now), out)
            competitions.end_early(tx, now, now.matches)
            return competitions.by_id(tx, now.id)


def _unplayed(
    database: Database, tournament: Competition, progress: Progress
) -> Iterator[PlannedMatch]:
    """Give the unplayed matches that have a row, and then add the plan's, a page at a time."""

    def unplayed_after(number: int) -> list[StoredMatch]:
        return database.read_patiently(
            lambda tx: matches.page(tx, tournament, number, played=False)
        )

    def add(page: list[StoredMatch]) -> None:
        with database.write() as tx:
            _require_on(competitions.by_id(tx, tournament.id), tournament)
            if matches.last_number(tx, tournament) < page[0].number:
                matches.add(tx, page)

    def pages() -> Iterator[list[StoredMatch]]:
        plan = tournament.plan
        page = unplayed_after(plan.matches_before if plan else 0)
        while page:
            yield page
            page = unplayed_after(page[-1].number)
        last = database.read_patiently(lambda tx: matches.last_number(tx, tournament))
        if plan and last < tournament.matches:
            rest = islice(
                _draw(database, tournament, plan, progress), last - plan.matches_before, None
            )
            while page := list(islice(rest, matches.PAGE)):
                database.patiently(partial(add, page))
                yield page

    for page in pages():
        yield from (PlannedMatch(m.number, m.seating, m.deal_set, m.games) for m in page)


def _draw(
    database: Database, tournament: Competition, plan: Plan, progress: Progress
) -> Iterator[StoredMatch]:
    look_at = monotonic() + _LOOK_SECONDS

    def drawing(part: float) -> None:
        nonlocal look_at
        if monotonic() >= look_at:
            _still_on(database, tournament)
            progress.drawing(part)
            look_at = monotonic() + _LOOK_SECONDS

    assert plan.design
    random = seeds.schedule_random(tournament.seed, plan.deal_sets_before)
    for match in plan.design.draw(tournament.setup.duplicate_deals, random, drawing):
        yield StoredMatch(
            competition_id=tournament.id,
            number=plan.matches_before + match.number,
            seating=tuple([plan.entrants[bot] for bot in match.seating]),
            deal_set=plan.deal_sets_before + match.deal_set,
            first_game=plan.first_game + (match.number - 1) * match.games,
            games=match.games,
        )


def _still_on(database: Database, tournament: Competition) -> Competition:
    now = database.read_patiently(lambda tx: competitions.by_id(tx, tournament.id))
    return _require_on(now, tournament)


def _require_on(now: Competition, earlier: Competition) -> Competition:
    if now.gave_up(earlier):
        what = now.title if now.cancelled else f"The extension of {now.label}"
        raise CancelledError(f"{what} was cancelled.")
    return now
