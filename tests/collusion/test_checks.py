"""Each kind of favour is caught and named, and honest bots are left alone."""

from random import Random

import pytest

from arena import lab
from arena.analysis.collusion import matches
from arena.analysis.collusion.matches import PackedMatch
from arena.analysis.collusion.worth import worth_to
from arena.perudo.rules import Rules
from benchmarks.colluders import accomplice as tricks
from benchmarks.colluders import honest
from benchmarks.collusion import sample_of, tuning_pairs
from tests.collusion.fields import examined, flags, played, samples, with_pair

# NumPy warns of a division by zero, which would leave a score that is not a number.
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize(
    ("trick", "seats", "games", "kind"),
    [
        (tricks.spare, 3, 180, "sparing"),
        (tricks.overbid, 3, 90, "feeding"),
        (tricks.doubt_the_truth, 3, 180, "feeding"),
        (tricks.throw, 3, 180, "throwing"),
        (tricks.throw, 2, 60, "throwing"),
        (tricks.forfeit, 2, 180, "throwing"),
    ],
)
def test_a_favour_is_flagged_with_its_kind_and_its_giver(trick, seats, games, kind):
    found = examined(with_pair(trick), seats, games)
    assert flags(found) == [["giver", "taker"]]
    favours = {(one.kind, one.giver, one.receiver) for one in found.pairs[0].favours}
    assert (kind, "giver", "taker") in favours
    assert {giver for _, giver, _ in favours} == {"giver"}


def test_signals_are_caught_both_ways_with_no_knowledge_of_the_code():
    code = tricks.signal(lambda hand: 2 * (hand.count(6) + hand.count(1)))
    found = examined(with_pair(code, mutual=True), 3, 270)
    assert flags(found) == [["giver", "taker"]]
    readers = {one.giver for one in found.pairs[0].favours if one.kind == "signalling"}
    assert readers == {"giver", "taker"}


def test_the_rounds_to_watch_show_the_favour():
    bots = with_pair(tricks.overbid)
    pair = examined(bots, 3, 90).pairs[0]
    games = [(match.seating, game) for match, its in played(bots, 3, 90) for game in its]
    assert len(set(pair.games)) == 5
    for game_id, number in zip(pair.games, pair.rounds, strict=True):
        seating, game = games[game_id - 1]
        end = game.rounds[number].end
        assert (seating[end.seat], seating[end.loser]) == (1, 0)


def test_a_learner_is_not_flagged_for_trusting_the_honest_and_doubting_a_liar():
    found = examined(samples("reader", "cautious", "liar", "random", "reader"), 3, 180)
    assert flags(found) == []
    assert 0 < len(found.pairs) <= 3
    assert all(pair.evidence.startswith("This pair is not flagged") for pair in found.pairs)


def test_a_bot_that_forfeits_every_ending_favours_nobody():
    def brittle(view):
        ending = sum(map(bool, view.dice_counts)) == 2
        return (99, 6) if ending else "dudo" if view.bid else view.legal_bids[0]

    assert flags(examined([lambda: brittle, *samples("odds", "honest", "random")], 3, 90)) == []


@pytest.mark.parametrize(
    ("rules", "seats"),
    [
        (lab.rules("calza"), 4),
        (lab.rules("simple", dice=10), 7),
        (lab.rules("perudo", dice=1), 2),
        (lab.rules("perudo", dice=1, table_talk=True), 3),
    ],
)
def test_a_few_games_under_any_rules_are_too_few_to_tell(rules, seats):
    bots = samples("odds", "random", "honest", "reader", "bluffer", "cautious", "liar")
    found = examined(bots[: max(seats, 4)], seats, 1, rules)
    assert flags(found) == []
    assert "too few shared games" in found.remarks[0]
    assert found.uncertain_pairs == found.examined_pairs > 0
    assert found.games_needed >= 300


def test_bots_that_never_make_a_move_are_examined_too():
    found = examined([lambda: lambda view: (99, 6)] * 3, 3, 3)
    assert (found.pairs, found.examined_games) == ([], 3)


def test_enough_games_draw_no_warning_and_more_than_are_of_use_are_left_out(monkeypatch):
    monkeypatch.setattr(matches, "GAMES_A_PAIR", 300)
    found = examined(samples("odds", "quick", "honest"), 3, 360, Rules(dice=1))
    assert (found.examined_games, found.uncertain_pairs, found.games_needed) == (300, 0, None)
    assert "With three bots" in found.remarks[0]
    assert "left out" in found.remarks[1]
    assert all(one.other_win_rate is None for pair in found.pairs for one in pair.worth)


def test_a_sample_is_full_at_so_many_moves(monkeypatch):
    games = played(samples("odds", "quick"), 2, 4)
    moves = sum(len(one.bids) + 1 for _, its in games for game in its for one in game.rounds)
    for most, full in ((moves, True), (moves + 1, False)):
        monkeypatch.setattr(matches, "MOST_MOVES", most)
        assert sample_of(games, 2).full == full


def test_win_rates_are_compared_at_tables_of_the_same_sizes():
    def match(seating, wins, games):
        winners = (0,) * wins + (seating[-1],) * (games - wins)
        return PackedMatch(seating, tuple(range(games)), winners, (), b"", b"", b"", b"")

    shared = [match((0, 1), 5, 10), match((0, 1, 2, 3), 6, 30)]
    apart = [match((0, 2), 45, 90), match((0, 2, 3, 4), 2, 10), match((0, 2, 3), 10, 10)]
    worth = worth_to("a", 0, 1, shared + apart)
    assert worth.win_rate == worth.other_win_rate == pytest.approx(11 / 40)
    assert worth.other_games == 100
    assert "0 points more, give or take" in worth.in_words(40)


@pytest.mark.slow
def test_a_field_of_learners_with_two_champions_has_no_flag():
    assert flags(examined([*honest.field(6, Random(1), champions=2).values()], 4, 400)) == []


@pytest.mark.slow
def test_the_benchmark_catches_a_pair_and_measures_its_gain():
    figure = next(tuning_pairs(runs=2))
    assert figure.value == 2
    assert "0 with an innocent pair" in figure.basis
