"""The champion leaves its book only on evidence, and never stakes more than its credit."""

import random

import pytest

from arena import lab
from arena.bot import Bid, Dudo, Rules, State
from sample_bots import cautious
from sample_bots.champion.mind.book import Duel, duel_in, duel_of, opener_of
from sample_bots.champion.mind.ledger import Ledger
from sample_bots.champion.mind.player import Champion
from training.attack.targets import Shadow, book
from training.players import CHAMPION

FULL = Duel(5, 5, False)


def noted(ledger, count, won):
    """Enters rounds of five dice each. Seat 1 opens as the book never would, and is doubted."""
    rng = random.Random(0)
    for _ in range(count):
        state = State.at([[2, *rng.choices(range(1, 7), k=4)] for _ in range(2)], opener=1)
        state.play(Bid(10, 6) if won else Bid(1, 2))
        ledger.note(state.play(Dudo()))
    return ledger


def after_a_stray(games=10):
    return noted(Ledger(book(), Rules(), games, 0), 1, True)


def test_it_starts_sound_and_turns_bold_once_the_opponent_has_strayed():
    ledger = Ledger(book(), Rules(), 10, 0)
    assert not ledger.allows_bold(FULL, False)
    assert noted(ledger, 1, True).allows_bold(FULL, False)
    assert ledger.credit == pytest.approx(0.35)  # What sound play wins is not staked.


def test_its_own_moves_are_no_evidence():
    ledger = Ledger(book(), Rules(), 10, 1)
    for _ in range(5):
        state = State.at([[2, 3, 4, 5, 5]] * 2, [Bid(10, 6)], opener=1)
        ledger.note(state.play(Dudo()))
    assert not ledger.allows_bold(FULL, False)


@pytest.mark.parametrize("games", range(6, 21))
def test_losing_every_round_never_costs_it_more_than_its_allowance(games):
    ledger = after_a_stray(games)
    assert ledger.allows_bold(FULL, False)
    assert not noted(ledger, 50, False).allows_bold(FULL, False)
    assert ledger.credit >= 0


def test_no_run_of_rounds_overdraws_it():
    rng, lowest = random.Random(1), []
    for _ in range(40):
        ledger = after_a_stray()
        for _ in range(30):
            state = State.at([[2] * rng.randint(1, 5) for _ in range(2)], opener=rng.randrange(2))
            state.play(Bid(1, rng.choice([2, 3])))
            ledger.note(state.play(Dudo()))
            lowest.append(ledger.credit)
    assert 0 <= min(lowest) < 0.01


@pytest.mark.parametrize("opens", [True, False])
def test_winning_as_often_as_the_book_is_sure_to_leaves_the_credit_as_it_was(opens):
    def credit_after(won):
        ledger = after_a_stray()
        state = State.at([[2] * 4, [2] * 3], opener=0 if opens else 1)
        state.play(Bid(1, 2 if won == opens else 3))
        ledger.note(state.play(Dudo()))
        return ledger.credit

    sure = book().sure(Duel(4, 3, False) if opens else Duel(3, 4, False), opens)
    assert credit_after(False) < 0.35 < credit_after(True)
    assert sure * credit_after(True) + (1 - sure) * credit_after(False) == pytest.approx(0.35)


def test_a_long_act_of_weakness_buys_two_games_at_most():
    ledger = noted(after_a_stray(), 500, True)
    assert noted(ledger, 8, False).allows_bold(FULL, False)
    assert not noted(ledger, 12, False).allows_bold(FULL, False)


def test_at_a_larger_table_it_starts_bold_with_more_credit():
    ledger = Ledger(book(), Rules(), 10, 0, players=4)
    assert (ledger.allows_bold(FULL, False), ledger.credit) == (True, pytest.approx(1))


def test_a_match_of_one_game_is_played_by_the_book():
    assert not after_a_stray(games=1).allows_bold(FULL, False)


@pytest.mark.parametrize(
    ("rules", "dice"),
    [(Rules(), (5, 5, 1)), (Rules(dice=6), (6, 2)), (Rules(raise_by="any"), (3, 3))],
)
def test_the_book_knows_what_it_does_not_cover(rules, dice):
    assert duel_in(rules, dice, 0, False) is None
    assert duel_in(Rules(calza=True), (0, 2, 0, 4), 3, False) == Duel(4, 2, False)


def by_the_book(opponent):
    """Whether each move of a match was the book's, which an attacker's shadow must foresee."""
    champion, shadow, found = Champion.load(CHAMPION / "data"), Shadow("champion", 10, 0), []

    def watched(view):
        moves = champion.moves(view)
        for past in view.finished:
            shadow.note(past)
        duel = duel_of(view)
        if view.total_dice > 2 and len(sound := book().moves(duel, view)) > 1:
            found.append(moves == sound)
            assert found[-1] == (shadow.way(duel, opener_of(view)) == "sound")
        return random.choices(list(moves), list(moves.values()))[0]

    lab.play_match([watched, opponent], 10, seed=1)
    return found


def test_it_turns_bold_against_a_weak_bot():
    found = by_the_book(cautious.play)
    assert found[0]
    assert not any(found[-10:])


def test_it_keeps_to_the_book_against_itself():
    found = by_the_book(lab.load("champion"))
    assert len(found) > 30
    assert all(found)
