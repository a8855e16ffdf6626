"""Two bots on the same deals, until a sequential test can say which is better.

A pair is two matches on one set of deals, with NEW and OLD in each other's seats. A lap has a pair
for each seat. Whole laps are judged, in order, so the verdict does not depend on the workers.
A deal's score is NEW's lead in wins, and the test is also told how much of that looks like luck.
"""

from collections.abc import Iterator
from math import ceil
from random import Random

from msgspec import Struct

from arena import seeds
from arena.formats.base import MATCH_GAMES, PlannedMatch, Schedule
from arena.perudo.deal import derive
from arena.perudo.rules import Rules
from arena.rating.luck import Luck, PlayedDeal, Side
from arena.rating.sequential import FixedTest, SequentialTest
from arena.records import MatchResult, unpack_play

NEW, OLD = 0, 1  # The field is numbered after them.
Played = tuple[PlannedMatch, MatchResult]


class StoppingRule(Struct, frozen=True):
    error: float = 0.05
    margin: float = 0.02
    max_games: int = 40_000
    games: int | None = None  # Play so many, with no early stop. An odd number gains one.


class Compare(Schedule):
    def __init__(
        self, field: int, match_games: int | None, rule: StoppingRule, rules: Rules, seed: str
    ) -> None:
        self._field = range(2, 2 + field)
        self._lap = 2 * (field + 1)
        one_lap = min(rule.games or rule.max_games, MATCH_GAMES * self._lap)
        self._length = match_games or ceil(one_lap / self._lap)
        self._games_a_deal = 1 if field else 2  # that each of the two bots sits in
        self._luck = Luck(rules, max(field + 1, 2), field + 2, derive(seed.encode(), "luck"))
        self._early: dict[int, Played] = {}
        self._next_to_judge = 1
        self._judged: list[Played] = []
        self._wins = [0, 0]
        self.deals = 0
        self._stops_early = rule.games is None
        self.test: SequentialTest | FixedTest
        if rule.games is None:
            laps = max(rule.max_games // (self._lap * self._length), 1)
            deals = laps * self._lap * self._length // 2
            self.test = SequentialTest(rule.error, rule.margin)
        else:
            deals = (rule.games + 1) // 2
            self.test = FixedTest(rule.error, rule.margin, deals)
        self._matches = 2 * -(-deals // self._length)
        super().__init__(self._pairs(deals, seeds.schedule_random(seed)))

    def record(self, match: PlannedMatch, result: MatchResult) -> None:
        super().record(match, result)
        self._early[match.number] = (match, result)
        while not self._stopped:
            lap = range(self._next_to_judge, self._matches + 1)[: self._lap]
            if not lap or not all(number in self._early for number in lap):
                break
            self._judge([self._early.pop(number) for number in lap])
            self._next_to_judge = lap.stop

    @property
    def finished(self) -> bool:
        return self._stopped or super().finished

    def newly_judged(self) -> list[Played]:
        """Give the matches that the test has taken in since the last call, in order."""
        judged, self._judged = self._judged, []
        return judged

    def win_rate(self, bot: int) -> float:
        return self._wins[bot] / (self.deals * self._games_a_deal)

    @property
    def _stopped(self) -> bool:
        return self._stops_early and self.test.verdict != "undecided"

    def _pairs(self, deals: int, random: Random) -> Iterator[PlannedMatch]:
        for pair, dealt in enumerate(range(0, deals, self._length)):
            games = min(self._length, deals - dealt)
            others = random.sample(self._field, len(self._field))
            seat = pair % (len(others) + 1)
            for bot in (NEW, OLD):
                seating = (*others[:seat], bot, *others[seat:]) if others else (bot, 1 - bot)
                yield PlannedMatch(2 * pair + bot + 1, seating, pair + 1, games)

    def _judge(self, lap: list[Played]) -> None:
        scores, deals = [], []
        for pair in zip(lap[::2], lap[1::2], strict=True):
            first, _ = pair[0]
            for game in range(first.games):
                winners = [m.seating[result.games[game].places.index(1)] for m, result in pair]
                new, old = winners.count(NEW), winners.count(OLD)
                self._wins[NEW] += new
                self._wins[OLD] += old
                scores.append((new - old) / self._games_a_deal)
                sides = [Side(m.seating, unpack_play(r.games[game].play)[1]) for m, r in pair]
                deals.append(PlayedDeal(first.seating.index(NEW), sides))
        self.test.add(scores, self._luck.measure(deals).tolist())
        self.deals += len(scores)
        self._judged += lap
