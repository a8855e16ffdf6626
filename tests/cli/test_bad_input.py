"""One sentence with the cause and the next step, a failing status, and nothing stored."""

import os
import sqlite3
import subprocess
from pathlib import Path

import pytest

from arena.cli.app import arena as group
from tests.support import COMMAND, PLAIN, spawn, write_bot
from tests.tournament.runs import finish


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("tournament --bots odds,redaer", "There is no bot 'redaer'; did you mean 'reader'?"),
        ("tournament --rules perdo", "There is no preset 'perdo'; did you mean 'perudo'?"),
        ("tournament --rule dyce=3", "There is no rule 'dyce'; did you mean 'dice'?"),
        ("tournament --rule dice=11", "use a whole number from 1 to 10"),
        ("tournament --rule dice", "use KEY=VALUE"),
        ("tournament --table-size 7", "These rules seat at most 6 players"),
        ("tournament --bots odds,random --table-size 3", "A table of 3 needs 3 bots"),
        ("tournament --games 0", "--games cannot be '0'"),
        ("tournament --games 1.5", "use a whole number"),
        ("tournament --games 10000000 --match-games 1", "the most is 5,000,000"),
        ("tournament --move-time nan", "--move-time cannot be 'nan'"),
        ("tournament --memory 1GB", "of megabytes"),
        ("tournament missing.toml", "missing.toml can't be read"),
        ("tournament --resume --games 5", "leave out --games"),
        ("submit", "nothing to submit"),
        ("submit missing.py", "There is no file or folder missing.py"),
        ("retire nobody", "There is no bot 'nobody'"),
        ("ratings --tournament 9", "There is no tournament 9"),
        ("replay 9", "There is no game 9"),
        ("games --won", "add --bot"),
        ("bots --db mysql://x", "use SQLite or PostgreSQL"),
        ("bots --db .", "is a folder"),
    ],
)
def test_wrong_usage(samples, words, said):
    before = Path("arena.db").read_bytes()
    assert said in samples.error(*words.split())
    assert Path("arena.db").read_bytes() == before


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("tournament --bots odds,odds", "at least two bots, and this one has only one"),
        ("tournament --resume", "nothing to resume"),
        ("ratings", "No tournament has been played"),
        ("logs odds", "odds has played no tournament"),
        ("submit --samples --no-check --db missing/arena.db", "its folder exists"),
        ("tournament --log missing/log", "No such file or directory"),
    ],
)
def test_failures(samples, words, said):
    assert said in samples.error(*words.split(), status=1)
    assert samples.json("tournaments") == {"tournaments": []}


@pytest.mark.parametrize("command", ["tournament", "ratings", "bots", "export", "verify"])
def test_with_no_database_none_is_made(arena, command):
    assert "arena submit --samples" in arena.error(command, status=1)
    assert os.listdir() == []


def test_two_different_files_never_share_a_name(arena):
    one, other, same = (
        write_bot(s, f"{d}/bot.py")
        for d, s in zip("abc", (PLAIN, f"{PLAIN} #", PLAIN), strict=True)
    )
    assert "a/bot.py and b/bot.py would both be named 'bot'" in arena.error("submit", one, other)
    assert not Path("arena.db").exists()
    assert arena("submit", one, same).stdout == "Submitted bot as version 1.\n"


def test_where_the_kernel_cannot_confine_it_says_why_and_what_to_do(samples, monkeypatch):
    monkeypatch.setenv("_ARENA_MAX_ABI", "0")
    for words in (["tournament"], ["submit", write_bot()]):
        said = samples.error(*words, status=1)
        assert "Landlock" in said
        assert "--no-sandbox" in said
    assert samples.json("tournaments") == {"tournaments": []}
    monkeypatch.setenv("ARENA_NO_SANDBOX", "1")
    assert not samples.json("tournament", "--bots", "odds,random", "--games", 1)["sandboxed"]


