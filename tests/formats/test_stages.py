from collections import Counter
from itertools import pairwise, permutations
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.formats.knockout import TieScore
from arena.formats.round_robin import RoundRobin
from arena.formats.stages import Staging
from arena.rating.estimate import Ranked


def table(order, chances=()):
    chances = [*chances, *[0.0] * len(order)] if chances else [1 / len(order)] * len(order)
    return [
        Ranked(bot, at, at, at, chance, None, None, None, None, 0, 1)
        for at, (bot, chance) in enumerate(zip(order, chances, strict=False), 1)
    ]


def course(staging, chances=(), out=()):
    """Its stages, if the bots finish in the order of their numbers."""
    stages, ranked = (
        [staging.first_stage()],
        [bot for bot in range(staging.sizes[0]) if bot not in out],
    )
    while True:
        if ties := stages[-1].ties:
            level = [TieScore(0, [0] * len(tie), [0] * len(tie), []) for tie in ties]
            following = staging.next_round(stages[-1], level, ranked)
        else:
            following = staging.next_stage(stages, table(ranked, chances))
        if not following:
            return stages
        stages.append(following)


def sizes(stages):
    return [len(stage.entrants) for stage in stages]


@settings(max_examples=100)
@given(st.integers(2, 6), st.integers(0, 70), st.integers(1, 2000), st.booleans(), st.data())
def test_the_stages_keep_to_their_budget_whoever_is_disqualified(seats, spare, games, ends, data):
    bots = seats + spare
    listed = st.sets(st.integers(seats, bots - 1), min_size=1, max_size=4) if spare else st.none()
    cuts = data.draw(st.none() | listed)
    cuts = sorted(cuts, reverse=True) if cuts else "auto"
    length = data.draw(st.none() | st.integers(1, 10))
    staging = Staging.within_budget(
        bots, seats, games, cuts, ends_in_bracket=ends, match_games=length
    )
    out = data.draw(st.sets(st.integers(0, bots - 1), max_size=min(3, bots - 1)))
    stages = course(staging, data.draw(st.sampled_from([(), (0.6, 0.4)])), out)
    assert sum(stage.games for stage in stages) <= staging.most_games
    assert all(set(b.entrants) <= set(a.entrants) - out for a, b in pairwise(stages))
    assert all(stage.games for stage in stages if not stage.ties)
    if games >= 400:
        assert staging.games_per_bot <= games or length
    if cuts != "auto" and not out:
        assert sizes(stages)[: len(cuts) + 1] == [bots, *cuts]


@pytest.mark.parametrize(("seats", "cuts"), [(2, "auto"), (4, "auto"), (4, [16]), (2, [16, 8, 4])])
def test_nearly_all_the_budget_is_spent(seats, cuts):
    spent = sum(stage.games for stage in course(Staging.within_budget(60, seats, 400, cuts)))
    assert 0.9 <= spent * seats / (60 * 400) <= 1


def test_auto_halves_the_field_or_cuts_deeper_or_stops_by_who_can_still_win():
    staging = Staging.within_budget(60, 4, 400, "auto")
    assert sizes(course(staging)) == [60, 30, 15, 8, 4]
    assert sizes(course(staging, [0.05] * 20)) == [60, 20, 15, 8, 4]
    assert sizes(course(staging, [0.98, 0.02])) == [60, 15, 8, 4, 4]
    assert sizes(course(staging, [0.99, 0.01])) == [60]
    assert sizes(course(Staging.within_budget(60, 4, 400, [16, 4]), [1])) == [60, 16, 4]


def test_auto_has_fewer_stages_on_a_small_budget():
    plans = [Staging.within_budget(60, 4, games, "auto") for games in (1, 4, 5, 40)]
    assert [plan.sizes for plan in plans] == [(60,), (60,), (60, 4), (60, 30, 15, 8, 4)]
    assert [plan.games_per_bot for plan in plans] == [4, 4, 5, 40]


def test_a_bracket_takes_the_last_cut_or_else_everyone():
    def bracket(cuts):
        return sizes(course(Staging.within_budget(20, 2, 400, cuts, ends_in_bracket=True)))

    everyone = Staging.seeded_bracket(RoundRobin.sized(20, 2, 400), 100)
    assert sizes(course(everyone)) == [20, 20, 16, 8, 4, 2]
    assert bracket([12, 5]) == [20, 12, 5, 4, 2]
    assert bracket("auto") == [20, 13, 8, 4, 2]


@pytest.mark.parametrize(("bots", "seats", "games"), [(7, 2, 50), (7, 4, 400), (30, 4, 100)])
def test_before_a_bracket_alone_each_bot_plays_its_games(bots, seats, games):
    usual = RoundRobin.sized(bots, seats, games)
    staging = Staging.seeded_bracket(usual, 100)
    assert staging.first_design().games_per_bot == usual.games_per_bot


@pytest.mark.parametrize("seats", [4, 6])
def test_at_a_mixed_table_each_bot_has_each_seat_and_follows_each_other(seats):
    matches = list(RoundRobin(seats, seats, 1, 1, 1, mixed=True).draw(True, Random(0)))
    assert len({one for match in matches for one in enumerate(match.seating)}) == seats**2
    follows = Counter(pair for match in matches for pair in pairwise(match.seating))
    assert follows == Counter(permutations(range(seats), 2))
