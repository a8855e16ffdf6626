import math

import pytest

from arena.rating.assess import assess
from arena.rating.sequential import SequentialTest
from arena.rating.systems import SYSTEMS
from arena.rating.tally import Outcome, Tally, add_games
from benchmarks import simulations


def duels(winner, loser, count, deal_set):
    return [Outcome((winner, loser), (1, 2), (), deal_set, game) for game in range(count)]


def test_intervals_cover_the_truth():
    found = {figure.what: figure.value for figure in simulations.coverage(tournaments=100)}
    for seats in (2, 4):
        assert 93 <= found[f"% of win rates covered at {seats} seats"] <= 97
        assert found[f"% of ranks covered at {seats} seats"] >= 93


def test_a_sample_of_tables_is_judged_by_table():
    found = {figure.what: figure.value for figure in simulations.sampled_coverage(tournaments=10)}
    assert found["% of win rates covered, by table"] > 92 > found["% of win rates covered, by deal"]


def test_games_on_one_deal_count_as_one():
    once = [Outcome((0, 1), (1, 2) if game % 5 < 3 else (2, 1), (), 1, game) for game in range(100)]
    single, tenfold = (assess(games, 2, [0, 1]).spreads[0] for games in (once, once * 10))
    assert single.win_rate_low == pytest.approx(0.5, abs=0.01)
    assert tenfold.win_rate_low == pytest.approx(single.win_rate_low, abs=0.005)
    assert tenfold.p_first == pytest.approx(single.p_first, abs=0.01)


def test_one_game_settles_nothing_and_none_says_nothing():
    spreads = assess(duels(0, 1, 1, 1), 3, [0, 1, 2]).spreads
    assert (spreads[0].rank_low, spreads[0].rank_high) == (1, 3)
    assert (spreads[2].win_rate_low, spreads[2].win_rate_high) == (0, 1)
    assert sum(spread.p_first for spread in spreads.values()) == pytest.approx(1)
    assert assess([], 2, [0, 1]).spreads[0].p_first == 0.5


def test_a_cycle_is_named_only_when_each_step_is_clear():
    two_steps = duels(0, 1, 30, 1) + duels(1, 2, 30, 2)
    assert assess(two_steps + duels(2, 0, 30, 3), 3, [0, 1, 2]).cycles == [[0, 1, 2]]
    assert assess(two_steps + duels(2, 0, 3, 3), 3, [0, 1, 2]).cycles == []


def test_batches_and_mixed_tables_lose_no_game():
    games = [game for deal_set in range(900) for game in duels(0, 1, 10, deal_set)]
    games.append(Outcome((0, 1, 2), (3, 2, 1), (), 900, 0))
    assert assess(games, 3, [0, 1, 2]).ahead == [[0, 9000, 0], [1, 0, 0], [1, 1, 0]]


def test_equal_bots_seldom_get_a_verdict():
    assert all(figure.value <= 5 for figure in simulations.verdicts(comparisons=8))


@pytest.mark.parametrize(
    ("scores", "verdict"),
    [
        ([1, 1, 0, -1], "better"),
        ([-1, -1, 0, 1], "worse"),
        ([0] * 4, "same"),
        ([1, -1], "undecided"),
    ],
)
def test_verdicts(scores, verdict):
    test = SequentialTest(0.05, 0.02)
    test.add(scores * 100)
    assert test.verdict == verdict
    assert test.low < test.mean < test.high


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("places", [(1, 2), (2, 1)])
def test_no_streak_breaks_a_rating_system(system, places):
    far_apart = [Tally(mu=5000, sigma=0.5), Tally(mu=-5000, sigma=0.5)]
    after = add_games(far_apart, [Outcome((0, 1), places)], system=system)
    assert all(math.isfinite(tally.rating) for tally in after)
    assert (after[0].mu < 5000 - 1e-6) == (places[0] == 2)
