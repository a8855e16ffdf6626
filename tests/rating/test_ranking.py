import math
import subprocess
import sys
import tracemalloc
from collections import Counter
from itertools import combinations
from random import Random

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from arena.rating import model
from arena.rating.estimate import SETTLED, Estimate
from arena.rating.fit import agree, fit
from arena.rating.ranking import rank
from arena.rating.sequential import SequentialTest
from arena.rating.systems import SYSTEMS
from arena.rating.tally import Outcome, Tally, add_games
from benchmarks import simulations


def duels(winner, loser, count, deal_set, forfeits=()):
    return [Outcome((winner, loser), (1, 2), forfeits, deal_set, game) for game in range(count)]


def play(tables, games, seed=0, step=0.1):
    """Plays each table on its own deals. A bot is `step` stronger than the next by number."""
    random, outcomes = Random(seed), []
    for deal_set, table in enumerate(tables):
        for game in range(games):
            shown = [random.gauss(step * bot, 1) for bot in table]
            places = tuple(sorted(shown).index(each) + 1 for each in shown)
            outcomes.append(Outcome(tuple(table), places, (), deal_set, game))
    return outcomes


def rows(outcomes, bots, **options):
    return {row.bot: row for row in rank(fit(iter(outcomes), bots, **options), bots).rows}


def place(row):
    return row.rank, row.rank_low, row.rank_high, row.p_first


def strength(row):
    return row.strength_low, row.strength, row.strength_high


def measured(figures):
    return {figure.what: figure.value for figure in figures}


@pytest.mark.slow
def test_intervals_cover_the_truth():
    found = measured(simulations.coverage(tournaments=60))
    for seats in (2, 4):
        assert 92 <= found[f"% of win rates covered at {seats} seats"] <= 98
        for case in (f"at {seats} seats", f"at {seats} seats after the best retires"):
            assert 92 <= found[f"% of strengths covered {case}"] <= 98
            assert found[f"% of ranks covered {case}"] >= 95
            assert found[f"% of runs settled wrongly {case}"] <= 5


def test_intervals_cover_the_truth_when_only_wins_count():
    found = measured(simulations.wins_coverage(tournaments=60))
    assert 92 <= found["% of strengths covered scored by wins"] <= 98


def test_a_sample_of_tables_is_judged_by_table():
    found = measured(simulations.sampled_coverage(tournaments=4))
    for what in ("win rates", "strengths"):
        assert found[f"% of {what} covered by table"] > 90 > found[f"% of {what} covered by deal"]


@pytest.mark.slow
def test_a_newcomers_interval_is_honest():
    found = measured(simulations.few_matches(ladders=30))
    covered = [value for what, value in found.items() if "strengths" in what]
    assert len(covered) == 8
    assert min(covered) > 85


def test_one_lucky_match_settles_nothing():
    veterans = play(combinations(range(4), 2), 200, step=0)
    lucky = [Outcome((9, 0), (1, 2) if game else (2, 1), deal_set=99) for game in range(10)]
    new = rows(veterans + lucky, [0, 1, 2, 3, 9])[9]
    assert new.rank == 1
    assert new.p_first < SETTLED
    assert new.strength_low < 0.5


def test_having_few_games_costs_no_rank():
    history = play([(0, 1, 2, 4)], 100, step=0)
    ranks = []
    for seed in range(100):
        match = [replace(game, deal_set=1, game=0) for game in play([range(4)], 10, seed, step=0)]
        ranks.append(rows(history + match, range(4), past=[4])[3].rank)
    assert np.mean(ranks) == pytest.approx(2.5, abs=0.3)


@pytest.mark.parametrize("score", ["places", "wins"])
def test_the_order_of_the_games_does_not_matter(score):
    games = duels(7, 3, 1050, 1) + duels(3, 7, 950, 2)
    first = rows(games, [3, 7], score=score)
    assert [(row.bot, row.rank, row.strength) for row in first.values()] == [
        (7, 1, 0.525),
        (3, 2, 0.475),
    ]
    for other in (games[::-1], Random(0).sample(games, len(games))):
        assert rows(other, [3, 7], score=score) == first


def test_scored_by_wins_a_round_robin_is_in_order_of_wins():
    games = play(combinations(range(9), 4), 1, step=0)
    wins = Counter(game.seating[game.places.index(1)] for game in games)
    expected = {bot: 1 + sum(wins[bot] < other for other in wins.values()) for bot in range(9)}
    assert len(set(expected.values())) < 9  # There is a tie.
    assert {bot: row.rank for bot, row in rows(games, range(9), score="wins").items()} == expected
    assert {bot: row.rank for bot, row in rows(games, range(9)).items()} != expected


def test_strength_follows_mean_place_in_a_round_robin():
    for row in rows(play(combinations(range(6), 4), 30, step=0.4), range(6)).values():
        assert row.strength == pytest.approx((4 - row.mean_place) / 3, abs=0.002)


