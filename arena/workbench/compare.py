"""Plays two bots on the same deals until a sequential test can say which is better.

A pair is two matches on one set of deals, with NEW and OLD in each other's seats. Pairs are judged
in order, so the result does not depend on the number of workers.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from math import ceil

from msgspec import Struct

from arena.execution.dispatch import Dispatcher
from arena.execution.local import LocalWorkers
from arena.execution.worker import require_runtimes
from arena.execution.workers import Conditions
from arena.formats.round_robin import MATCH_GAMES, PlannedMatch
from arena.rating.sequential import SequentialTest, Verdict
from arena.records import FaultReport, GameRecord, MatchResult, unpack_play
from arena.referee.match import Match
from arena.settings.model import Settings
from arena.tournament import seeds
from arena.tournament.sizing import seatable
from arena.workbench.contender import Contender

NEW, OLD = 0, 1
_Played = tuple[PlannedMatch, MatchResult]


class Terms(Struct, frozen=True):
    error: float
    margin: float
    max_games: int


class Faults(Struct):
    new: int = 0
    old: int = 0
    field: int = 0


class Comparison(Struct, frozen=True):
    """All of `arena compare --format json`. Its fields are public."""

    verdict: Verdict
    games: int
    difference: float
    low: float
    high: float
    faults: Faults
    new_win_rate: float
    old_win_rate: float
    seed: str


class Contest:
    """`bots` is NEW, OLD and then the field."""

    def __init__(self, bots: Sequence[Contender], settings: Settings, terms: Terms) -> None:
        self.first_faults: dict[int, FaultReport] = {}  # by bot
        self._bots = bots
        self._settings = settings
        self._terms = terms
        self._seats = seatable(max(len(bots) - 1, 2), settings.game_rules)
        # A lap has a pair for each seat, and the test is looked at only after whole laps.
        self._lap = 2 * self._seats if bots[2:] else 2
        one_lap = min(terms.max_games, MATCH_GAMES * self._lap)
        self._length = settings.match_games or ceil(one_lap / self._lap)
        self._seed = settings.seed or seeds.new_seed()
        self._test = SequentialTest(terms.error, terms.margin)
        self._faults = Faults()
        self._deals = self._new_wins = self._old_wins = 0

    def run(
        self,
        sandboxed: bool,
        progress: Callable[[Comparison], None],
        save: Callable[[GameRecord], None] | None,
    ) -> Comparison:
        limits = self._settings.limits
        require_runtimes([one.bot.program for one in self._bots], limits, sandboxed)
        archives = {one.bot.program.digest: one.bot.archive for one in self._bots}
        conditions = Conditions(limits, sandboxed, duplicate_deals=True)
        with LocalWorkers(self._settings.workers, conditions, archives.__getitem__) as workers:
            played = _in_order(Dispatcher(workers, self._schedule(), self._job))
            while self._test.verdict == "undecided" and (lap := list(islice(played, self._lap))):
                self._judge(lap)
                if save:
                    for record in (record for one in lap for record in self._records(*one)):
                        save(record)
                progress(self._result())
        return self._result()

    def _schedule(self) -> Iterator[PlannedMatch]:
        random = seeds.schedule_random(self._seed)
        laps = max(self._terms.max_games // (self._lap * self._length), 1)
        field = range(2, len(self._bots))
        for pair in range(laps * self._lap // 2):
            others, seat = random.sample(field, len(field)), pair % self._seats
            for bot in (NEW, OLD):
                seating = (*others[:seat], bot, *others[seat:]) if field else (bot, 1 - bot)
                yield PlannedMatch(2 * pair + bot + 1, seating, pair + 1, self._length)

    def _job(self, match: PlannedMatch) -> Match:
        seated = [self._bots[at].bot for at in match.seating]
        return seeds.match_for(self._seed, self._settings.game_rules, match, seated)

    def _judge(self, lap: list[_Played]) -> None:
        scores = []
        for pair in zip(lap[::2], lap[1::2], strict=True):
            for game in range(self._length):
                winners = [m.seating[result.games[game].places.index(1)] for m, result in pair]
                new, old = winners.count(NEW), winners.count(OLD)
                self._new_wins += new
                self._old_wins += old
                scores.append((new - old) / self._games_each)
        self._test.add(scores)
        self._deals += len(scores)
        for match, result in lap:
            for bot, report in zip(match.seating, result.seats, strict=True):
                who = Faults.__struct_fields__[min(bot, 2)]
                setattr(self._faults, who, getattr(self._faults, who) + len(report.faults))
                if report.faults:
                    self.first_faults.setdefault(bot, report.faults[0])

    @property
    def _games_each(self) -> int:
        """How many of a deal's two games each of the two bots sits in."""
        return 1 if self._bots[2:] else 2

    def _result(self) -> Comparison:
        test, games = self._test, self._deals * self._games_each
        return Comparison(
            *(
                test.verdict,
                2 * self._deals,
                round(test.mean, 4),
                test.low,
                test.high,
                self._faults,
            ),
            new_win_rate=round(self._new_wins / games, 4),
            old_win_rate=round(self._old_wins / games, 4),
            seed=self._seed,
        )

    def _records(self, match: PlannedMatch, result: MatchResult) -> Iterator[GameRecord]:
        seated = [self._bots[at] for at in match.seating]
        for number, game in enumerate(result.games):
            bot_seeds, rounds = unpack_play(game.play)
            yield GameRecord(
                id=(match.number - 1) * match.games + number + 1,
                tournament=0,
                match=match.number,
                game=number,
                match_games=match.games,
                deal=seeds.deal_name(match.deal_set, number),
                move_seconds=self._settings.move_time,
                rules=self._settings.game_rules,
                bots=tuple(one.name for one in seated),
                versions=tuple(one.version for one in seated),
                seeds=bot_seeds,
                rounds=rounds,
                places=game.places,
            )


def _in_order(dispatcher: Dispatcher[PlannedMatch]) -> Iterator[_Played]:
    early: dict[int, _Played] = {}
    wanted = 1
    while early or dispatcher:
        dispatcher.hand_out()
        if wanted in early:
            yield early.pop(wanted)
            wanted += 1
            continue
        finished: list[_Played] = []
        dispatcher.collect(1, finished)
        early |= {one[0].number: one for one in finished}
