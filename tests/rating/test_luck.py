"""Luck has a mean of zero and a bound whatever is played, and the tests that use it hold."""

import itertools
import runpy
from random import Random

import numpy as np
import pytest

from arena import lab
from arena.perudo.bidding import bids_in
from arena.perudo.deal import KeyedDeal
from arena.perudo.game import Game
from arena.perudo.moves import Calza, Dudo
from arena.programs.samples import samples_folder
from arena.rating.luck import Luck, PlayedDeal, Side, _add_up
from arena.rating.sequential import MOST_LUCK, FixedTest, SequentialTest

SEATINGS = ((0, 1), (1, 0))


def sample(name):
    return runpy.run_path(str(samples_folder() / f"{name}.py"))["play"]


def heads_up(names, laps, rules, deals=10):
    """Gives each deal's score and luck."""
    bots, luck = [sample(name) for name in names], Luck(rules, 2, 2, b"key")
    scores, lucks = [], []
    for lap in range(laps):
        matches = [lab.play_match([bots[a], bots[b]], deals, rules, lap) for a, b in SEATINGS]
        pairs = list(zip(*matches, strict=True))
        scores += [(one.places[0] == 1) - (other.places[0] == 1) for one, other in pairs]
        sides = ([Side(s, g.rounds) for s, g in zip(SEATINGS, p, strict=True)] for p in pairs)
        lucks += luck.measure([PlayedDeal(0, games) for games in sides]).tolist()
    return np.array(scores), np.array(lucks)


def wild_game(rules, seats, key, random):
    """Any legal move, and sometimes a forfeit."""
    game = Game(rules, seats, KeyedDeal(key))
    while not game.over:
        if random.random() < 0.01:
            game.forfeit("crash")
        elif game.calls and (not game.legal or random.random() < 0.4):
            game.play(Calza() if random.choice(game.calls) == "calza" else Dudo())
        else:
            bids = bids_in(rules, game.palifico, game.legal)
            game.play(random.choice(bids[: random.choice((3, None))]))
    return game.rounds


def test_luck_explains_most_of_the_result_and_none_of_the_gap():
    scores, lucks = heads_up(("odds", "honest"), 20, lab.rules(dice=2), deals=30)
    assert not lucks[:30].any()  # Nothing had been learned before the first lap.
    assert (scores - lucks).var() < scores.var() / 3
    assert abs(lucks.mean()) < 3 * lucks.std() / len(lucks) ** 0.5 < abs(scores.mean())


def test_the_limit_on_luck_adds_no_bias():
    """Each of the 4 rolls of each of 3 rounds is the real one in turn."""
    prospects = np.random.RandomState(0).exponential(1, (3, 4)) ** 2
    deals = [
        [np.roll(rolls, -real) for rolls, real in zip(prospects, reals, strict=True)]
        for reals in itertools.product(range(4), repeat=3)
    ]
    lucks = _add_up(np.array(deals).swapaxes(0, 1))
    assert abs(lucks).max() == pytest.approx(MOST_LUCK)
    assert lucks.mean() == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(
    ("rules", "seats"),
    [
        (lab.rules(dice=1), 2),
        (lab.rules("calza", dice=3), 4),
        (lab.rules("simple", dice=10), 12),
        (lab.rules(aces="high", dice=2), 3),
    ],
)
def test_luck_is_bounded_under_any_rules_and_any_play(rules, seats):
    random, luck, lucks = Random(0), Luck(rules, seats, seats + 1, b"key"), []
    for lap in range(4):
        seat, others = lap % seats, range(2, seats + 1)
        seatings = [(*others[:seat], bot, *others[seat:]) for bot in (0, 1)]
        keys = [bytes([lap, deal]) for deal in range(2)]
        deals = ([Side(s, wild_game(rules, seats, k, random)) for s in seatings] for k in keys)
        lucks += luck.measure([PlayedDeal(seat, games) for games in deals]).tolist()
    assert 0 < np.abs(lucks).max() <= MOST_LUCK


def test_games_that_end_before_any_move_teach_nothing():
    rules, game = lab.rules(), Game(lab.rules(), 2, KeyedDeal(b""))
    deal = PlayedDeal(0, [Side(seating, [game.copy().forfeit("crash")]) for seating in SEATINGS])
    luck = Luck(rules, 2, 2, b"key")
    assert [luck.measure([deal]).tolist() for _ in range(2)] == [[0], [0]]


def laps_of(random, gap, explained, laps):
    """Scores of 1 and -1 with a mean of `gap`, and a luck that mostly knows them, or never does."""
    scores, others = random.choice((1, -1), (2, laps, 10), p=((1 + gap) / 2, (1 - gap) / 2))
    lucks = (np.where(random.random_sample(scores.shape) < explained, scores, others) - gap) / 1.2
    return list(zip(scores.tolist(), lucks.tolist(), strict=True))


def run(test, laps):
    for lap in laps:
        test.add(*lap)
    return test


@pytest.mark.parametrize("make", [SequentialTest, lambda *rule: FixedTest(*rule, deals=100)])
def test_an_interval_misses_no_more_often_than_allowed(make):
    random, missed = np.random.RandomState(0), 0
    for _ in range(100):
        test = run(make(0.2, 0.02), laps_of(random, 0.1, 0.9, laps=10))
        missed += not test.low < 0.1 < test.high
    assert 0 < missed <= 20


def test_good_luck_narrows_an_interval_and_useless_luck_costs_little():
    def width(explained, weight=1):
        laps = laps_of(np.random.RandomState(1), 0.1, explained, laps=100)
        test = run(SequentialTest(0.05, 0.02), [(s, [weight * x for x in k]) for s, k in laps])
        return test.high - test.low

    plain = width(0, weight=0)
    assert width(0.97) < plain / 2
    assert width(0) < 1.2 * plain


def test_a_fixed_run_is_narrower_at_its_end():
    laps = laps_of(np.random.RandomState(2), 0.1, 0.8, laps=50)
    fixed, free = run(FixedTest(0.05, 0.02, 500), laps), run(SequentialTest(0.05, 0.02), laps)
    assert fixed.high - fixed.low < 0.9 * (free.high - free.low)


@pytest.mark.parametrize("make", [SequentialTest, lambda *rule: FixedTest(*rule, deals=510)])
def test_the_worst_deal_ruins_no_gambler(make):
    laps = laps_of(np.random.RandomState(3), 0, 1, laps=50)
    with np.errstate(invalid="raise", divide="raise"):
        test = run(make(0.05, 0.02), [*laps, ([1, -1], [-MOST_LUCK, MOST_LUCK])])
    assert test.low < 0 < test.high
