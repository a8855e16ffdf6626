"""Who plays next on a ladder, so that time is shared fairly and no bot holds up another.

Each bot is due a share of games. Of the owners with a bot that is short of its share, the one whose
bots have used the least time has the turn, against opponents drawn by lot. Time is kept by owner,
so uploading again buys none.

A bot is quick until it overruns a match's budget. That match is cut short, to be played again with
no budget, and the bot is slow until it keeps to the budget in a whole match. Quick bots take their
turns among themselves, and while one is short of games, slow matches never hold every worker.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping
from itertools import count
from math import ceil, inf
from random import Random

from msgspec.structs import replace

from arena.formats.base import MATCH_GAMES, Format, PlannedMatch
from arena.records import MatchResult

_BUDGET_A_GAME = 0.3  # seconds
_REFEREE_SECONDS = 0.005  # for each seat of a game, so that no game is free


class Ladder(Format):
    def __init__(
        self,
        *,
        share: int,
        table_size: int,
        match_games: int | None,
        duplicate_deals: bool,
        first_deal_set: int,
        random: Random,
    ) -> None:
        self._share = share
        self._table_size = table_size
        self._match_games = match_games
        self._duplicate_deals = duplicate_deals
        self._random = random
        self._budget = _BUDGET_A_GAME * max(match_games or 0, MATCH_GAMES)
        self._numbers, self._deal_sets = count(1), count(first_deal_set)
        self._owners: Mapping[int, str] = {}  # of the bots that may play
        self._games: Counter[int] = Counter()
        self._cost: dict[int, float] = defaultdict(float)  # each bot's seconds in its last match
        self._used: dict[str, float] = defaultdict(float)  # each owner's seconds in all
        self._in_line: set[str] = set()
        self._waiting: list[PlannedMatch] = []
        self._playing: dict[int, PlannedMatch] = {}  # in the order in which they began

    def update(self, owners: Mapping[int, str], games: Mapping[int, int]) -> None:
        """Take the owner of each bot that may play now, and the games that it has had."""
        self._owners = owners
        self._games = Counter(games)
        self._waiting = list(filter(self._is_open, self._waiting))

    @property
    def bots(self) -> int:
        return len(self._owners)

    def next_match(self, busy_deals: Container[int]) -> PlannedMatch | None:
        turns, times = self._turns()
        waiting = [match for match in self._waiting if match.deal_set not in busy_deals]
        if self._only_slow_are_playing() and self._quick_are_waiting(turns):
            turns = [bot for bot in turns if not self._is_slow(bot)]
            waiting = [match for match in waiting if not self._is_slow(*match.seating)]

        def place_in_line(match: PlannedMatch) -> float:
            slow = filter(self._is_slow, match.seating)
            return max((self._used[self._owners[bot]] for bot in slow), default=-inf)

        match = min(waiting, key=place_in_line, default=None)
        bot = min(turns, key=lambda bot: (times[self._owners[bot]], self._games[bot]), default=None)
        if bot is not None and (match is None or times[self._owners[bot]] < place_in_line(match)):
            match = self._draw(bot)
        if match is None:
            return None
        self._waiting.remove(match)
        budget = None if self._is_slow(*match.seating) else self._budget
        self._playing[match.number] = replace(match, budget_seconds=budget)
        return self._playing[match.number]

    def record(self, match: PlannedMatch, result: MatchResult) -> None:
        for bot, report in zip(match.seating, result.seats, strict=True):
            self._games[bot] += len(result.games)
            self._cost[bot] = report.spent_seconds
            if bot in self._owners:
                refereeing = _REFEREE_SECONDS * len(result.games)
                self._used[self._owners[bot]] += report.spent_seconds + refereeing
        if result.cut_short:  # The same match again, so that a bot can't stall its way out of one.
            self.put_back(match)
        else:
            del self._playing[match.number]

    def put_back(self, match: PlannedMatch) -> None:
        del self._playing[match.number]
        self._waiting += [match] * self._is_open(match)

    @property
    def finished(self) -> bool:
        return not (self._playing or self._waiting or self._short_of_games())

    def unwanted(self) -> list[PlannedMatch]:
        playing = list(self._playing.values())
        if closed := [match for match in playing if not self._is_open(match)]:
            return closed
        # The oldest always plays on, or steady uploads could starve the slow bots.
        crowded = len(playing) > 1 and self._only_slow_are_playing()
        return playing[-1:] if crowded and self._quick_are_waiting(self._short_of_games()) else []

    def _turns(self) -> tuple[list[int], dict[str, float]]:
        """Give the bots that want a turn, and their owners' times with the matches to come."""
        bots = self._short_of_games()
        owners = {self._owners[bot] for bot in bots}
        least = min((self._used[owner] for owner in owners & self._in_line), default=0)
        for owner in owners - self._in_line:  # Nobody saves up time by staying away.
            self._used[owner] = max(self._used[owner], least)
        self._in_line = owners
        times = {owner: self._used[owner] for owner in owners}
        for match in (*self._playing.values(), *self._waiting):
            for bot in match.seating:
                if (whose := self._owners.get(bot)) in times:
                    times[whose] += self._cost[bot] or _REFEREE_SECONDS * match.games
        return bots, times

    def _short_of_games(self) -> list[int]:
        if len(self._owners) < 2:
            return []
        games, apart = self._games.copy(), self._quick_play_apart()
        for match in (*self._playing.values(), *self._waiting):
            slow = apart and self._is_slow(*match.seating)  # A quick bot doesn't wait for those.
            games.update({b: match.games for b in match.seating if not slow or self._is_slow(b)})
        return [bot for bot in self._owners if games[bot] < self._share]

    def _draw(self, bot: int) -> PlannedMatch:
        """Add a turn's matches to those waiting, and give the first.

        Opponents are drawn by owner, so that more bots gain no seats, and are of other owners
        wherever there are enough.
        """
        random, owners = self._random, self._owners
        apart = self._quick_play_apart() and not self._is_slow(bot)
        others = [one for one in owners if one != bot and not (apart and self._is_slow(one))]
        random.shuffle(others)
        one_each = list({owners[one]: one for one in others if owners[one] != owners[bot]}.values())
        random.shuffle(one_each)
        table = [bot, *dict.fromkeys(one_each + others)][: self._table_size]
        random.shuffle(table)
        games = self._match_games or min(MATCH_GAMES, ceil(self._share / len(table)))
        # With more seats, neighbours matter more than dice, and duplicate deals would fix them.
        seatings = [table, table[::-1]] if len(table) == 2 and self._duplicate_deals else [table]
        deal_set = next(self._deal_sets)
        drawn = [PlannedMatch(next(self._numbers), tuple(s), deal_set, games) for s in seatings]
        self._waiting += drawn
        return drawn[0]

    def _is_open(self, match: PlannedMatch) -> bool:
        return all(bot in self._owners for bot in match.seating)

    def _is_slow(self, *bots: int) -> bool:
        return any(self._cost[bot] > self._budget for bot in bots)

    def _quick_play_apart(self) -> bool:
        """Say whether quick bots fill a table, or are enough of the field to take a smaller one."""
        quick = sum(self._cost[bot] <= self._budget for bot in self._owners)
        return quick >= 2 and (quick >= self._table_size or 2 * quick >= len(self._owners))

    def _only_slow_are_playing(self) -> bool:
        budgets = [match.budget_seconds for match in self._playing.values()]
        return bool(budgets) and not any(budgets)

    def _quick_are_waiting(self, turns: list[int]) -> bool:
        busy = {match.deal_set for match in self._playing.values()}
        drawn = (match.seating for match in self._waiting if match.deal_set not in busy)
        return self._quick_play_apart() and not all(
            self._is_slow(*bots) for bots in (*drawn, *zip(turns))
        )