def test_every_figure_agrees_with_the_order():
    settled = set()
    for seed in range(30):
        ranked = list(rows(play(combinations(range(5), 3), 8, seed, 0.3), range(5)).values())
        shown = [row.strength for row in ranked]
        assert shown == sorted(shown, reverse=True)
        assert sum(row.p_first for row in ranked) == pytest.approx(1)
        for row in ranked:
            assert 1 <= row.rank_low <= row.rank <= row.rank_high <= 5
            assert 0 < row.strength_low < row.strength < row.strength_high < 1
        assert (ranked[0].rank_high == 1) == (ranked[0].p_first >= SETTLED)
        settled.add(ranked[0].rank_high == 1)
    assert settled == {True, False}


def test_games_on_one_deal_count_as_one():
    once = [Outcome((0, 1), (1, 2) if game % 5 < 3 else (2, 1), (), 1, game) for game in range(100)]
    single, tenfold = (rows(games, [0, 1])[0] for games in (once, once * 10))
    assert (single.win_rate_low, single.win_rate_high) == (0.4998, 0.6925)
    assert tenfold.win_rate_low == pytest.approx(single.win_rate_low, abs=0.005)
    assert strength(tenfold) == pytest.approx(strength(single), abs=0.005)
    assert tenfold.p_first == pytest.approx(single.p_first, abs=0.01)


@pytest.mark.parametrize("score", ["places", "wins"])
def test_against_fixed_opponents_no_entrant_affects_another(score):
    def entry(bot, seed, games):
        played = play([(0, 1, 2)], games, seed)
        return [replace(game, seating=(bot, 50, 60)) for game in played]

    options = {"fixed": [50, 60], "score": score}
    alone = rows(entry(1, 1, 80), [1], **options)[1]
    field = rows(entry(1, 1, 80) + entry(2, 1, 80) + entry(3, 3, 3), [2, 3, 1], **options)
    assert strength(field[1]) == strength(field[2]) == strength(alone)
    assert field[1].rank == field[2].rank != field[3].rank
    assert list(field).index(2) + 1 == list(field).index(1)
    assert place(alone) == (1, 1, 1, 1)
    won = rows(duels(1, 50, 300, 1) + duels(60, 1, 100, 2), [1], **options)[1]
    assert won.strength == pytest.approx(0.75, abs=0.002)


def test_a_past_bot_links_others_and_an_unknown_one_does_not():
    games = duels(100_000, 5, 40, 1) + duels(5, 900_000, 40, 2)
    assert rows(games, [900_000, 100_000], past=[5])[100_000].p_first > 0.99
    unlinked = rows(games, [900_000, 100_000])
    assert [(row.strength, row.mean_place) for row in unlinked.values()] == [(None, 2), (None, 1)]
    assert unlinked[100_000].win_rate_low > 0.9


def test_an_unknown_bots_seat_is_left_out_of_the_model():
    games = [Outcome((0, 1, 2), (2, 3, 1), game=game) for game in range(20)]
    found = rows(games, [0, 1])[0]
    assert strength(found) == strength(rows(duels(0, 1, 20, 0), [0, 1])[0])
    assert found.mean_place == 2
    assert rows(games, [0, 1], score="wins")[0].strength is None
    assert rank(fit(games, [0, 1], score="wins"), [1, 0]).ahead == [[0, 0], [20, 0]]


def test_after_a_retirement_the_chances_still_add_up():
    estimate = fit(play(combinations(range(4), 2), 150, step=0.4), range(4))
    assert rank(estimate, range(4)).rows[0].p_first > 0.9
    rest = rank(estimate, [3, 2, 1])
    assert [(row.bot, row.rank) for row in rest.rows] == [(1, 1), (2, 2), (3, 3)]
    assert sum(row.p_first for row in rest.rows) == pytest.approx(1)
    assert rest.ahead == [row[1:] for row in estimate.ahead[1:]]
    (last,) = rank(estimate, [3]).rows
    assert (place(last), last.strength) == ((1, 1, 1, 1), None)


def test_a_bot_with_no_games_contends_for_nothing():
    games = play(combinations(range(3), 2), 5)
    without = rank(fit(games, range(3)), range(3))
    found = rank(fit(games, [8, 0, 1, 2]), [9, 0, 8, 1, 2])
    assert (found.rows[:3], found.games_factor) == (without.rows, without.games_factor)
    assert [row.bot for row in found.rows[3:]] == [9, 8]
    assert found.ahead[3:] == [[0] * 5] * 2
    for row in found.rows[3:]:
        assert (place(row), strength(row)) == ((4, 4, 4, 0), (None, None, None))
        assert (row.mean_place, row.win_rate_low, row.win_rate_high) == (None, 0, 1)
    assert [place(row) for row in rows([], [0, 1]).values()] == [(1, 1, 1, 0)] * 2
    assert rank(fit([], []), []).rows == []


