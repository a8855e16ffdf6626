"""Who plays next on a ladder, so that time is shared fairly and no bot holds up another.

Each bot is due a share of games. Of the owners with a bot that is short of its share, the one whose
bots have used the least time has the turn, against opponents drawn by lot. Time is kept by owner,
so uploading again buys none.

A bot is slow from when it overruns a match's budget until it keeps to it in a whole match. Quick
bots take their turns among themselves, and while one is short of games, one of their matches is
always in play, on a spare worker if need be. No match is stopped for being slow, since a bot could
then stall its way out of one that it was losing.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping
from itertools import count
from math import ceil
from random import Random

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
        self.unplayable: list[tuple[PlannedMatch, str]] = []  # given up, each with its reason
        self._share = share
        self._table_size = table_size
        self._match_games = match_games
        self._duplicate_deals = duplicate_deals
        self._random = random
        self._budget = _BUDGET_A_GAME * max(match_games or 0, MATCH_GAMES)
        self._numbers, self._deal_sets = count(1), count(first_deal_set)
        self._active: set[int] = set()
        self._owners: dict[int, str] = {}  # of every bot that has been active
        self._games: Counter[int] = Counter()
        self._cost: dict[int, float] = {}  # each bot's seconds in its last match
        self._used: dict[str, float] = defaultdict(float)  # each owner's seconds in all
        self._in_line: set[str] = set()
        self._waiting: list[PlannedMatch] = []
        self._playing: dict[PlannedMatch, set[int]] = {}  # with the bots that have overrun in each

    def update(self, owners: Mapping[int, str], games: Mapping[int, int]) -> None:
        """Take the owner of each bot that may play now, and the games that it has had."""
        self._active = set(owners)
        self._owners |= owners
        self._games = Counter(games)
        self._waiting = [match for match in self._waiting if self._active.issuperset(match.seating)]

    def recall(self, costs: Mapping[int, float]) -> None:
        """Take the seconds that bots used in their last matches, before this run."""
        self._cost = {**costs, **self._cost}

    @property
    def bots(self) -> int:
        return len(self._active)

    def next_match(self, busy_deals: Container[int]) -> PlannedMatch | None:
        slow, turns = self._slow(), self._short_of_games()
        times = self._times({self._owners[bot] for bot in turns})
        waiting = [match for match in self._waiting if match.deal_set not in busy_deals]
        if self.needs_spare():
            turns = [bot for bot in turns if bot not in slow]
            waiting = [match for match in waiting if slow.isdisjoint(match.seating)]
        if not waiting and turns:
            bot = min(turns, key=lambda bot: (times[self._owners[bot]], self._games[bot]))
            waiting = self._draw(bot)
            self._waiting += waiting
        if not waiting:
            return None
        self._waiting.remove(waiting[0])
        self._playing[waiting[0]] = set()
        return waiting[0]

    def overran(self, match: PlannedMatch, seat: int) -> None:
        self._playing[match].add(match.seating[seat])

    def record(self, match: PlannedMatch, result: MatchResult) -> None:
        del self._playing[match]
        for bot, report in zip(match.seating, result.seats, strict=True):
            self._games[bot] += match.games
            self._cost[bot] = report.spent_seconds
            self._used[self._owners[bot]] += report.spent_seconds + _REFEREE_SECONDS * match.games

    def put_back(self, match: PlannedMatch, seconds: float) -> None:
        # Replacing a slow bot in mid-match saves its owner no time.
        for bot in self._playing.pop(match):
            self._used[self._owners[bot]] += seconds
        self._waiting += [match] * self._active.issuperset(match.seating)

    def give_up(self, match: PlannedMatch, reason: str) -> None:
        self._waiting = [other for other in self._waiting if other.deal_set != match.deal_set]
        self.unplayable.append((match, reason))

    @property
    def finished(self) -> bool:
        return not (self._playing or self._waiting or self._short_of_games())

    def unwanted(self) -> list[PlannedMatch]:
        """List the matches of slow bots that have left. A quick one's may be a slow one's turn."""
        gone = self._slow() - self._active
        return [match for match in self._playing if not gone.isdisjoint(match.seating)]

    def needs_spare(self) -> bool:
        slow = self._slow()
        if not self._playing or any(slow.isdisjoint(match.seating) for match in self._playing):
            return False
        ready = (*(match.seating for match in self._waiting), *zip(self._short_of_games()))
        return len(self._active - slow) >= 2 and any(map(slow.isdisjoint, ready))

    def _slow(self) -> set[int]:
        present = self._active.union(*(match.seating for match in self._playing))
        known = {bot for bot in present if self._cost.get(bot, 0) > self._budget}
        return known.union(*self._playing.values())

    def _short_of_games(self) -> list[int]:
        """List the bots that the matches to come won't bring to their share."""
        if len(self._active) < 2:
            return []
        games, slow = self._games.copy(), self._slow()
        apart = len(self._active - slow) >= 2
        for match in (*self._playing, *self._waiting):
            held_up = slow.intersection(match.seating) if apart else set()
            # A quick bot doesn't wait for the games of a slow match.
            games.update(dict.fromkeys(held_up or match.seating, match.games))
        return [bot for bot in sorted(self._active) if games[bot] < self._share]

    def _times(self, owners: set[str]) -> dict[str, float]:
        """Give these owners' times, with what their matches to come are likely to add."""
        least = min((self._used[owner] for owner in owners & self._in_line), default=0)
        for owner in owners - self._in_line:  # Nobody saves up time by staying away.
            self._used[owner] = max(self._used[owner], least)
        self._in_line = owners
        times = self._used.copy()
        for match in (*self._playing, *self._waiting):
            for bot in match.seating:
                overrun = self._budget * (bot in self._playing.get(match, ()))
                likely = max(self._cost.get(bot, 0), overrun)
                times[self._owners[bot]] += likely + _REFEREE_SECONDS * match.games
        return times

    def _draw(self, bot: int) -> list[PlannedMatch]:
        """Draw the matches of a bot's turn.

        Opponents are drawn by owner, so that more bots gain no seats, and are of other owners
        wherever there are enough.
        """
        random, owners, quick = self._random, self._owners, self._active - self._slow()
        others = sorted((quick if bot in quick and len(quick) >= 2 else self._active) - {bot})
        random.shuffle(others)
        one_each = list({owners[one]: one for one in others if owners[one] != owners[bot]}.values())
        random.shuffle(one_each)
        table = [bot, *dict.fromkeys(one_each + others)][: self._table_size]
        random.shuffle(table)
        games = self._match_games or min(MATCH_GAMES, ceil(self._share / len(table)))
        # With more seats, neighbours matter more than dice, and duplicate deals would fix them.
        seatings = [table, table[::-1]] if len(table) == 2 and self._duplicate_deals else [table]
        deal_set = next(self._deal_sets)
        return [
            PlannedMatch(next(self._numbers), tuple(seating), deal_set, games, self._budget)
            for seating in seatings
        ]
