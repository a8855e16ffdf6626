"""`arena collusion`, on games that real entries played in the sandbox."""

import contextlib
import json
import shutil
import sqlite3
from pathlib import Path

import pytest

from arena.programs.samples import samples_folder
from arena.sandbox.linux.kernel import drop_privileges
from benchmarks.colluders import accomplice
from tests.support import ROOT, SEED, spawn, write_bot

FEEDER = "{giver} [b]é"  # It would trip a careless template, or rich's markup.


def submit_field(arena):
    usual = (samples_folder() / "odds.py").read_text()
    source = Path(accomplice.__file__).read_text()
    for name, trick in (("boss", "None"), (FEEDER, "overbid")):
        entry = write_bot(f"{source}\n{usual}\nplay = Accomplice(play, {trick})")
        arena("submit", "--no-check", entry, "--name", name)
    arena("submit", "--no-check", *(samples_folder() / f"{bot}.py" for bot in ("reader", "honest")))


def flagged(found):
    return [pair["bots"] for pair in found["pairs"] if pair["flagged"]]


def test_a_pair_is_found_told_and_still_shown_once_disqualified(arena):
    submit_field(arena)
    arena("tournament", "--games", 90, "--table-size", 3, "--seed", SEED)
    found = arena.json("collusion")
    assert flagged(found) == [["boss", FEEDER]]
    pair = found["pairs"][0]
    assert f"Feeding: {FEEDER} passed over a much better bid" in pair["evidence"]
    assert FEEDER in arena("replay", pair["games"][0]).stdout
    shared = [game for game in arena.export() if {"boss", FEEDER} <= set(game["bots"])]
    wins = [game["places"][game["bots"].index("boss")] == 1 for game in shared]
    assert (pair["shared_games"], pair["worth"][0]["win_rate"]) == (60, sum(wins) / len(wins))

    arena("disqualify", "boss")
    assert arena.json("collusion", "--tournament", 1)["pairs"] == found["pairs"]
    printed = arena("collusion").stdout
    assert printed.startswith("Tournament 1: 1 of 6 pairs flagged, in 120 games\n")
    assert f"boss and {FEEDER}: a score of" in printed
    assert f"game {pair['games'][0]}, round {pair['rounds'][0] + 1}" in printed
    assert "Disqualified, and examined all the same: boss." in printed
    assert "too few shared games" in " ".join(printed.split())


@pytest.mark.slow
def test_a_ladder_is_judged_by_current_versions(arena):
    Path("contest.toml").write_text("games = 3\nrule = { dice = 1 }")
    for name in "abc":
        arena("submit", write_bot(), "--name", name, "--no-check")
    assert "has not run" in arena.error("collusion", "--ladder", status=(1, 2))
    arena("ladder", "contest.toml", "--until-idle")
    before = arena.json("collusion", "--ladder")
    assert (before["tournament"], before["examined_pairs"]) == (None, 3)
    assert before["examined_games"] == len(arena.export())

    arena("submit", write_bot("play = sound  # 2"), "--name", "a", "--no-check")
    assert arena.json("collusion")["examined_pairs"] == 1
    arena("submit", write_bot("play = sound  # 2"), "--name", "b", "--no-check")
    printed = arena("collusion").stdout
    assert "The ladder: no pair to examine" in printed
    assert "current version" in printed


def test_entrants_that_meet_only_fixed_opponents_cannot_collude(samples):
    flags = ("--bots", "odds,honest", "--against", "random", "--table-size", 3)
    samples("tournament", "--games", 1, "--rule", "dice=1", *flags)
    assert samples.json("collusion")["pairs"] == []
    assert "only fixed opponents" in samples("collusion").stdout


@pytest.mark.slow
def test_an_unfinished_tournament_is_examined_as_far_as_it_goes(arena):
    shutil.copyfile(ROOT / "tests/fixtures/0004/arena.db", "arena.db")
    found = arena.json("collusion")
    assert found["examined_games"] == len(arena.export())
    assert "The tournament is unfinished" in " ".join(found["remarks"])


def test_a_damaged_game_is_named(arena):
    shutil.copyfile(ROOT / "tests/fixtures/0004/arena.db", "arena.db")
    with contextlib.closing(sqlite3.connect("arena.db")) as stored, stored:
        stored.execute("UPDATE games SET play = x'00' WHERE id = 1")
    assert "Game 1 " in arena.error("collusion", "--tournament", 1, status=1)


@pytest.mark.slow
def test_it_needs_no_right_to_write(arena):
    kept = Path("kept/arena.db")
    kept.parent.mkdir()
    for place in (kept, "arena.db"):
        shutil.copyfile(ROOT / "tests/fixtures/0004/arena.db", place)
    kept.chmod(0o400)
    kept.parent.chmod(0o500)
    words = ("collusion", "--tournament", 1)
    run = spawn(*words, "--format", "json", "--db", kept, preexec_fn=drop_privileges)
    printed, said = run.communicate()
    kept.parent.chmod(0o700)
    assert (run.returncode, said) == (0, "")
    assert json.loads(printed) == arena.json(*words)
    assert json.loads(printed)["examined_games"] > 0


@pytest.mark.slow
def test_a_pair_is_found_on_a_ladder_with_tables_of_two_sizes(arena):
    submit_field(arena)
    arena("retire", "honest")
    arena("ladder", "--until-idle", "--games", 90)
    arena("submit", "--no-check", samples_folder() / "honest.py")
    arena("ladder", "--until-idle", "--games", 160)
    assert {len(game["bots"]) for game in arena.export()} == {3, 4}
    assert flagged(arena.json("collusion", "--ladder"))[0] == ["boss", FEEDER]