def test_a_missing_runtime_is_the_arenas_error_before_play(samples, monkeypatch):
    samples("submit", write_bot("", "script.js"), "--no-check")
    monkeypatch.setenv("PATH", "")
    assert "Node.js is not installed" in samples.error("tournament", status=1)
    assert samples.json("tournaments") == {"tournaments": []}


def test_output_that_cannot_be_written_is_no_traceback(samples):
    samples("tournament", "--bots", "odds,random", "--games", 40)
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, "export"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "Error: No space left on device.\n")
    with subprocess.Popen(
        [*COMMAND, "export"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as cut:
        cut.stdout.close()
        assert cut.stderr.read() == b""


@pytest.mark.parametrize("name", group.commands)
def test_every_command_has_an_example_and_the_common_flags(arena, name):
    shown = arena(name, "--help").stdout
    assert f"Example:\n    arena {name}" in shown
    assert "--no-sandbox" in shown


def test_an_empty_file_is_not_taken_for_the_defaults(samples):
    Path("unsaved.toml").write_text("")
    assert "holds no settings" in samples.error("tournament", "unsaved.toml")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("name" + ".a" * 3000 + " = 1", "is nested more than 20 deep"),
        ("[rule" + ' . "a"' * 150_000 + "]", "is nested more than 20 deep"),
        ("rule.dice" + ".a" * 30 + " = 1", "is nested more than 20 deep"),
        ("bots = " + "[" * 3000 + "]" * 3000, "is nested more than 20 deep"),
        ("games = " + "{a.a.a.a=" * 200 + "1" + "}" * 200, "is nested more than 20 deep"),
        ("games = 0x" + "f" * 20_000, "a number of more than 1,000 digits"),
        ("rule = { dice = 0b" + "1" * 20_000 + " }", "a number of more than 1,000 digits"),
        ("bots = [" + "9" * 20_000 + "]", "a number of more than 1,000 digits"),
    ],
    ids=lambda value: value[:12],
)
def test_a_file_past_the_limits_is_refused(arena, line, said):
    Path("vast.toml").write_text(line)
    assert said in arena.error("tournament", "vast.toml")


@pytest.mark.parametrize("flag", ["--margin", "--error"])
@pytest.mark.parametrize("value", ["nan", "-NaN", "inf"])
def test_a_comparison_takes_only_numbers(arena, flag, value):
    said = arena("compare", "odds", "random", flag, value, status=2).stderr
    assert f"Invalid value for '{flag}'" in said


def test_a_comparison_may_have_any_cap(arena):
    assert arena.json("compare", "odds", "random", "--max-games", 10**400)["verdict"] == "better"


@pytest.mark.parametrize("damage", ["x'00'", "substr(archive, 1, 60)", "'text'", "ANOTHER"])
def test_a_damaged_archive_is_named_holds_up_no_other_and_can_be_mended(arena, damage):
    sound, damaged = write_bot(name="sound.py"), write_bot(f"{PLAIN} #", "damaged.py")
    arena("submit", "--no-check", sound, damaged)
    its = "(SELECT digest FROM versions WHERE filename = '{}.py')".format
    another = f"(SELECT archive FROM contents WHERE digest = {its('sound')})"
    with sqlite3.connect("arena.db") as database:
        value = damage.replace("ANOTHER", another)
        database.execute(f"UPDATE contents SET archive = {value} WHERE digest = {its('damaged')}")
    for words in ("sources entries", "tournament --games 2", "play damaged odds"):
        said = arena(*words.split(), status=1).stderr
        assert "The stored copy of damaged version 1 is damaged; submit its file again." in said
    assert os.listdir("entries") == ["sound"]
    arena("submit", "--no-check", damaged)
    assert [bot["faults"] for bot in arena.json("tournament", "--resume")["bots"]] == [0, 0]


def test_a_log_that_cannot_be_written_costs_one_warning(samples):
    run = spawn("tournament", "--games", 4, "--bots", "odds,random", "--log", "/dev/full")
    assert finish(run).count("the log ends here") == 1
