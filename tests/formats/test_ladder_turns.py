"""The ladder's choice of matches, on workers that are only a clock."""

from collections import Counter
from math import inf
from random import Random

import pytest

from arena.formats.ladder import Ladder
from arena.records import MatchResult, SeatReport

QUICK, SLOW = 0.05, 270.0  # a bot's seconds in a match
ENDS = 99  # in place of a seat that overruns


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
        self.workers, self.now, self.most, self.events = workers, 0.0, 0, []
        self.owners, self.costs, self.playing = {}, {}, {}
        self.games, self.seconds, self.played = Counter(), Counter(), []

    def enter(self, cost, owner=None):
        bot = len(self.costs)
        self.costs[bot], self.owners[bot] = cost, owner or f"owner {bot}"
        return bot

    def run(self, seconds=inf):
        end = self.now + seconds
        self.form.update(self.owners, self.games)
        for match in self.form.unwanted():
            self.form.put_back(match, self.now - self.playing.pop(match))
        while self.now < end and not self.form.finished:
            while len(self.playing) < self.workers + 4 * self.form.needs_spare() and self._start():
                self.most = max(self.most, len(self.playing))
            self.events = [event for event in self.events if event[2] in self.playing]
            event = min(self.events, key=lambda event: event[:2])
            self.now = min(event[0], end)
            if event[0] <= end:
                self.events.remove(event)
                self._happen(*event[1:])

    def _start(self):
        if match := self.form.next_match({one.deal_set for one in self.playing}):
            self.playing[match] = self.now
            costs = [self.costs[bot] for bot in match.seating]
            self.events.append((self.now + sum(costs), ENDS, match))
            for seat, cost in enumerate(costs):
                if cost > match.budget_seconds:
                    part = match.budget_seconds / cost
                    self.events.append((self.now + part * sum(costs), seat, match))
        return match

    def _happen(self, seat, match):
        if seat != ENDS:
            self.form.overran(match, seat)
            return
        del self.playing[match]
        seats = [SeatReport(spent_seconds=self.costs[bot]) for bot in match.seating]
        self.form.record(match, MatchResult(match.number, [], seats))
        self.played.append(match)
        for bot in match.seating:
            self.games[bot] += match.games
            self.seconds[self.owners.get(bot, "eager")] += self.costs[bot]


@pytest.mark.parametrize("workers", [1, 2, 5])
@pytest.mark.parametrize("costs", [[QUICK] * 5, [QUICK] * 3 + [SLOW], [QUICK, SLOW], [SLOW] * 5])
def test_every_bot_gets_its_share(costs, workers):
    ladder = Simulation(workers, share=60)
    bots = [ladder.enter(cost) for cost in costs]
    ladder.run()
    assert min(ladder.games[bot] for bot in bots) >= 60
    assert ladder.most <= workers + 4 * (SLOW in costs)


@pytest.mark.parametrize("arrives", [0, 5, 1000])
@pytest.mark.parametrize(("quick", "slow"), [(1, 1), (2, 1), (1, 3), (6, 1), (4, 4)])
@pytest.mark.parametrize("workers", [1, 2])
def test_a_quick_newcomer_waits_for_no_slow_bot(workers, quick, slow, arrives):
    ladder = Simulation(workers)
    for cost in [SLOW] * slow + [QUICK] * quick:
        ladder.enter(cost)
    ladder.run(arrives)
    newcomer = ladder.enter(QUICK)
    ladder.run(20)
    assert ladder.games[newcomer] >= 10


def test_slow_bots_that_are_known_from_an_earlier_run_hold_up_nobody():
    ladder = Simulation()
    ladder.form.recall({ladder.enter(SLOW): SLOW for _ in range(20)})
    quick = [ladder.enter(QUICK) for _ in range(2)]
    ladder.run(20)
    assert min(ladder.games[bot] for bot in quick) >= 400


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
    assert len(ladder.seconds) == 5
    # A bot that is drawn as an opponent uses time too, so the shares can't be quite even.
    assert max(ladder.seconds.values()) < 2 * min(ladder.seconds.values())


def test_an_owner_has_one_seat_where_there_are_enough_owners():
    ladder = Simulation(share=100)
    for owner in "aaabcd":
        ladder.enter(QUICK, owner)
    ladder.run()
    assert {len({ladder.owners[bot] for bot in m.seating}) for m in ladder.played} == {4}


def test_no_match_is_stopped_for_being_slow():
    ladder = Simulation(share=100)
    for cost in (QUICK, QUICK, QUICK, SLOW):
        ladder.enter(cost)
    ladder.run(10)
    under_way = set(ladder.playing)
    ladder.enter(QUICK)
    ladder.run()
    assert under_way
    assert under_way <= set(ladder.played)


def test_a_removed_bots_matches_are_dropped():
    ladder = Simulation(share=20)
    ladder.enter(QUICK), ladder.enter(QUICK)
    slow = ladder.enter(SLOW)
    ladder.run(30)
    assert any(slow in match.seating for match in ladder.playing)
    del ladder.owners[slow]
    ladder.run()
    assert (ladder.games[slow], ladder.now < 31) == (0, True)
