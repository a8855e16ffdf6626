"""The budget and the optimiser, without games."""

from collections import defaultdict
from math import exp

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.protocol import Param
from arena.workbench.tuning.budget import CANDIDATES, Budget
from arena.workbench.tuning.search import Search

_numbers = st.floats(-1e15, 1e15)


@given(st.integers(100, 10**8), st.none() | st.integers(1, 10_000))
def test_a_budget_is_kept_and_leaves_a_third_to_confirm(games, match_games):
    budget = Budget.sized(games, match_games)
    assert budget.generations >= 4
    assert budget.search_games > games / 2
    assert budget.confirmation_games >= games // 3 - 1
    assert games - 1 <= budget.search_games + budget.confirmation_games <= games


def test_candidates_share_deals_and_seats_and_generations_do_not():
    budget, tables, numbers = Budget.sized(3000, None), defaultdict(list), []
    for generation in range(budget.generations):
        for match in budget.matches(generation, 3, "seed"):
            table = tuple(at if at >= CANDIDATES else None for at in match.seating)
            tables[match.deal_set, generation, table].append(min(match.seating))
            numbers.append(match.number)
    assert all(met == list(range(CANDIDATES)) for met in tables.values())
    assert len({deal_set for deal_set, _, _ in tables}) == len(tables)
    assert {table.index(None) for _, _, table in tables} == {0, 1, 2, 3}
    assert len(set(numbers)) * budget.match_games == budget.search_games


@given(st.lists(_numbers, min_size=3, max_size=3, unique=True), st.floats(0, 1))
def test_a_value_stays_in_its_range(numbers, share):
    lowest, default, highest = sorted(numbers)
    value = Search([Param("a", default, lowest, highest)], "seed").values([share])["a"]
    assert lowest <= value <= highest


def test_values_are_short_and_whole_numbers_have_equal_shares():
    search = Search([Param("a", 0.4, 0.05, 0.9), Param("n", 1, 1, 3, whole=True)], "seed")
    assert repr(search.values([0.2034, 0.5])) == "{'a': 0.22, 'n': 2}"
    wholes = [search.values([0, share])["n"] for share in (0, 0.33, 0.34, 0.66, 0.67, 1)]
    assert wholes == [1, 1, 2, 2, 3, 3]


@pytest.mark.parametrize("seed", range(5))
def test_it_finds_a_peak_through_the_noise_of_games(seed):
    def win_rate(values):
        return 0.05 + 0.4 * exp(-8 * (values["a"] - 0.7) ** 2 - (values["n"] - 3) ** 2 / 12)

    search = Search([Param("a", 0.3, 0.0, 1.0), Param("n", 6, 1, 9, whole=True)], str(seed))
    luck = np.random.RandomState(seed)
    for _ in range(11):
        search.tell((at, luck.binomial(120, win_rate(search.values(at)))) for at in search.ask())
    assert win_rate(search.best()) > 0.41