def test_bots_that_forfeit_every_game_share_last_place():
    # 2 and 3 always crash, and 2 wins when 3 crashes first. 1 crashes only sometimes.
    games = duels(2, 3, 30, 1, forfeits=(1,)) + duels(0, 1, 30, 2) + duels(0, 1, 5, 3, (1,))
    games += duels(0, 2, 30, 4, forfeits=(1,)) + duels(4, 3, 30, 5, forfeits=(1,))
    found = rows(games, [5, 3, 2, 1, 0, 4])
    assert list(found)[3:] == [3, 2, 5]
    for bot in (2, 3):
        assert (place(found[bot]), strength(found[bot])) == ((4, 4, 4, 0), (0, 0, 0))
    assert found[5].rank == 6
    assert max(found[bot].rank_high for bot in (0, 1, 4)) == 3
    assert sum(row.p_first for row in found.values()) == pytest.approx(1)


def test_more_games_are_suggested_only_for_a_real_gap():
    def factor(won, lost):
        return rank(fit(duels(0, 1, won, 1) + duels(1, 0, lost, 2), [0, 1]), [0, 1]).games_factor

    assert factor(525, 475) == pytest.approx(2.5, abs=0.05)  # 2.5 errors wanted, and 1.58 found
    assert factor(500, 500) is None


def test_a_cycle_is_named_only_when_each_step_is_clear():
    two_steps, bots = duels(10, 11, 30, 1) + duels(11, 12, 30, 2), [10, 11, 12]
    clear = fit(two_steps + duels(12, 10, 30, 3), bots)
    assert rank(clear, bots).cycles == [bots]
    assert rank(clear, bots[1:]).cycles == []
    assert rank(fit(two_steps + duels(12, 10, 3, 3), bots), bots).cycles == []
    assert rank(fit(two_steps + duels(12, 10, 1, 3) * 30, bots), bots).cycles == []


def test_many_games_and_mixed_tables_lose_no_game():
    games = [game for deal_set in range(900) for game in duels(0, 1, 10, deal_set)]
    games.append(Outcome((0, 1, 2), (3, 2, 1), (), 900, 0))
    assert fit(games, [0, 1, 2]).ahead == [[0, 9000, 0], [1, 0, 0], [1, 1, 0]]


def test_sparse_and_dense_deals_give_one_covariance(monkeypatch):
    games = play([(0, 1), (1, 2, 3), (4, 0, 2, 3)], 20)
    dense = fit(games, range(5))
    monkeypatch.setattr(model, "_DENSE", 0)
    assert agree(fit(games, range(5)), dense)


def test_memory_does_not_grow_with_deals_times_bots():
    games = [Outcome((game % 200, (game + 1) % 200), (1, 2), game=game) for game in range(20_000)]
    tracemalloc.start()
    fit(games, range(200))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * 20_000 * 200 / 2


def test_a_change_to_any_stored_figure_is_noticed():
    estimate = fit(play(combinations(range(3), 2), 60, step=1), range(4))
    assert agree(estimate, msgspec.json.decode(msgspec.json.encode(estimate), type=Estimate))

    def nudged(by):
        return {
            name: [getattr(estimate, name)[0] + by, *getattr(estimate, name)[1:]]
            for name in ("log_strengths", "mean_places", "win_rate_lows", "win_rate_highs")
        } | {"covariance": (np.frombuffer(estimate.covariance, "<f8") + by).tobytes()}

    assert agree(estimate, replace(estimate, **nudged(1e-10)))
    changes = nudged(1e-5) | {
        "bots": [1, 0, 2, 3],
        "against_fixed": True,
        "always_forfeits": [True, False, False, False],
        "ahead": estimate.ahead[::-1],
        "beats": [[]] * 4,
    }
    assert changes.keys() == set(Estimate.__struct_fields__)
    odd = [*nudged(math.nan).items(), ("covariance", b""), ("mean_places", [None] * 4)]
    for name, value in [*changes.items(), *odd]:
        assert not agree(estimate, replace(estimate, **{name: value})), name


def test_the_stored_form_loads_without_numpy():
    check = "import sys, arena.rating.estimate; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.slow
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
    test.add(scores * 100, [0] * len(scores) * 100)
    assert test.verdict == verdict
    assert test.low < test.mean < test.high


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("places", [(1, 2), (2, 1)])
def test_no_streak_breaks_a_rating_system(system, places):
    far_apart = {0: Tally(mu=5000, sigma=0.5), 1: Tally(mu=-5000, sigma=0.5)}
    after = add_games(far_apart, [Outcome((0, 1), places)], system=system)
    assert all(math.isfinite(tally.rating) for tally in after.values())
    assert (after[0].mu < 5000 - 1e-6) == (places[0] == 2)
