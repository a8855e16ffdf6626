"""Beliefs, rows, reprs and replays."""

import pickle
import random
import sys
from collections import Counter
from pathlib import Path

import pytest
from msgspec.structs import replace

from arena import lab
from arena.bot import Bid, Dudo, State
from tests.support import on_turn, play

RUDE = '"><script>alert(1)</script><img src="static/die.svg'
VIEW = State.at([(2, 2), (1, 5, 6), (), (3, 3)], [(1, 4)], opener=3).view()


def talker(view):
    return Dudo(RUDE) if len(view.bids) > 2 or not view.legal else Bid(*view.legal_bids[0], RUDE)


def eager(view):
    return "dudo" if view.bid else random.choice(view.legal_bids[:5])


def test_a_name_follows_its_bot_from_seat_to_seat():
    first = lab.play_match([talker, eager], 2, seed=1)
    second = lab.play_match([eager, talker], 2, seed=2)
    without = lab.play_match([eager, eager], 1, seed=3)

    def seen(turns):
        return [(one.view.id, one.view.dice, len(one.view.history), one.move) for one in turns]

    by_seat = [*lab.decisions(first, 0), *lab.decisions(second, 1)]
    assert seen(lab.decisions([*first, *without, *second], "talker")) == seen(by_seat)
    both = [*lab.decisions(without, 0), *lab.decisions(without, 1)]
    assert seen(lab.decisions(without, "eager")) == seen(both)
    with pytest.raises(ValueError, match="they have 'eager' and 'talker'"):
        list(lab.decisions(first, "talkr"))


def test_rows_agree_with_the_views_and_the_rounds():
    games = [lab.play_game([talker, eager, talker], seed=seed) for seed in (1, 2)]
    rows = lab.moves(games)
    assert {tuple(row) for row in rows} == {tuple(rows[0])}
    assert {type(value) for row in rows for value in row.values()} <= {
        int,
        float,
        str,
        bool,
        type(None),
    }
    own = [row for row in rows if row["bot"] == "eager"]
    for row, (view, move, record) in zip(own, lab.decisions(games, "eager"), strict=True):
        bid = view.bid if move == Dudo() else move
        assert (row["round"], row["move"], row["seat"]) == (view.round, len(view.bids), 1)
        assert (row["quantity"], row["face"]) == bid
        assert row["chance"] == pytest.approx(view.chance(bid))
        assert games[row["record"]] is record
    ends = [one.end for game in games for one in game.rounds]
    assert [row["count"] for row in rows if row["action"] == "dudo"] == [end.count for end in ends]
    assert [row["seat"] for row in rows if row["lost_die"]] == [end.loser for end in ends]


def test_a_word_in_place_of_a_bot_or_games_is_told_what_to_call():
    with pytest.raises(TypeError, match="read_games"):
        lab.moves("games.jsonl")
    with pytest.raises(TypeError, match=r"lab\.load"):
        lab.play_game(["odds", eager])
    with pytest.raises(TypeError, match="Load it again"):
        pickle.dumps(lab.load("odds"))


def test_reprs_are_short_whatever_has_been_played():
    record = lab.play_game([talker] * 4, seed=1)
    *_, last = lab.decisions(record, 0)
    shown = [record, last.view, State.imagine(last.view), State(4)]
    assert all(len(repr(one)) < 130 for one in shown), shown
    assert repr(VIEW) == "View(seat=0, round=0, dice=(2, 2), dice_counts=(2, 3, 0, 2), bid=(1, 4))"


def imagined(belief, times=3000):
    states = (State.imagine(VIEW, seed, {1: belief}) for seed in range(times))
    return Counter(state.hands[1].count(4) for state in states)


@pytest.mark.parametrize("belief", [[1, 1, 1, 5, 1, 1], lambda hand: 5 ** hand.count(4)])
def test_either_kind_of_belief_loads_the_dice(belief):
    # Each die is a 4 half the time.
    assert imagined(belief) == pytest.approx({0: 375, 1: 1125, 2: 1125, 3: 375}, abs=90)


def test_a_belief_changes_only_its_own_seat():
    beliefs = dict.fromkeys((0, 1, 2), lambda hand: hand == (4, 4, 6))
    plain, believed = State.imagine(VIEW, 7).hands, State.imagine(VIEW, 7, beliefs).hands
    assert believed == ((2, 2), (4, 4, 6), (), plain[3])
    assert plain == ((2, 2), (4, 5, 5), (), (6, 4))  # as before there were beliefs


@pytest.mark.parametrize(
    "beliefs",
    [
        {4: [1] * 6},
        {1: [1] * 5},
        {1: 3},
        {1: {4: 3}},
        {1: [0] * 6},
        {1: [1, 1, 1, 1, 1, -1]},
        {1: [1, 1, 1, 1, 1, float("nan")]},
        {1: lambda hand: hand.count(4) > 3},
    ],
)
def test_a_belief_that_makes_no_sense_is_refused(beliefs):
    with pytest.raises(ValueError, match="seat"):
        State.imagine(VIEW, beliefs=beliefs)


@pytest.mark.usefixtures("sandbox")
def test_beliefs_and_the_light_half_of_the_lab_work_in_the_sandbox():
    bot = on_turn(
        "from arena.bot import State",
        "from arena import lab",
        "State.imagine(view, 1, {0: [1, 2, 3, 4, 5, 6], 1: sum})",
        "game = lab.play_game([sound, sound], lab.rules(dice=1))",
        "assert len(lab.moves(game)) == len(list(lab.decisions(game, 'sound')))",
    )
    assert play(bot, games=1).faults == []


def test_without_the_web_extra_a_notebook_is_told_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "jinja2", None)
    shown = replace(lab.play_game([eager] * 2), bots=(RUDE, "b"))._repr_html_()
    assert "[web] extra" in shown
    assert "<script" not in shown


@pytest.mark.slow
def test_replays_in_one_page_are_apart_and_show_words_as_text(page):
    games = [
        replace(lab.play_game([talker] * n, seed=n), bots=(RUDE, "b", "c")[:n]) for n in (2, 3)
    ]
    Path("notebook.html").write_text("".join(game._repr_html_() for game in games), "utf-8")
    page.set_viewport_size({"width": 900, "height": 900})
    page.goto(Path("notebook.html").resolve().as_uri())
    one, other = (page.frame_locator("iframe").nth(at) for at in (0, 1))
    one.locator("#forward").click()
    assert one.locator("#moves .remark").all_text_contents() == [RUDE]
    assert other.locator(".plate").all_text_contents() == [RUDE, "b", "c"]
    assert other.locator("#moves li").count() == 0
    needed = one.locator("body").evaluate("body => body.offsetHeight")
    page.wait_for_function(f"document.querySelector('iframe').offsetHeight >= {needed}")
