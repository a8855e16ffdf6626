"""A move's price comes from what its player could know, and agrees with what can be worked out."""

import random
from itertools import product
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from arena import lab
from arena.analysis.replay import shown_rounds
from arena.analysis.review import caveats, memory
from arena.analysis.review.pricing import priced_moves
from arena.analysis.review.reasons import kind_of, reason_for
from arena.analysis.review.summary import review
from arena.bot import Bid, Calza, Dudo, Rules
from arena.perudo.game import Game
from arena.perudo.options import OPTIONS
from arena.rating import winning
from arena.records import record_of_play
from benchmarks.review import PLANTED, blunderer
from tests.support import ROOT
from training.variants import VARIANTS


class Loaded:
    """Deals these hands in every round, as far as each seat has dice."""

    def __init__(self, hands):
        self._hands = hands

    def opener(self, players):
        return 0

    def hands(self, round_number, dice_counts):
        return tuple(hand[:count] for hand, count in zip(self._hands, dice_counts, strict=True))

    def seed(self, seat):
        return 0


def staged(hands, *moves, **options):
    """A game whose first round has these moves. The others then forfeit in turn."""
    game = Game(Rules(dice=len(hands[0]), **options), len(hands), Loaded(hands))
    for move in moves:
        game.play(move)
    while not game.over:
        game.forfeit("crash")
    return record_of_play(game, [(f"bot{seat}", 1) for seat in range(len(hands))], 1.0, "staged")


def last_priced(record, seat):
    return list(priced_moves(memory.last_of([record]), seat))[-1]


def test_a_dudo_of_a_bid_that_its_own_hand_makes_good():
    move = last_priced(staged([(2, 3, 3, 4, 5), (6, 6, 6, 6, 1)], Bid(2, 6), Dudo()), 1)
    assert (kind_of(move), move.played.risk, move.is_mistake) == ("bad_dudo", 1, True)
    assert move.better.move.face == 6
    assert reason_for(move).startswith("Given the bidding, dudo loses a die 100% of the time.")


def test_a_raise_of_a_bid_that_cannot_hold():
    move = last_priced(staged([(6, 6), (2, 3)], Bid(3, 6), Bid(4, 6)), 1)
    assert (kind_of(move), move.better.move, move.better.risk) == ("missed_dudo", Dudo(), 0)
    at_stake = winning.after((2, 2), 0, -1, Rules())[1] - winning.after((2, 2), 1, -1, Rules())[1]
    assert move.cost == pytest.approx(move.played.risk * at_stake)
    assert move.played.risk > 0.5


@pytest.mark.parametrize("quantity", range(13, 21))
def test_a_leap_past_all_that_the_network_weighs_is_sure_to_be_caught(quantity):
    move = last_priced(staged([(2, 2, 3, 4, 5)] * 4, Bid(quantity, 6)), 0)
    assert (kind_of(move), move.is_mistake) == ("wrong_bid", True)
    assert move.played.risk > 0.95


def test_a_calza_that_cannot_be_right():
    hands = [(2, 3, 4), (6, 6, 6), (2, 3, 4)]
    move = last_priced(staged(hands, Bid(1, 6), Calza(), calza=True), 1)
    assert (kind_of(move), move.is_mistake) == ("bad_calza", True)
    assert move.played.right == pytest.approx(0)


@pytest.mark.parametrize("last", [Dudo(), Calza(), Bid(4, 5), Bid(9, 6)])
def test_the_hidden_dice_change_no_price(last):
    def price(hidden):
        record = staged([hidden, (1, 4, 5), hidden], Bid(3, 5), last, calza=True)
        move = next(priced_moves(memory.last_of([record]), 1))
        return move.played, move.better, move.cost

    assert price((5, 5, 5)) == price((2, 3, 6))


def test_luck_is_marked_for_both_sides_of_an_unlikely_call():
    def marks(third_hand):
        record = staged([(6, 2, 3, 4, 5), (2, 2, 3, 4, 5), third_hand], Bid(6, 6), Dudo())
        return [(mark.move, mark.seat, mark.kind) for mark in shown_rounds(record)[0].marks]

    assert marks((6, 6, 6, 1, 1)) == [(0, 0, "mistake"), (0, 0, "lucky"), (1, 1, "unlucky")]
    assert marks((6, 6, 2, 3, 4)) == [(0, 0, "mistake")]


