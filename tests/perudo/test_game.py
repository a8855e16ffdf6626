import json
from random import Random

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.perudo.bidding import bids_in
from arena.perudo.deal import KeyedDeal
from arena.perudo.game import Game, IllegalMoveError
from arena.perudo.moves import Bid, Calza, Dudo, ForfeitEnd
from arena.perudo.replay import flaw
from arena.protocol import Briefing, shown_to_bots
from tests.perudo.positions import any_rules, game_of_twos, lose_a_die


@pytest.mark.parametrize(("bid", "loser"), [(Bid(15, 2), 1), (Bid(1, 3), 0)])
def test_the_loser_of_a_dudo_loses_a_die_and_opens(bid, loser):
    game = game_of_twos()
    game.play(bid)
    assert game.play(Dudo()).end.loser == loser == game.seat
    assert game.dice_counts[loser] == 4
    assert game.total_dice == 14


def test_players_are_placed_in_reverse_order_of_going_out():
    game = game_of_twos(dice=1)
    lose_a_die(game, 1)
    assert game.seat == 2
    lose_a_die(game, 0)
    assert game.over
    assert game.places == [2, 3, 1]


def test_palifico_always_is_every_round_opened_with_one_die():
    game = game_of_twos(players=2, dice=2)
    assert not game.palifico
    lose_a_die(game, 0)
    assert game.palifico
    assert game_of_twos(dice=1).palifico


def test_palifico_once_comes_once_for_each_player_and_needs_three():
    game = game_of_twos("calza", dice=2)
    lose_a_die(game, 0)
    assert game.palifico
    lose_a_die(game, 1)
    assert game.palifico
    lose_a_die(game, 2)
    lose_a_die(game, 2)
    assert (game.dice_counts, game.palifico) == ((1, 1, 0), False)

    heads_up = game_of_twos("calza", players=2, dice=2)
    lose_a_die(heads_up, 0)
    assert not heads_up.palifico


def test_a_void_round_uses_palifico_up_and_a_regained_die_does_not_renew_it():
    game = game_of_twos("calza", players=4, dice=2)
    lose_a_die(game, 0)
    game.play(Bid(1, 2))
    game.forfeit("crash")
    assert (game.seat, game.palifico) == (2, False)
    for move in (Bid(1, 2), Bid(5, 2), Calza()):
        game.play(move)
    assert game.dice_counts == (2, 0, 2, 2)
    lose_a_die(game, 0)
    assert not game.palifico


@pytest.mark.parametrize(("quantity", "dice_left", "loser"), [(15, 5, None), (14, 4, 1)])
def test_calza_costs_a_die_when_wrong_and_never_gives_more_than_the_start(
    quantity, dice_left, loser
):
    game = game_of_twos("calza")
    game.play(Bid(quantity, 2))
    assert game.play(Calza()).end.loser == loser
    assert (game.seat, game.dice_counts[1]) == (1, dice_left)


def test_calza_is_not_offered_in_palifico_heads_up_or_from_round_200():
    palifico, heads_up = game_of_twos("calza", dice=2), game_of_twos("calza", players=2)
    lose_a_die(palifico, 0)
    late = game_of_twos("calza")
    for _ in range(200):
        late.play(Bid(15, 2))
        late.play(Calza())
    for game in (palifico, heads_up, late, game_of_twos("perudo")):
        game.play(Bid(1, 2))
        assert game.calls == ("dudo",)
        with pytest.raises(IllegalMoveError, match="calza, which is not offered"):
            game.play(Calza())


def test_a_forfeit_takes_the_lowest_place_and_costs_nobody_else_a_die():
    game = game_of_twos()
    game.play(Bid(1, 2))
    assert game.forfeit("timeout").end == ForfeitEnd(1, "timeout")
    assert (game.places, game.dice_counts, game.seat, game.bids) == ([0, 3, 0], (5, 0, 5), 2, ())


def test_an_illegal_move_says_what_would_have_worked_and_changes_nothing():
    game = game_of_twos()
    with pytest.raises(IllegalMoveError, match="The opener must bid"):
        game.play(Dudo())
    game.play(Bid(4, 2))
    with pytest.raises(IllegalMoveError) as refusal:
        game.play(Bid(3, 4))
    assert str(refusal.value) == "bid three 4s after four 2s. The lowest legal bid on 4s is four."
    assert (game.seat, len(game.bids)) == (1, 1)


@pytest.mark.parametrize("table_talk", [False, True])
def test_remarks_are_cut_and_reach_other_bots_only_with_table_talk(table_talk):
    game = game_of_twos(table_talk=table_talk)
    game.play(Bid(1, 2, say="x" * 100))
    assert Briefing().turn(game).bids[0].say == ("x" * 80 if table_talk else None)
    finished = game.play(Dudo(say="no"))
    assert (finished.bids[0].say, finished.end.say) == ("x" * 80, "no")
    assert (b"say" in msgspec.json.encode(shown_to_bots(finished, game.rules))) == table_talk


def random_step(game, random):
    if random.random() < 0.01:
        return ForfeitEnd(game.seat, "crash", "secret crashed.")
    if game.calls and (not game.legal or random.random() < 0.4):
        return random.choice([{"dudo": Dudo, "calza": Calza}[call]() for call in game.calls])
    return random.choice(bids_in(game.rules, game.palifico, game.legal)[:8])


def take_random_step(game, random):
    step = random_step(game, random)
    if isinstance(step, ForfeitEnd):
        return game.forfeit(step.fault, step.message)
    return game.play(step)


@given(any_rules, st.integers(0, 999))
def test_any_game_accounts_for_its_dice_ends_and_replays(rules, seed):
    random = Random(seed)
    players = random.randint(2, rules.max_players)
    game = Game(rules, players, KeyedDeal(b"%d" % seed))
    while not game.over:
        before = list(game.dice_counts)
        assert before[game.seat] > 0
        assert list(map(len, game.hands)) == before
        if finished := take_random_step(game, random):
            end = finished.end
            if end.type == "forfeit":
                before[end.seat] = 0
            elif end.loser is None:
                before[end.seat] = min(before[end.seat] + 1, rules.dice)
            else:
                before[end.loser] -= 1
        assert list(game.dice_counts) == before
        assert len(game.rounds) <= 200 + players * rules.dice
    assert sorted(game.places) == list(range(1, players + 1))

    again = Game(rules, players, KeyedDeal(b"%d" % seed))
    assert flaw(again, game.rounds) is None
    assert msgspec.json.encode(again.rounds) == msgspec.json.encode(game.rounds)


@given(any_rules, st.integers(0, 999))
def test_no_message_depends_on_dice_that_its_bot_may_not_see(rules, seed):
    random = Random(seed)
    game = Game(rules, random.randint(2, min(rules.max_players, 4)), KeyedDeal(b"%d" % seed))
    briefing = Briefing()
    while not game.over:
        real = game.hands
        honest = msgspec.json.encode(Briefing().turn(game))
        game.hands = tuple(h if s == game.seat else (7,) * len(h) for s, h in enumerate(real))
        assert msgspec.json.encode(Briefing().turn(game)) == honest
        game.hands = real
        told = msgspec.json.encode(briefing.turn(game))
        assert all(past["round"] < len(game.rounds) for past in json.loads(told)["finished"])
        assert b"secret" not in told
        if finished := take_random_step(game, random):
            briefing.observe(shown_to_bots(finished, rules))
