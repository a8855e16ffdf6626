import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from arena.perudo import words
from arena.perudo.moves import Bid, Calza, Dudo
from tests.support import COMMAND, SEED, need, on_turn, write_bot

ONE_DIE = ("--rule", "dice=1", "--seed", SEED)


@pytest.mark.parametrize(("language", "program"), [("python", "sh"), ("c", "cc")])
def test_a_new_bot_plays_by_the_command_that_is_printed(arena, language, program):
    need(program)
    command = arena("new", "my bot", "--language", language).stdout.splitlines()[1]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = {**os.environ, "PATH": path}
    played = subprocess.run(
        command, shell=True, env=env, capture_output=True, text=True, check=True
    )
    assert " wins." in played.stdout
    assert "forfeits" not in played.stdout
    assert "already exists" in arena.error("new", "my bot", "--language", language)
    assert not Path("arena.db").exists()


@pytest.mark.parametrize("rules", ["perudo", "calza"])
@pytest.mark.parametrize(
    "position", ["not view.bid", "len(view.dice) == 1", "view.palifico", "not view.legal"]
)
def test_check_reaches_each_awkward_position_as_submit_does(arena, rules, position):
    bot = write_bot(on_turn(f"assert not ({position})"))
    said = arena("check", bot, "--rules", rules, status=1).stderr
    assert "AssertionError" in said
    refused = arena("submit", bot, "--rules", rules, status=1).stderr
    assert said.removeprefix("Error") == refused.removeprefix("Refused")


def test_check_reports_use_against_a_contests_limits(arena):
    Path("contest.toml").write_text("memory = 100\nmove_time = 0.5")
    checked = arena(
        "check", write_bot("held = b'x' * 60_000_000\nplay = sound"), "--config", "contest.toml"
    )
    assert "500 ms" in checked.stdout
    assert "memory took over half the limit" in checked.stderr


def test_without_the_sandbox_check_warns_of_what_it_would_refuse(arena):
    source = "import json, numpy, rich\nimport threading\ndef f(): open('x', 'a'); open('war')\n"
    bot = write_bot(f"{source}def play(view): return 'dudo' if view.bid else (1, 2)", "a.py")
    assert arena("check", bot, "--no-sandbox").stderr.splitlines() == [
        "Warning: Line 1 of a.py imports rich, which bots don't get in the sandbox.",
        "Warning: Line 3 of a.py seems to write a file, which the sandbox forbids. "
        "Keep the data in memory, or print it, which goes to the bot's log.",
    ]


@pytest.mark.parametrize(
    ("typed", "move"),
    [
        *(
            (text, Bid(3, 4))
            for text in ("3 4", "3x4", "3×4", " Three Fours ", "3 4s", "3-4", "3, 4's")
        ),
        ("two aces", Bid(2, 1)),
        ("fifteen sixes", Bid(15, 6)),
        ("Dudo!", Dudo()),
        ("calza", Calza()),
        *((text, None) for text in ("", "34", "3 4 5", "-1 2", "three wise men")),
    ],
)
def test_bids_as_people_type_them(typed, move):
    assert words.move(typed) == move


def test_a_person_sees_only_their_own_dice_and_is_asked_again_after_a_slip(arena):
    typed = "what\n9 9\ndudo\n1 2\ndudo\n"
    shown = arena("play", "human", "odds", *ONE_DIE, "--save", "g.jsonl", input=typed).stdout
    assert "Type a bid such as" in shown
    assert "Faces run from 1 to 6" in shown
    (played,) = json.loads(Path("g.jsonl").read_text())["rounds"]
    before_the_call = shown.partition("calls dudo")[0]
    assert [at + 1 for at, face in enumerate("⚀⚁⚂⚃⚄⚅") if face in before_the_call] == played[
        "hands"
    ][0]
    assert arena("replay", "g.jsonl").stdout.splitlines()[-1] == shown.splitlines()[-1]
    assert "input ended" in arena("play", "human", "odds", input="", status=1).stderr


def test_save_never_replaces_another_kind_of_file(arena):
    bot = write_bot()
    source = bot.read_text()
    assert "left alone" in arena.error("play", bot, "odds", "--save", bot)
    assert bot.read_text() == source


@pytest.mark.slow
def test_compare_gives_the_same_verdict_with_any_number_of_workers(arena):
    run = ("compare", "odds", "cautious", "--field", "honest,reader", "--seed", SEED)
    found = arena.json(*run, "--workers", 1, "--save", "games.jsonl")
    assert found == arena.json(*run, "--workers", 3)
    assert found["verdict"] == "better"
    assert 0 < found["low"] < found["difference"] < found["high"]
    stats = arena.json("stats", "odds", "games.jsonl")["bot"]
    assert stats["games"] == found["games"] / 2
    assert stats["wins"] / stats["games"] == pytest.approx(found["new_win_rate"], abs=1e-4)
    assert not Path("arena.db").exists()


def test_compare_tells_a_crash_from_weak_play(arena):
    arena("submit", write_bot(name="mine.py"))
    write_bot(on_turn("1 / (view.game % 2)"), "mine.py")
    result = arena("compare", "mine.py", "mine@1", "--max-games", 20, "--format", "json")
    assert json.loads(result.stdout)["faults"] == {"new": 10, "old": 0, "field": 0}
    assert "ZeroDivisionError" in result.stderr
    assert "did you mean 'odds'" in arena.error("compare", "mine", "odsd")


@pytest.mark.slow
def test_a_bot_is_the_same_as_itself_or_undecided_at_the_cap(arena):
    assert arena.json("compare", "bluffer", "bluffer", *ONE_DIE)["verdict"] == "same"
    capped = arena.json("compare", "bluffer", "bluffer", *ONE_DIE, "--max-games", 40)
    assert (capped["verdict"], capped["games"]) == ("undecided", 40)


def test_shell_completion(sandbox):
    def complete(typed):
        words = {"COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
        env = {**os.environ, **words, "_ARENA_COMPLETE": "bash_complete"}
        return subprocess.run(COMMAND, env=env, capture_output=True, text=True).stdout.split()

    write_bot(name="odd_one.py")
    assert complete("arena com") == ["plain,compare"]
    assert complete("arena play human od") == ["plain,odd_one.py", "plain,odds"]
    assert complete("arena tournament --rules s") == ["plain,simple"]


def test_an_author_need_not_install_a_contests_packages(arena):
    Path("contest.toml").write_text("packages = ['tomli-w', 'never-installed']")
    bot = write_bot("import tomli_w\nplay = sound")
    said = arena("check", bot, "--config", "contest.toml").stderr
    assert said.startswith("Warning: The package never-installed is not installed here")
    assert "not installed" in arena.error("submit", bot, "--config", "contest.toml", status=1)
