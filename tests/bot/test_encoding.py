"""The arrays that trained policies depend on."""

import hashlib
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from arena import lab
from arena.bot import Bid, Calza, Dudo, IllegalMoveError, State, encoding
from arena.programs.preloads import preloads
from tests.support import write_bot

TABLES = [
    (2, lab.rules()),
    (6, lab.rules(dice=2, aces="high")),
    (4, lab.rules("calza", dice=3)),
    (12, lab.rules("simple", dice=1)),
]


def legal_moves(view):
    return [*view.legal_bids, *({"dudo": Dudo(), "calza": Calza()}[call] for call in view.calls)]


def positions(players, rules):
    """One game, with long rounds. Only `random()` is promised to be the same in every Python."""
    state, chance = State(players, rules, seed=1), random.Random(1)
    while not state.over:
        yield state
        moves = legal_moves(state.view())
        state.play(moves[int(chance.random() ** 3 * len(moves))])


def test_each_index_of_an_observation_holds_what_the_manual_says():
    hands = [(1, 4, 4), (), (2, 3), (6, 6, 5, 2, 2)]
    bids = [(1, 3), (1, 5), (2, 4), (2, 5), (3, 4)]
    view = State.at(hands, bids, opener=2, rules=lab.rules("calza")).view()
    assert view.seat == 0
    none = (2 / 3) ** 7  # of the seven hidden dice counts for a face
    one = 7 / 3 * (2 / 3) ** 6
    two = 21 / 9 * (2 / 3) ** 5
    any_ace, over_one, over_two = 1 - (5 / 6) ** 7, 1 - none - one, 1 - none - one - two
    expected = np.zeros(118)
    expected[0:6] = 0.1, 0, 0, 0.2, 0, 0
    expected[6:12] = 0.2, 0.4, 0.4, 0.4, 0.3, 0.3
    expected[12:18] = any_ace, over_two, over_two, 1 - none, over_one, over_one
    expected[18:24] = 0, 0, 0, 1, 0, 0
    expected[24:27] = 0.3, 1, none
    expected[27:34] = 0, 1, 0.1, 0.3, 0.2, 3 / 12, 5 / 60
    expected[34:41] = 0.3, 0, 0, 0, 0.2, 0, 0
    expected[41:48] = 0.5, 0, 0, 0, 0.3, 0.1, 0
    expected[48:55] = 0.2, 0, 0, 0.1, 0, 0.2, 0
    assert encoding.observation(view) == pytest.approx(expected, abs=1e-7)
    assert encoding.observation(State.at([(1,), (2, 3)], palifico=True).view())[27] == 1

    moves = {0: Dudo(), 1: Calza(), 2: (2, 1), 5: (4, 4), 6: (3, 5), 7: (3, 6), 11: (5, 4)}
    assert {index: encoding.decode(view, index) for index in moves} == moves


def test_the_layout_never_changes():
    digest = hashlib.sha256()
    for table in TABLES:
        for state in positions(*table):
            view = state.view()
            indices = [encoding.encode(view, move) for move in legal_moves(view)]
            arrays = encoding.observation(view).tolist(), encoding.action_mask(view).tolist()
            digest.update(repr((arrays, indices)).encode())
    assert digest.hexdigest()[:16] == "86811bfac447626a"


@pytest.mark.parametrize(("players", "rules"), TABLES)
def test_the_mask_has_one_index_for_each_legal_move_and_no_other(players, rules):
    for state in positions(players, rules):
        view = state.view()
        mask = encoding.action_mask(view)
        assert len(mask) == 2 + 6 * players * rules.dice
        moves = [encoding.decode(view, index) for index in np.flatnonzero(mask)]
        assert sorted(map(repr, moves)) == sorted(map(repr, legal_moves(view)))
        assert [encoding.encode(view, move) for move in moves] == list(np.flatnonzero(mask))
        assert mask[:8].any()
        for index in (-1, *np.flatnonzero(mask == 0)[:12], len(mask)):
            with pytest.raises(IllegalMoveError, match=f"action {index}, "):
                encoding.decode(view, index)


def test_the_largest_table_fits():
    state = State(12, lab.rules(max_players=12, dice=10, aces="low", raise_by="any"), seed=1)
    assert encoding.decode(state.view(), 721) == Bid(120, 6)
    while state.view().legal:
        state.play(state.view().legal_bids[0])
    seen = encoding.observation(state.view())
    assert (seen.min(), seen.max(), seen[33], seen[111]) == (0, 1, 1, 1)


def test_players_who_are_out_leave_no_trace():
    four = State.at([(), (2, 3), (), (4, 5, 5)], [(1, 3)], opener=1)
    two = State.at([(2, 3), (4, 5, 5)], [(1, 3)])
    assert np.array_equal(encoding.observation(four.view()), encoding.observation(two.view()))


@pytest.mark.parametrize("move", ["dudo", Calza(), (0, 3), Bid(11, 3), (1, 7)])
def test_an_illegal_move_has_no_index(move):
    with pytest.raises(IllegalMoveError, match="has no index"):
        encoding.encode(State().view(), move)


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("import arena.bot.encoding as e", True),
        ("from arena.bot.encoding import decode", True),
        ("def play(view):\n  from arena.bot import View, encoding as e", True),
        ("from arena.bot import (\r\n  Bid,  # a bid.\r\n  encoding,\r\n)", True),
        ("from arena.bot import Bid, \\\n  encoding", True),
        ("from arena.bot import Bid\nopen('x', encoding='ascii')", False),
        ("from arena.bot import (Bid)\nencoding = 1", False),
    ],
)
def test_it_is_imported_ahead_of_a_bot_that_names_it(source, wanted):
    write_bot(source, "entry/helper.py")
    usual, _ = preloads(Path("entry"), "bot.py", (), {})
    assert usual == ("numpy.random", "arena.bot.encoding") * wanted


def test_the_kit_alone_does_not_load_numpy():
    source = "import sys, arena.bot; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", source], check=True)
