from itertools import combinations, count
from statistics import fmean

import pytest

from arena.rating.estimate import Part
from arena.rating.fit import fit
from arena.rating.ranking import rank
from arena.rating.tally import Outcome
from benchmarks.finals import Field

_deals = count()


def duels(winner, loser, won, lost):
    places = [(1, 2)] * won + [(2, 1)] * lost
    return [Outcome((winner, loser), one, deal_set=next(_deals)) for one in places]


def rows(*parts, bots=range(12), progress=None):
    return rank(fit((), bots, parts=parts), bots, progress).rows


def everyone(games):
    """Bots 0 and 1 are level, and far ahead of the rest."""
    pairs = combinations(range(12), 2)
    odds = ((a, b, 4, 1) if a < 2 <= b else (a, b, 1, 1) for a, b in pairs)
    return Part(range(12), [g for a, b, x, y in odds for g in duels(a, b, x * games, y * games)])


def test_a_long_final_decides_between_level_bots_but_cannot_prove_a_slight_edge():
    assert rows(everyone(4))[0].p_first == pytest.approx(0.5, abs=0.02)
    first = rows(everyone(4), Part([0, 1], duels(1, 0, 5200, 4800)))[0]
    assert first.bot == 1
    assert 0.55 < first.p_first < 0.9  # Those games alone are four standard errors clear.
    assert rows(everyone(4), Part([0, 1], duels(1, 0, 700, 300)))[0].p_first > first.p_first


def test_playing_the_same_final_again_is_no_new_test():
    once = rows(everyone(4), Part([0, 1], duels(1, 0, 2200, 1800)))[0]
    in_four = rows(everyone(4), *(Part([0, 1], duels(1, 0, 550, 450)) for _ in range(4)))[0]
    assert in_four.p_first == pytest.approx(once.p_first, abs=0.01)


def test_progress_comes_before_strength_and_the_range_still_holds_the_rank():
    found = rows(everyone(10), progress={bot: 1 + (bot == 7) for bot in range(12)})
    assert [(row.bot, row.rank) for row in found[:3]] == [(7, 1), (0, 2), (1, 2)]
    assert (found[0].rank_low, found[0].p_first) == (1, 0)
    assert all(row.rank_low <= row.rank <= row.rank_high for row in found)


@pytest.mark.parametrize("bots", [0, 1, 3])
def test_stages_with_no_games(bots):
    found = rows(Part(range(4), []), Part([0, 1], [], is_tie=True), bots=range(bots))
    assert [row.strength for row in found] == [None] * bots


def test_a_cut_does_not_flatter_those_who_survive_it():
    held = []
    for seed in range(8):
        field = Field(2, 0.05, seed, bots=24)
        for row in field.in_stages(100, [12, 6])[0][:6]:
            held.append(row.strength_low <= field.strengths[row.bot] <= row.strength_high)
    assert fmean(held) >= 0.9


@pytest.mark.parametrize(("seats", "lead"), [(2, -20), (4, -20), (4, 20)])
def test_a_bot_that_always_loses_or_wins_is_not_pulled_back_into_a_close_field(seats, lead):
    field = Field(seats, 0.1, seed=1, bots=8)
    field._logs[0] += lead
    table = field.in_stages(500, [6])[0]
    (its,) = (row for row in table if row.bot == 0)
    assert (its.rank_low, its.rank_high) == ((1, 1) if lead > 0 else (8, 8))
    assert its.strength_low > 0.85 if lead > 0 else its.strength_high < 0.15
