"""A bot's text stays text."""

import csv
import io
import subprocess

import pytest
from rich.cells import cell_len

from tests.support import COMMAND, write_bot

NASTY = r"\x1b]0;title\x07\x9b2J\u202e[red]x[/]\r\0"
NOISY = f"""
    from arena.bot import *
    def play(view):
        print("{NASTY}")
        if view.game:
            raise ValueError("{NASTY}")
        return Dudo("{NASTY}") if view.bid else Bid(*view.legal_bids[0], "{NASTY}")
"""


def test_no_escape_code_or_markup_reaches_a_terminal(target, samples, monkeypatch):
    name = "[b]:smile:[/b]"
    shown = samples("submit", write_bot(NOISY), "--name", name, status=1).output
    samples("submit", write_bot(NOISY), "--name", name, "--no-check")
    samples("tournament", "--bots", f"{name},odds", "--games", 4)
    for words in (
        ["ratings"],
        ["bots"],
        ["games"],
        ["export"],
        ["logs", name],
        ["replay", 1],
        ["replay", 2],
    ):
        # A real process, because click's test runner strips escape codes by itself.
        printed = subprocess.check_output([*COMMAND, *map(str, words)]).decode()
        assert name in printed
        shown += printed
    assert not set(shown) & set("\x1b\x07\x9b\u202e\r\0")
    assert r"\x1b]0;title\x07\x9b2J\u202e[red]x[/]\r\x00" in shown


def test_a_name_cannot_hold_an_escape_code(arena):
    assert "can't be a bot's name" in arena.error("submit", write_bot(name="a\x1b[2J.py"))


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)"])
def test_no_formula_reaches_a_spreadsheet(samples, name):
    samples("submit", write_bot(), f"--name={name}", "--no-check")
    printed = samples("tournament", f"--bots={name},odds", "--games", 1, "--format", "csv").stdout
    assert {row["name"] for row in csv.DictReader(io.StringIO(printed))} == {f"'{name}", "odds"}


def test_long_names_fit_the_table_and_stay_apart(arena):
    for name in ("x" * 250 + "-one", "x" * 250 + "-two", "骰" * 80):
        arena("submit", write_bot(), "--name", name, "--no-check")
    for shown in (arena("tournament", "--games", 1).stdout, arena("bots").stdout):
        assert max(map(cell_len, shown.splitlines())) <= 80
        assert "-one " in shown
        assert "-two " in shown
