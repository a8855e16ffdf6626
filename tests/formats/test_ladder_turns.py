"""The ladder's choice of matches, on workers that are only a clock."""

from collections import Counter
from math import inf
from random import Random

import pytest

from arena.formats.ladder import Ladder
from arena.records import MatchResult, PlayedGame, SeatReport

QUICK, SLOW = 0.05, 270.0  # a bot's seconds in a match


class Simulation:
    def __init__(self, workers=2, share=400, table_size=4):
        self.form = Ladder(
            share=share,
            table_size=table_size,
            match_games=10,
            duplicate_deals=True,
            first_deal_set=1,
            random=Random(1),
        )
        self.workers, self.now = workers, 0.0
        self.owners, self.costs, self.playing = {}, {}, {}
        self.games, self.seconds, self.played = Counter(), Counter(), []

    def enter(self, cost, owner=None):
        bot = len(self.costs)
        self.costs[bot], self.owners[bot] = cost, owner or f"owner {bot}"
        return bot

    def run(self, seconds=inf):
        end = self.now + seconds
        self.form.update(dict(self.owners), self.games)
        while self.now < end and not self.form.finished:
            self._hand_out()
            if unwanted := self.form.unwanted():
                for match in unwanted:
                    del self.playing[match]
                    self.form.put_back(match)
                continue
            match = min(self.playing, key=self.playing.get)
            self.now = min(self.playing[match], end)
            if self.playing[match] <= end:
                self._finish(match)

    def _spent(self, match):
        return [min(self.costs[bot], (match.budget_seconds or inf) + 1) for bot in match.seating]

    def _hand_out(self):
        while len(self.playing) < self.workers:
            match = self.form.next_match({one.deal_set for one in self.playing})
            if match is None:
                return
            self.playing[match] = self.now + sum(self._spent(match))

    def _finish(self, match):
        del self.playing[match]
        spent = self._spent(match)
        cut = max(spent) > (match.budget_seconds or inf)
        games = [] if cut else [PlayedGame((), b"")] * match.games
        seats = [SeatReport(spent_seconds=seconds) for seconds in spent]
        self.form.record(match, MatchResult(match.number, games, seats, cut))
        self.played += [match] * (not cut)
        for bot, seconds in zip(match.seating, spent, strict=True):
            self.games[bot] += len(games)
            self.seconds[self.owners.get(bot)] += seconds


@pytest.mark.parametrize("workers", [1, 2, 5])
@pytest.mark.parametrize("costs", [[QUICK] * 5, [QUICK] * 3 + [SLOW], [QUICK, SLOW], [SLOW] * 5])
def test_every_bot_gets_its_share(costs, workers):
    ladder = Simulation(workers, share=60)
    bots = [ladder.enter(cost) for cost in costs]
    ladder.run()
    assert min(ladder.games[bot] for bot in bots) >= 60


@pytest.mark.parametrize("arrives", [0, 5, 1000])
@pytest.mark.parametrize(("quick", "slow"), [(1, 1), (2, 1), (1, 2), (6, 1), (4, 8)])
def test_a_quick_newcomer_waits_for_no_slow_bot(quick, slow, arrives):
    ladder = Simulation()
    for cost in [SLOW] * slow + [QUICK] * quick:
        ladder.enter(cost)
    ladder.run(arrives)
    newcomer = ladder.enter(QUICK)
    ladder.run(20 + 4 * slow * (slow > 2))  # Each slow bot costs a worker 4 s to find out.
    assert ladder.games[newcomer] >= 10


def test_steady_uploads_starve_no_slow_bot():
    ladder = Simulation()
    slow, *_, eager = (ladder.enter(cost) for cost in (SLOW, QUICK, QUICK, QUICK, QUICK))
    for _ in range(100):
        del ladder.owners[eager]
        eager = ladder.enter(QUICK, "eager")
        ladder.run(10)
    assert ladder.games[slow] >= 30


def test_time_is_shared_by_owner_however_often_they_upload():
    ladder = Simulation(workers=1, share=10**6, table_size=2)
    for cost in (0.5, 1.0, 2.0, SLOW / 10):
        ladder.enter(cost)
    eager = [ladder.enter(1.0, "eager") for _ in range(3)]
    for _ in range(100):
        del ladder.owners[eager.pop(0)]
        eager.append(ladder.enter(1.0, "eager"))
        ladder.run(50)
    # A bot that is drawn as an opponent uses time too, so the shares can't be quite even.
    assert max(ladder.seconds[f"owner {bot}"] for bot in range(4)) < 0.3 * ladder.now
    assert ladder.seconds["eager"] < 0.25 * ladder.now


def test_an_owner_has_one_seat_where_there_are_enough_owners():
    ladder = Simulation(share=100)
    for owner in "aaabcd":
        ladder.enter(QUICK, owner)
    ladder.run()
    assert {len({ladder.owners[bot] for bot in m.seating}) for m in ladder.played} == {4}


def test_a_match_that_is_cut_short_is_played_again_on_the_same_deals():
    ladder = Simulation(workers=1, share=20, table_size=2)
    ladder.enter(QUICK), ladder.enter(SLOW)
    ladder.run()
    assert [match.deal_set for match in ladder.played] == [1, 1]
    assert {match.seating for match in ladder.played} == {(0, 1), (1, 0)}


def test_a_removed_bots_matches_are_dropped():
    ladder = Simulation(share=20)
    ladder.enter(QUICK), ladder.enter(QUICK)
    slow = ladder.enter(SLOW)
    ladder.run(30)
    assert any(slow in match.seating for match in ladder.playing)
    del ladder.owners[slow]
    ladder.run()
    assert (ladder.games[slow], ladder.now < 31) == (0, True)
