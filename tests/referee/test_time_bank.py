"""A bot may draw on a time bank, which is full at each game and sealed like the other limits."""

import contextlib
import json
import sqlite3
from pathlib import Path

import pytest

from arena import lab
from arena.perudo.rules import Rules
from tests.support import BURNER, on_turn, play, write_bot

pytestmark = pytest.mark.usefixtures("sandbox")
SHORT = Rules(dice=3)


def burning(seconds, when):
    """A bot that prints its bank at each turn, and at some of them computes for so long."""
    return BURNER + on_turn("print(view.game, view.bank_seconds)", f"burn({seconds} * ({when}))")


def banks(played, game):
    rows = map(str.split, played.log.splitlines())
    return [float(left) for number, left in rows if int(number) == game]


def test_a_slow_move_draws_on_the_bank_which_is_full_again_at_the_next_game():
    played = play(burning(0.3, "view.id == 1"), rules=SHORT, move_seconds=0.1, bank_seconds=5)
    assert played.faults == []
    full, *later = banks(played, 0)
    (left,) = set(later)  # Quick moves neither draw on it nor add to it.
    assert (full, left) == (5, pytest.approx(4.8, abs=0.05))
    assert set(banks(played, 1)) == {5}


def test_a_bot_that_empties_its_bank_times_out_in_words_that_never_vary():
    bot = burning(0.25, "view.game == 0")
    played = play(bot, rules=SHORT, move_seconds=0.05, bank_seconds=0.3)
    assert [(fault.game, fault.kind, fault.message) for fault in played.faults] == [
        (
            0,
            "timeout",
            "seat0 took more than its 0.05 s to reply, and ran out of its 0.3 s time bank.",
        )
    ]
    assert (len(banks(played, 0)), banks(played, 1)[0]) == (2, 0.3)


def test_the_bank_is_not_for_starting():
    played = play("import time; time.sleep(999)", games=1, start_seconds=0.1, bank_seconds=3600)
    assert played.faults[0].message.endswith("it took more than its 0.1 s to reply.")


def test_with_no_bank_a_view_gives_zero():
    assert set(banks(play(burning(0, "0"), games=1), 0)) == {0}


def test_the_bank_is_sealed_and_exported(arena):
    arena("submit", "--no-check", write_bot(), write_bot())
    arena("tournament", "--games", 2, "--time-bank", 2.5)
    arena("verify")
    assert {game["bank_seconds"] for game in arena.export()} == {2.5}
    with contextlib.closing(sqlite3.connect("arena.db", isolation_level=None)) as database:
        for old, new in (("2.5", "9.5"), ("9.5", "0.0")):
            change = [f'"bank_seconds":{old}', f'"bank_seconds":{new}']
            database.execute("UPDATE competitions SET setup = replace(setup, ?, ?)", change)
            assert "its seal" in arena("verify", status=1).stdout


@pytest.mark.parametrize("command", [["play"], ["compare", "--max-games", 4]])
def test_saved_games_show_a_full_bank_and_older_ones_none(arena, command):
    arena(*command, "odds", "random", "--time-bank", 2.5, "--save", "games.jsonl", status=(0, 1))
    game = lab.read_games("games.jsonl")[0]
    assert {turn.view.bank_seconds for turn in lab.decisions(game, 0)} == {2.5}
    older = json.loads(game.to_line())
    del older["bank_seconds"]
    Path("older.jsonl").write_text(json.dumps(older))
    assert next(lab.decisions(lab.read_games("older.jsonl"), 0)).view.bank_seconds == 0
