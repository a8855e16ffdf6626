from collections import Counter, defaultdict
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.formats.knockout import Ties, contested_ties, first_ties, next_ties, score_tie
from arena.rating.tally import Outcome


@pytest.mark.parametrize(
    ("bots", "seats", "ties"),
    [
        (2, 2, [[1, 2]]),
        (8, 2, [[1, 8], [4, 5], [2, 7], [3, 6]]),
        (5, 2, [[1], [4, 5], [2], [3]]),
        (8, 4, [[1, 4, 5, 8], [2, 3, 6, 7]]),
        (5, 4, [[1, 4], [2, 3, 5]]),
        (9, 4, [[1, 8], [4, 5, 9], [2, 7], [3, 6]]),
        (7, 3, [[1, 6], [2, 5], [3, 4, 7]]),
        (3, 4, [[1, 2, 3]]),
        (5, 3, [[1], [2, 5], [3, 4]]),
    ],
)
def test_the_first_round(bots, seats, ties):
    assert [[bot + 1 for bot in tie] for tie in first_ties(bots, seats)] == ties


@pytest.mark.parametrize("seats", range(2, 9))
def test_if_the_seeds_hold_the_best_meet_in_the_final(seats):
    for bots in range(2, 70):
        ties, contested = first_ties(bots, seats), []
        assert sorted(bot for tie in ties for bot in tie) == list(range(bots))
        assert list(map(len, sorted(ties))) == sorted(map(len, ties))
        while len(ties) > 1:
            assert max(map(len, ties)) <= seats
            contested += [len(tie) for tie in ties if len(tie) > seats // 2]
            ties = next_ties([tie[: seats // 2] for tie in ties], seats)
        assert ties[0] == list(range(len(ties[0])))
        assert 2 <= len(ties[0]) <= seats
        assert contested_ties(bots, seats) == [*contested, len(ties[0])]


@settings(max_examples=15)
@given(st.integers(2, 14), st.integers(2, 6), st.integers(1, 3), st.booleans())
def test_in_a_tie_every_bot_gets_every_seats_dice(bots, seats, laps, duplicate):
    design = Ties(first_ties(bots, seats), seats, match_games=3, tie_games=3 * seats * laps)
    matches = list(design.draw(duplicate, Random(0)))
    assert [match.number for match in matches] == list(range(1, design.matches + 1))
    seats_on = defaultdict(Counter)
    for tie, numbers in zip(design.ties, design.matches_by_tie(), strict=True):
        assert bool(numbers) == (len(tie) > design.through)
        assert not numbers or 0 <= 3 * len(numbers) - design.tie_games < 3 * len(tie)
        for match in (matches[number - 1] for number in numbers):
            assert sorted(match.seating) == tie
            seats_on[match.deal_set].update(enumerate(match.seating))
    for taken in seats_on.values():
        size = len({bot for _, bot in taken})
        assert list(taken.values()) == [1] * (size**2 if duplicate else size)


def tie_of(*places, score="places"):
    bots = tuple(range(len(places[0])))
    return score_tie(bots, [Outcome(bots, one, game=at) for at, one in enumerate(places)], score)


def test_points_decide_and_then_wins_and_then_the_seed():
    steady = tie_of((2, 1, 3), (2, 3, 1), (1, 2, 3))
    assert (steady.points, steady.wins, steady.order()) == ([4, 3, 2], [1, 1, 1], [0, 1, 2])
    level = tie_of((2, 1, 3), (2, 3, 1))
    assert (level.points, level.order()) == ([2, 2, 2], [1, 2, 0])
    by_wins = tie_of((2, 1, 3), (2, 3, 1), (2, 3, 1), score="wins")
    assert (by_wins.points, by_wins.order()) == ([0, 1, 2], [2, 1, 0])


@pytest.mark.parametrize(("won", "clear"), [(60, False), (61, True)])
def test_a_lead_is_clear_beyond_two_standard_errors(won, clear):
    found = tie_of(*[(1, 2)] * won, *[(2, 1)] * (100 - won))
    assert found.clear == [[False, clear], [False, False]]
