from collections import Counter, defaultdict
from itertools import combinations, pairwise, permutations
from math import comb
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.formats.round_robin import RoundRobin


def schedule(bots, seats, games, match_games=None, duplicate=True, seed=1):
    return list(RoundRobin.sized(bots, seats, games, match_games).draw(duplicate, Random(seed)))


def spread(counts, keys):
    return max(counts[key] for key in keys) - min(counts[key] for key in keys)


@settings(max_examples=20)
@given(st.integers(2, 12), st.integers(0, 8), st.integers(1, 300), st.none() | st.integers(2, 20))
def test_every_bot_plays_enough_and_has_every_seat_equally(seats, spare, games, match_games):
    bots = seats + spare
    design = RoundRobin.sized(bots, seats, games, match_games)
    matches = schedule(bots, seats, games, match_games)
    assert [match.number for match in matches] == list(range(1, design.matches + 1))
    assert all(len(set(match.seating)) == seats for match in matches)
    played = Counter()
    for match in matches:
        played.update(dict.fromkeys(enumerate(match.seating), match.games))
    assert len(played) == bots * seats
    assert set(played.values()) == {design.games_per_bot // seats}
    assert design.games_per_bot >= games


@pytest.mark.parametrize(("bots", "seats", "games"), [(6, 4, 400), (10, 4, 336), (40, 2, 1)])
def test_every_combination_plays_when_it_fits_and_always_at_two_seats(bots, seats, games):
    tables = Counter(frozenset(match.seating) for match in schedule(bots, seats, games))
    assert len(tables) == comb(bots, seats)
    assert len(set(tables.values())) == 1


@pytest.mark.parametrize(
    ("bots", "seats", "games", "most"),
    [(30, 6, 400, 3), (30, 6, 4000, 2), (20, 4, 400, 1), (60, 4, 400, 1)],
)
def test_a_sample_has_pairs_meet_about_equally(bots, seats, games, most):
    tables = {match.deal_set: sorted(match.seating) for match in schedule(bots, seats, games)}
    met = Counter(pair for table in tables.values() for pair in combinations(table, 2))
    assert spread(met, list(combinations(range(bots), 2))) <= most
    assert len(tables) * 10 * seats * seats < 1.1 * bots * games * seats


@pytest.mark.parametrize(("bots", "seats"), [(3, 3), (4, 4), (5, 4), (6, 6), (10, 4), (30, 6)])
def test_each_bot_follows_each_other_about_equally(bots, seats):
    tables = {match.deal_set: match.seating for match in schedule(bots, seats, 2000)}
    follows = Counter(pair for order in tables.values() for pair in pairwise(order + order[:1]))
    assert spread(follows, list(permutations(range(bots), 2))) <= 2


def test_a_tables_deals_are_played_once_from_each_rotation_and_by_nobody_else():
    by_deals = defaultdict(list)
    for match in schedule(6, 4, 400):
        by_deals[match.deal_set].append(match.seating)
    for first, *others in by_deals.values():
        assert others == [first[turn:] + first[:turn] for turn in (1, 2, 3)]


def test_independent_deals_are_never_shared():
    matches = schedule(5, 4, 100, duplicate=False)
    assert len({match.deal_set for match in matches}) == len(matches)


def test_tables_are_interleaved():
    assert all(a.deal_set != b.deal_set for a, b in pairwise(schedule(6, 4, 1000)))


@pytest.mark.parametrize(("games", "length"), [(400, 10), (20, 10), (8, 4), (1, 1)])
def test_matches_are_ten_games_unless_that_is_too_many(games, length):
    assert RoundRobin.sized(2, 2, games).match_games == length


def test_the_seed_decides_the_schedule():
    assert schedule(12, 4, 100) == schedule(12, 4, 100) != schedule(12, 4, 100, seed=2)
