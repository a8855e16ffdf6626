"""Keeps the active bots playing until each has had its share of games, and then waits for more.

Nothing is stored of a match until it is played. So the ladder may be killed at any moment, and
goes on from there.
"""

import contextlib
import time
from collections.abc import Iterator
from math import inf
from random import Random

from msgspec import Struct
from msgspec.structs import replace

from arena.errors import ArenaError
from arena.execution.machines import Machines
from arena.formats.ladder import Ladder
from arena.ladder import seasons
from arena.ladder.lineup import Lineup
from arena.referee.runner import BotRunner
from arena.referee.seats import default_table_size, seatable
from arena.results import ratings
from arena.running import Run, archives_in
from arena.sandbox import packages
from arena.settings.model import Settings
from arena.store import competitions, matches
from arena.store.bots import ErasedError
from arena.store.competitions import Competition, Setup
from arena.store.database import Database

_IDLE_SECONDS = 1
_REPORT_SECONDS = 30
_SUMMARY_SHARE = 0.2  # the most of its time that a busy ladder spends on summaries


class Played(Struct, frozen=True):
    """The games since the last report, and the bots that may play."""

    games: int
    bots: int


def run_ladder(
    database: Database, settings: Settings, machines: Machines
) -> Iterator[Played | None]:
    """Play without end. It reports now and then, and gives `None` each time that it is idle."""
    rules = settings.game_rules
    setup = Setup(
        rules=rules,
        limits=settings.limits,
        table_size=seatable(settings.table_size or 0, rules),
        rating=settings.rating,
        score=settings.score,
    )
    setup = _with_installed_packages(setup)
    if settings.packages and not machines.cluster:
        with BotRunner(setup.limits, machines.sandboxed) as runner:
            runner.try_packages()
    database.patience_seconds = inf  # Nobody may be there to restart it.
    with database.running(None):
        ladder = seasons.begin(database, setup, settings.season, machines.warn)
        yield from _Keeper(database, ladder, settings, machines).keep_going()


def _with_installed_packages(setup: Setup) -> Setup:
    found = packages.find(setup.limits.packages)
    versions = {name: found[name].version for name in setup.limits.packages}
    modules = packages.top_modules(found.values())
    return replace(setup, package_versions=versions, offered_modules=tuple(sorted(modules)))


class _Keeper:
    def __init__(
        self, database: Database, ladder: Competition, settings: Settings, machines: Machines
    ) -> None:
        self._database = database
        self._patiently = database.patiently
        self._ladder = ladder
        self._settings = settings
        self._machines = machines
        self._lineup = Lineup(database, ladder, machines.warn)
        self._summarise_at = 0.0

    def keep_going(self) -> Iterator[Played | None]:
        form = self._new_format()
        while True:
            self._patiently(self._lineup.read)
            self._lineup.tell(form)
            if not form.finished or self._lineup.wants_a_check():
                self._patiently(self._take_up_upgrades)
                with contextlib.suppress(ErasedError):
                    yield from self._play(form)
                if not form.finished:  # It was cut short, and awaits matches that were dropped.
                    form = self._new_format()
            elif not self._patiently(lambda: ratings.advance(self._database, self._ladder.id)):
                self._patiently(lambda: ratings.refresh(self._database, self._ladder.id))
                yield None
                time.sleep(_IDLE_SECONDS)

    def _take_up_upgrades(self) -> bool:
        """Record the packages' versions if they have changed, and say whether they have."""
        setup = self._ladder.setup
        try:
            if packages.versions(setup.limits.packages) == setup.package_versions:
                return False
            setup = _with_installed_packages(setup)
        except ArenaError:  # One is missing, for which the lineup sets bots aside.
            return False
        with self._database.write() as tx:
            self._ladder = competitions.choose_ladder(tx, setup, self._ladder.name)
        now = [f"{name} {version}" for name, version in setup.package_versions.items()]
        self._machines.warn(f"The packages have changed. Bots now get {', '.join(now)}.")
        return True

    def _new_format(self) -> Ladder:
        settings = self._settings
        dealt = self._database.read_patiently(lambda tx: matches.last_deal_set(tx, self._ladder))
        return Ladder(
            share=settings.games,
            table_size=settings.table_size or default_table_size(settings.game_rules),
            match_games=settings.match_games,
            duplicate_deals=not settings.independent_deals,
            first_deal_set=dealt + 1,
            random=Random(),
        )

    def _play(self, form: Ladder) -> Iterator[Played]:
        """Play until every bot has had its share, or a package is upgraded. Then the workers go."""
        lineup, machines, database = self._lineup, self._machines, self._database
        reported, report_at = self._ladder.played_games, 0.0
        setup, archives = self._ladder.setup, archives_in(database)
        # Even with independent deals, a match that was lost is played again on the same ones.
        with machines.open(setup.limits, True, archives, setup.package_versions) as workers:

            def look_again() -> None:
                while form.unplayable:
                    lineup.set_aside_for(*form.unplayable.pop())
                lineup.read()
                lineup.check(workers)
                lineup.tell(form)

            workers.require([])  # If no bot at all can run, that stops the ladder.
            lineup.doubt()
            self._patiently(look_again)
            form.recall(lineup.last_costs())
            run = Run(database, self._ladder, lineup.versions, machines.sandboxed)
            for saved in run.play(form, workers):
                self._ladder = saved.competition
                if saved.after_a_loss:
                    if self._patiently(self._take_up_upgrades):
                        return
                    lineup.doubt()
                self._patiently(look_again)
                self._patiently(self._summarise_if_due)
                games = self._ladder.played_games - reported
                if games and (form.finished or time.monotonic() >= report_at):
                    yield Played(games, form.bots)
                    reported, report_at = reported + games, time.monotonic() + _REPORT_SECONDS

    def _summarise_if_due(self) -> None:
        started = time.monotonic()
        if started < self._summarise_at:
            return
        with self._database.read() as tx:
            ladder = competitions.by_id(tx, self._ladder.id)
        if ladder.rated_matches == ladder.matches:
            ratings.refresh(self._database, ladder.id)
            self._summarise_at = started + (time.monotonic() - started) / _SUMMARY_SHARE
