"""What earlier versions stored still opens, and what was written for them still plays."""

import csv
import shutil
from pathlib import Path

import pytest

from arena.store import actions, announcement, schema
from arena.store.database import Database
from tests.release.frozen import changes
from tests.support import ROOT, holds, lines, need

FIXTURES = sorted(path for path in (ROOT / "tests/fixtures").iterdir() if path.is_dir())


@pytest.fixture(params=FIXTURES, ids=lambda path: path.name)
def release(request):
    shutil.copy(request.param / "arena.db", "arena.db")
    return request.param


def test_this_schema_has_a_fixture():
    assert FIXTURES[-1].name == schema.REVISION


def test_its_games_and_ratings_are_whole(arena, release):
    assert holds(arena.export("--tournament", 1), lines(release / "games.jsonl"))
    table = arena.json("ratings", "--tournament", 1)
    assert changes(table, *lines(release / "ratings.json"), "ratings") == []
    assert "intact" in arena("verify", "--tournament", 1).stdout
    assert "ZeroDivisionError" in arena("logs", "flaky", "--tournament", 1).stdout


@pytest.mark.slow
def test_its_unfinished_tournament_resumes_to_the_same_games(arena, release):
    assert not arena.json("ratings", "--tournament", 2)["complete"]
    arena("tournament", "--resume")
    assert holds(arena.export("--tournament", 2), lines(release / "resumed.jsonl"))


def test_its_bot_still_plays(arena, release):
    assert "unchanged" in arena("submit", release / "veteran.py", "--rules", "calza").stdout


@pytest.mark.parametrize("folder", FIXTURES[1:], ids=lambda path: path.name)
def test_its_contest_is_whole(arena, folder):
    shutil.copy(folder / "arena.db", "arena.db")
    table = arena.json("ratings", "--ladder")
    assert changes(table, *lines(folder / "ladder.json"), "ratings") == []
    assert holds(arena.json("uploads"), *lines(folder / "uploads.json"))


@pytest.mark.parametrize("folder", FIXTURES[3:], ids=lambda path: path.name)
def test_its_sources_and_builds_are_whole(arena, folder):
    need("node")
    shutil.copy(folder / "arena.db", "arena.db")
    arena("sources", "out")
    written = (path for path in Path("out").rglob("*") if path.is_file())
    assert [{str(path): path.read_text() for path in written}] == lines(folder / "sources.json")
    played = arena.json("tournament", "--bots", "built,nested", "--games", 2)
    assert [bot["faults"] for bot in played["bots"]] == [0, 0]


@pytest.mark.parametrize("folder", FIXTURES[4:], ids=lambda path: path.name)
def test_its_stages_and_bracket_are_whole(arena, folder):
    shutil.copy(folder / "arena.db", "arena.db")
    assert holds(arena.json("ratings", "--tournament", 3), *lines(folder / "stages.json"))
    assert holds(arena.export("--tournament", 3), lines(folder / "staged.jsonl"))
    assert "intact" in arena("verify", "--tournament", 3).stdout


@pytest.mark.parametrize("folder", FIXTURES[5:], ids=lambda path: path.name)
def test_its_class_is_whole(arena, folder):
    shutil.copy(folder / "arena.db", "arena.db")
    rows = csv.DictReader(arena("grades", "--tournament", 4).stdout.splitlines())
    assert holds(list(rows), lines(folder / "grades.jsonl"))
    assert arena.json("ratings", "--tournament", 4)["held"]
    assert "intact" in arena("verify", "--tournament", 4).stdout


@pytest.mark.parametrize("folder", FIXTURES[6:], ids=lambda path: path.name)
def test_its_league_is_whole(arena, folder):
    shutil.copy(folder / "arena.db", "arena.db")
    (printed,) = lines(folder / "league.json")
    assert holds({command: arena.json(*command.split()) for command in printed}, printed)
    past = arena.json("ratings", "--season", 1)
    assert changes(past, *lines(folder / "season.json"), "ratings") == []
    assert "intact" in arena("verify", "--season", "Spring").stdout
    assert "were pruned" in arena.error("play", "cy@1", "veteran", status=1)
    with Database("arena.db") as database, database.read() as tx:
        assert announcement.get(tx) == "The final is on Friday."
        logged = [(one.organiser, one.deed, one.subject) for one in actions.every(tx)]
    assert logged == [("boss", "Announce", ""), ("boss", "Approve a sign-up", "cy")]
