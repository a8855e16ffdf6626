"""The shipped bot: legal under any rules, mixed, repeatable and strong."""

import random
from itertools import product

import pytest

from arena.bot import Bid, Calza, Dudo, State
from arena.lab import play_game, play_match, rules
from arena.programs.submission import read_source
from sample_bots import bluffer, odds
from sample_bots.champion.mind.book import all_hands
from sample_bots.champion.mind.endgame import table_name
from sample_bots.champion.mind.features import describe
from sample_bots.champion.mind.habits import Habits
from sample_bots.champion.mind.network import CALZA, DUDO
from sample_bots.champion.mind.player import Champion
from sample_bots.champion.mind.specialists import Specialists
from training.players import CHAMPION
from training.styles import trusting


def champion():
    return Champion.load(CHAMPION / "data")


def wins(opponents, games, ruleset):
    records = play_match([champion().play, *opponents], games, ruleset, seed=1)
    return sum(record.places[0] == 1 for record in records)


def test_it_plays_legally_under_every_way_of_bidding():
    rng, endings = random.Random(0), set()
    for aces, raise_by, open_on_aces, palifico in product(
        ("double", "low", "high"), ("up", "any", "one"), (True, False), ("always", "once", "never")
    ):
        ruleset = rules(
            aces=aces,
            raise_by=raise_by,
            open_on_aces=open_on_aces,
            palifico=palifico,
            dice=rng.randint(1, 2),
            calza=rng.random() < 0.5,
        )
        # An illegal move raises.
        last = play_game([champion().play for _ in range(3)], ruleset, seed=0).rounds[-1]
        if sum(map(len, last.hands)) == 2:
            endings.add(table_name(ruleset, last.palifico))
    assert len(endings) > 12


@pytest.mark.parametrize(
    ("ruleset", "players", "network"),
    [
        (rules(), 2, "heads_up"),
        (rules(), 3, "table"),
        (rules("calza"), 6, "table"),
        (rules("calza"), 2, "general"),
        (rules(dice=6), 2, "general"),
        (rules("simple"), 4, "general"),
    ],
)
def test_a_network_plays_the_games_that_it_was_trained_for(ruleset, players, network):
    assert Specialists(*Specialists._fields).for_game(ruleset, players) == network


def test_it_holds_its_own_at_the_largest_table():
    record = play_game([champion().play] + [odds.play] * 11, rules("simple", dice=10), seed=0)
    assert record.places[0] <= 6


@pytest.mark.parametrize(
    ("opponent", "ruleset"),
    [
        (odds.play, rules()),
        (odds.play, rules(raise_by="any")),
        (odds.play, rules("simple")),
        (bluffer.play, rules()),
        (trusting.play, rules()),
    ],
)
@pytest.mark.slow
def test_it_wins_most_games_heads_up(opponent, ruleset):
    assert wins([opponent], 50, ruleset) >= 30


def test_it_mixes_its_play_and_a_seed_repeats_it():
    bot, views = champion(), [State.at([hand, hand]).view() for hand in all_hands(5)]
    assert sum(len(bot.moves(view)) > 1 for view in views) > 50
    first, again = (play_game([champion().play, champion().play], seed=5) for _ in range(2))
    assert first.rounds == again.rounds


def test_it_doubts_the_impossible_and_never_the_certain():
    hands = [[2, 3], [4, 4, 1]]
    assert list(champion().moves(State.at(hands, [Bid(4, 6)]).view())) == [Dudo()]
    assert Dudo() not in champion().moves(State.at(hands, [Bid(2, 4)]).view())


def test_it_starts_from_the_exact_chance_of_a_calza():
    view = State.at([[2, 3], [4, 4], [1, 5]], [Bid(2, 4)], rules=rules("calza")).view()
    chances = describe(view, [Habits()] * 3).chances[:, 0]
    # It holds both, so none of the other four dice may count.
    assert chances[[DUDO, CALZA]] == pytest.approx([1, (2 / 3) ** 4])


@pytest.mark.slow
def test_it_calls_calza_when_the_bid_is_likely_exact():
    unlikely = State.at([[1], [2, 3, 4], [3]], [Bid(3, 6)], rules=rules("calza"))
    assert Calza() not in champion().moves(unlikely.view())
    records = play_match([champion().play, odds.play, odds.play], 60, rules("calza"), seed=0)
    ends = [one.end for record in records for one in record.rounds]
    calzas = [end.loser is None for end in ends if end.type == "calza" and end.seat == 0]
    assert sum(calzas) > len(calzas) / 3


def test_it_is_within_five_megabytes():
    assert sum(map(len, read_source(CHAMPION).files.values())) < 5_000_000
