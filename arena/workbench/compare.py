"""Plays two bots on the same deals until a sequential test can say which is better."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import count

from msgspec import Struct

from arena import seeds
from arena.execution.dispatch import Dispatcher, job_for
from arena.execution.machines import Machines
from arena.formats.base import PlannedMatch
from arena.formats.compare import NEW, OLD, Compare, StoppingRule
from arena.rating.sequential import Verdict
from arena.records import FaultReport, GameRecord, MatchResult, unpack_play
from arena.referee.match import Match
from arena.referee.seats import seatable
from arena.settings.model import Settings
from arena.workbench.contender import Contender


class Faults(Struct, frozen=True):
    new: int
    old: int
    field: int


class Comparison(Struct, frozen=True, kw_only=True):
    """All of `arena compare --format json`. Its fields are public."""

    verdict: Verdict
    games: int
    difference: float  # with the luck taken out
    low: float
    high: float
    faults: Faults
    new_win_rate: float
    old_win_rate: float
    seed: str
    luck: float = 0.0  # the rest of the gap between the two win rates


class Comparer:
    def __init__(self, bots: Sequence[Contender], settings: Settings, rule: StoppingRule) -> None:
        """`bots` is NEW, OLD and then the field."""
        seatable(max(len(bots) - 1, 2), settings.game_rules)
        self.first_faults: dict[int, FaultReport] = {}  # by bot
        self._bots = bots
        self._settings = settings
        self._seed = settings.seed or seeds.new_seed()
        self._format = Compare(
            len(bots) - 2, settings.match_games, rule, settings.game_rules, self._seed
        )
        self._faults: Counter[int] = Counter()
        self._ids = count(1)

    def run(
        self,
        machines: Machines,
        progress: Callable[[Comparison], None],
        save: Callable[[GameRecord], None] | None,
    ) -> Comparison:
        archives = {one.bot.program.digest: one.bot.archive for one in self._bots}
        with machines.open(self._settings.limits, True, archives.__getitem__) as workers:
            workers.require(one.bot.program for one in self._bots)
            dispatcher = Dispatcher(workers, self._format, self._job)
            while not self._format.finished:
                dispatcher.hand_out()
                dispatcher.collect(1)
                if judged := self._format.newly_judged():
                    for match, result in judged:
                        self._count_faults(match, result)
                        if save:
                            for record in self._records(match, result):
                                save(record)
                    progress(self._result())
        return self._result()

    def _job(self, match: PlannedMatch) -> Match:
        seated = [(self._bots[at].name, self._bots[at].bot.program) for at in match.seating]
        return job_for(match, self._seed, self._settings.game_rules, seated)

    def _count_faults(self, match: PlannedMatch, result: MatchResult) -> None:
        for bot, report in zip(match.seating, result.seats, strict=True):
            self._faults[bot] += len(report.faults)
            if report.faults:
                self.first_faults.setdefault(bot, report.faults[0])

    def _result(self) -> Comparison:
        test, new, old = self._format.test, self._faults[NEW], self._faults[OLD]
        new_rate, old_rate = self._format.win_rate(NEW), self._format.win_rate(OLD)
        return Comparison(
            verdict=test.verdict,
            games=2 * self._format.deals,
            difference=round(test.mean, 4),
            low=test.low,
            high=test.high,
            faults=Faults(new=new, old=old, field=self._faults.total() - new - old),
            new_win_rate=round(new_rate, 4),
            old_win_rate=round(old_rate, 4),
            seed=self._seed,
            luck=round(new_rate - old_rate - test.mean, 4) + 0.0,  # never -0.0
        )

    def _records(self, match: PlannedMatch, result: MatchResult) -> Iterator[GameRecord]:
        seated = [self._bots[at] for at in match.seating]
        for number, game in enumerate(result.games):
            bot_seeds, rounds = unpack_play(game.play)
            yield GameRecord(
                id=next(self._ids),
                tournament=0,
                match=match.number,
                game=number,
                match_games=match.games,
                deal=seeds.deal_name(match.deal_set, number),
                move_seconds=self._settings.move_time,
                bank_seconds=self._settings.time_bank,
                rules=self._settings.game_rules,
                bots=tuple(one.name for one in seated),
                versions=tuple(one.version for one in seated),
                seeds=bot_seeds,
                rounds=rounds,
                places=game.places,
            )
