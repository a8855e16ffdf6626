import random

import pytest
from msgspec.structs import replace

from arena import lab
from arena.bot import Bid, IllegalMoveError, NotAMoveError, State, View
from tests.support import on_turn, play

FIELDS = [name for name in dir(View) if isinstance(getattr(View, name), property)]


def anything(view):
    moves = [*view.legal_bids[:4], *view.calls]
    move = random.choice(moves)
    return Bid(*move, say="hm") if isinstance(move, Bid) else move


def seen(view, but=()):
    return repr([getattr(view, name) for name in FIELDS if name not in but])


@pytest.mark.parametrize("rules", [lab.rules(), lab.rules("calza", table_talk=True, dice=3)])
def test_a_record_gives_back_the_views_that_made_it(rules):
    live = []
    records = lab.play_match(
        [anything, lambda v: live.append(v) or anything(v), anything], 3, rules, 1
    )
    lab.write_games("games.jsonl", records)
    again = [decision.view for decision in lab.decisions(lab.read_games("games.jsonl"), 1)]
    assert [seen(view) for view in again] == [seen(view) for view in live]


@pytest.mark.parametrize(
    "altered",
    [
        lambda rounds: (),
        lambda rounds: rounds[:-1],
        lambda rounds: rounds + rounds[-1:],
        lambda rounds: (replace(rounds[0], bids=rounds[0].bids * 2), *rounds[1:]),
        lambda rounds: (replace(rounds[0], end=replace(rounds[0].end, count=99)), *rounds[1:]),
        lambda rounds: (replace(rounds[0], hands=(*rounds[0].hands, ())), *rounds[1:]),
    ],
)
def test_a_record_that_the_rules_do_not_give_is_refused(altered):
    record = lab.play_game([anything] * 2, seed=1)
    lab.write_games("games.jsonl", [replace(record, rounds=altered(record.rounds))])
    with pytest.raises(ValueError, match=r"Line 1 .* breaks the rules"):
        lab.read_games("games.jsonl")


def test_a_seed_repeats_a_game_and_leaves_random_alone():
    before = random.getstate()
    lines = [lab.play_game([anything] * 3, seed=seed).to_line() for seed in (1, 1, 2)]
    assert lines[0] == lines[1] != lines[2]
    assert random.getstate() == before


def test_a_functions_mistakes_reach_its_author():
    with pytest.raises(IllegalMoveError, match=r"in seat \d, called dudo to open"):
        lab.play_game([lambda view: "dudo"] * 2)
    with pytest.raises(NotAMoveError):
        lab.play_game([lambda view: None] * 2)
    with pytest.raises(ValueError, match="did you mean 'calza'"):
        lab.rules("calsa")


def test_an_illegal_move_in_a_functions_own_search_is_not_taken_for_its_move():
    with pytest.raises(IllegalMoveError) as raised:
        lab.play_game([lambda view: State.imagine(view).play("dudo")] * 2)
    assert "<lambda>" in [frame.name for frame in raised.traceback]


def test_a_position_plays_on_and_its_copy_is_its_own():
    state = State.at([(1, 3, 3), (), (1, 5), (3, 6)], [(2, 3), (5, 3)], seed=1)
    assert (state.seat, state.view().dice, state.view(0).legal) == (3, (3, 6), ())
    twin, other_dice = state.copy(), state.copy(seed=2)
    assert state.play("dudo").end.loser == 3
    assert (state.dice_counts, twin.dice_counts, state.places) == (
        (3, 0, 2, 1),
        (3, 0, 2, 2),
        (0, 4, 0, 0),
    )
    with pytest.raises(IllegalMoveError):
        twin.play((4, 3))
    twin.play("dudo")
    other_dice.play("dudo")
    assert state.hands == twin.hands != other_dice.hands
    assert state.view().palifico


@pytest.mark.parametrize("hands", [[(7,), (1,)], [(1,) * 6, (1,)], [(1,), ()], [(), (1,), (1,)]])
def test_an_impossible_position_is_refused(hands):
    with pytest.raises(ValueError, match=r"\.$"):
        State.at(hands)


@pytest.mark.parametrize("preset", ["perudo", "calza", "simple"])
def test_an_imagined_state_agrees_with_its_view(preset):
    random.seed(1)
    state = State(4, lab.rules(preset))
    told = [0] * 4
    while not state.over:
        view = state.view()
        told[view.seat] += len(view.finished)
        assert told[view.seat] == len(view.history) == len(state.rounds)
        unknown = ("seed", "history", "finished")
        assert seen(State.imagine(view).view(), unknown) == seen(view, unknown)
        state.play(anything(view))
    assert sorted(state.places) == [1, 2, 3, 4]


@pytest.mark.usefixtures("sandbox")
def test_a_bot_can_search_in_the_sandbox():
    searcher = on_turn(
        "from arena.bot import State", "State.imagine(view).copy().play(sound(view))"
    )
    assert play(searcher).faults == []
