"""Plays a search's candidates against a field, and then its result against the defaults."""

from collections.abc import Callable, Sequence
from itertools import cycle, islice
from typing import Literal

from msgspec.structs import replace

from arena import __version__, seeds
from arena.bot._params import HOW_TO_DECLARE
from arena.errors import UsageError
from arena.execution.dispatch import Dispatcher, job_for
from arena.execution.machines import Machines
from arena.execution.workers import Workers
from arena.formats.base import PlannedMatch, Schedule
from arena.formats.compare import StoppingRule
from arena.perudo.deal import derive
from arena.programs.submission import RefusedError
from arena.records import MatchResult
from arena.referee.match import Match
from arena.referee.seats import default_table_size, seatable
from arena.sandbox import packages
from arena.settings.model import Settings
from arena.workbench.compare import Comparer
from arena.workbench.contender import Contender
from arena.workbench.tuning.budget import Budget
from arena.workbench.tuning.checkpoint import Candidate, Checkpoint, Faults, Saved
from arena.workbench.tuning.search import Search

# Against the champion most bots seldom win, which tells a search little.
_USUAL_FIELD = ("reader", "bluffer", "honest")
# Lower than a comparison's, since an author tunes again and again.
_ERROR = 0.01


def default_field(settings: Settings) -> list[str]:
    """Name samples to fill the table that a tournament with these settings would have."""
    seats = settings.table_size or default_table_size(settings.game_rules)
    return list(islice(cycle(_USUAL_FIELD), seats - 1))


class Tuner:
    def __init__(
        self, bots: Sequence[Contender], settings: Settings, games: int, machines: Machines
    ) -> None:
        """`bots` is the bot and then the field. Any params that it was given are held as they are.

        This starts the bot to learn its params, and takes up any saved search of the same things.
        """
        seatable(len(bots), settings.game_rules)
        self._bot, *self._field = bots
        self._settings = settings
        self._machines = machines
        self._held = dict(self._bot.bot.program.params)
        self.params = self._bot.with_params({}).params(settings, machines.sandboxed)
        self.searched = [one for one in self.params.values() if one.name not in self._held]
        if not self.params:
            raise UsageError(f"{self._bot.name} declares no params", HOW_TO_DECLARE)
        if not self.searched:
            raise UsageError(f"Every param of {self._bot.name} is held", "leave one to search.")
        self.budget = Budget.sized(games, settings.match_games)
        self.rule = StoppingRule(error=_ERROR, games=self.budget.confirmation_games)
        self.checkpoint = Checkpoint(self._identity())
        fresh = Saved(settings.seed or seeds.new_seed())
        self.saved = self.checkpoint.read(len(self.searched)) or fresh
        # The confirmation has the seed itself, so none of its deals is one that the search saw.
        self._search_seed = derive(self.saved.seed.encode(), "search").hex()
        self._search = Search(self.searched, self._search_seed)
        for generation in self.saved.generations:
            self._tell(generation)
        self.played = len(self.saved.generations) * self.budget.generation_games

    def search(self, progress: Callable[[int], None]) -> dict[str, float]:
        """Play the generations that are left, saving each, and give a value for every param."""
        bots = [self._bot, *self._field]
        archives = {one.bot.program.digest: one.bot.archive for one in bots}
        with self._machines.open(self._settings.limits, True, archives.__getitem__) as workers:
            workers.require(one.bot.program for one in bots)
            self.checkpoint.write(self.saved)  # If that can't be done, it costs no games.
            while len(self.saved.generations) < self.budget.generations:
                generation = self._play_generation(workers, progress)
                self._require_play(generation)
                self._tell(generation)
                self.saved.generations.append(generation)
                self.checkpoint.write(self.saved)
        found = self._search.best() | self._held
        return {name: found[name] for name in self.params}

    def confirmation(self, values: dict[str, float]) -> Comparer:
        """Set up the one comparison of these values with the defaults."""
        new, old = self._bot.with_params(values), self._bot.with_params({})
        settings = replace(self._settings, seed=self.saved.seed)
        return Comparer([new, old, *self._field], settings, self.rule)

    def _identity(self) -> object:
        settings = self._settings
        # By its source, since two builds of it may differ.
        bots = [(one.bot.source or one.bot.program).digest for one in (self._bot, *self._field)]
        games = (settings.game_rules, settings.limits, packages.versions(settings.packages))
        return __version__, bots, self.searched, self._held, games, self.budget, settings.seed

    def _play_generation(
        self, workers: Workers, progress: Callable[[int], None]
    ) -> list[Candidate]:
        generation = [Candidate(point) for point in self._search.ask()]
        values = [self._search.values(one.point) | self._held for one in generation]
        bots = [*map(self._bot.with_params, values), *self._field]
        results: dict[int, tuple[PlannedMatch, MatchResult]] = {}

        def job(match: PlannedMatch) -> Match:
            seated = [(bots[at].name, bots[at].bot.program) for at in match.seating]
            return job_for(match, self._search_seed, self._settings.game_rules, seated)

        def played(match: PlannedMatch, result: MatchResult) -> None:
            results[match.number] = match, result
            self.played += match.games
            progress(self.played)

        number = len(self.saved.generations)
        schedule = Schedule(self.budget.matches(number, len(self._field), self._search_seed))
        dispatcher = Dispatcher(workers, schedule, job, played)
        while not schedule.finished:
            dispatcher.hand_out()
            dispatcher.collect(1)
        for _, (match, result) in sorted(results.items()):  # so that the first fault is the same
            at = min(match.seating)
            self._count(result, match.seating.index(at), generation[at], values[at])
        return generation

    def _count(
        self, result: MatchResult, seat: int, candidate: Candidate, values: dict[str, float]
    ) -> None:
        candidate.wins += sum(game.places[seat] == 1 for game in result.games)
        candidate.faults += len(result.seats[seat].faults)
        for at, report in enumerate(result.seats):
            if report.faults:
                side: Literal["own", "field"] = "own" if at == seat else "field"
                faults = self.saved.faults.setdefault(side, Faults(report.faults[0], values))
                faults.count += len(report.faults)

    def _require_play(self, generation: list[Candidate]) -> None:
        """Spare the rest of the games for a bot that fails whatever its values."""
        lost = sum(one.faults for one in generation)
        if not self.saved.generations and lost == self.budget.generation_games:
            self.checkpoint.delete()
            first = self.saved.faults["own"].first
            cause = f"All of the first {lost:,} games ended in a fault. {first.message}"
            raise RefusedError(cause, detail=first.detail)

    def _tell(self, generation: list[Candidate]) -> None:
        # A fault has lost its game already. It also parts candidates that won equally often.
        tie_break = 1 / self.budget.generation_games
        self._search.tell((one.point, one.wins - tie_break * one.faults) for one in generation)