def test_planted_blunders_come_out_on_top():
    games = lab.play_match([blunderer(0.05), lab.load("reader")], 30, seed=1)
    found = review(games[0].bots[0], games[::-1], worst=8)
    for move in found.worst:
        played = games[move.game - 1].rounds[move.round]
        assert [*played.bids, played.end][move.move].say == PLANTED
    assert len(found.worst) == 8


def test_it_sees_through_a_liar_from_the_earlier_games_of_the_match(monkeypatch):
    match = lab.play_match([lab.load("odds"), lab.load(ROOT / "training/styles/liar.py")], seed=1)

    def errors_on_dudos(games):
        return [
            (move.played.risk - (game.record.rounds[move.view.round].end.loser == 0)) ** 2
            for game in games
            for move in priced_moves(game, 0)
            if move.played.move == Dudo()
        ]

    knowing = errors_on_dudos(memory.latest_first(match[::-1]))
    up_to = (memory.last_of(match[:end]) for end in range(len(match), 0, -1))
    assert errors_on_dudos(up_to) == knowing
    afresh = errors_on_dudos(memory.last_of([game]) for game in match[::-1])
    assert fmean(knowing) < 0.9 * fmean(afresh)
    monkeypatch.setattr(memory, "REMEMBERED_GAMES", 1)
    assert errors_on_dudos(memory.latest_first(match[::-1])) == afresh


def test_mean_cost_puts_the_samples_in_order():
    names = ["champion", "odds", "cautious", "random"]
    games = lab.play_match([lab.load(name) for name in names], 10, seed=1)
    costs = [review(name, games[::-1], worst=0).mean_cost for name in names]
    assert costs == sorted(costs)


@settings(max_examples=15)
@given(st.builds(Rules, **{key: st.sampled_from(one) for key, one in OPTIONS.items()}), st.data())
def test_any_game_under_any_rules_is_priced(rules, data):
    def anything(view):
        return random.choice([*view.legal_bids[:8], *view.legal_bids[-1:], *view.calls])

    seats = data.draw(st.integers(2, rules.max_players))
    record = lab.play_game([anything] * seats, rules, data.draw(st.integers(0, 99)))
    found = review("anything", [record], worst=3)
    assert found.moves == sum(len(one.bids) + 1 for one in record.rounds)
    assert all(0 < move.cost <= 1 and move.played != move.better for move in found.worst)
    assert sum(part.cost for part in found.by_dice.values()) == pytest.approx(
        found.mean_cost * found.moves
    )
    for one in shown_rounds(record):
        assert sum(one.chances_before) == pytest.approx(1)
        assert [chance > 0 for chance in one.chances_before] == list(map(bool, one.hands))


@pytest.mark.parametrize("rules", [Rules(dice=10), Rules(dice=10, palifico="never")])
def test_losing_a_die_is_always_worse_than_seeing_another_lose_one(rules):
    for dice in (*product(range(1, 11), repeat=2), *product((1, 2, 5, 10), repeat=3)):
        for other in range(1, len(dice)):
            assert winning.after(dice, 0, -1, rules)[0] < winning.after(dice, other, -1, rules)[0]


def test_the_last_round_has_its_solved_value():
    assert winning.win_chances((1, 0, 1), 2, Rules()) == pytest.approx((1 / 6, 0, 5 / 6))


def test_the_caveats_follow_the_training():
    assert {(one.aces, one.raise_by) for one in VARIANTS} == caveats.BIDDING
    assert {one.dice for one in VARIANTS} == {caveats.MOST_DICE}
    assert not any(caveats.caveats(one, caveats.MOST_SEATS) for one in VARIANTS)
    (said,) = caveats.caveats(Rules(dice=6, aces="high"), 7)
    assert "5 dice in a hand or more than 6 seats or aces=high with raise_by=up." in said


def test_a_game_that_breaks_the_rules_is_shown_but_not_judged():
    record = staged([(2, 3), (4, 5)], Bid(1, 2), Bid(1, 3), Dudo())
    first = record.rounds[0]
    forged = replace(record, rounds=(replace(first, bids=first.bids[::-1]), *record.rounds[1:]))
    assert [(one.marks, one.chances_before) for one in shown_rounds(forged)] == [([], [])] * 2
    found = review("bot0", [record, forged], worst=1)
    assert found.games == 1
    assert "arena verify" in found.caveats[0]
