"""What earlier versions stored still opens, and what was written for them still plays."""

import json
import shutil
from pathlib import Path

import pytest

from arena.store import schema
from tests.support import ROOT

FIXTURES = sorted(path for path in (ROOT / "tests/fixtures").iterdir() if path.is_dir())


@pytest.fixture(params=FIXTURES, ids=lambda path: path.name)
def release(request):
    shutil.copy(request.param / "arena.db", "arena.db")
    return request.param


def holds(new, old):
    """Whether `new` has all that `old` has. Fields may be added."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == (pytest.approx(old) if isinstance(old, float) else old)


def lines(path: Path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_this_schema_has_a_fixture():
    assert FIXTURES[-1].name == schema.REVISION


def test_its_games_and_ratings_are_whole(arena, release):
    assert holds(arena.export("--tournament", 1), lines(release / "games.jsonl"))
    assert holds(arena.json("ratings", "--tournament", 1), *lines(release / "ratings.json"))
    assert "intact" in arena("verify", "--tournament", 1).stdout
    assert "ZeroDivisionError" in arena("logs", "flaky", "--tournament", 1).stdout


def test_its_unfinished_tournament_resumes_to_the_same_games(arena, release):
    assert not arena.json("ratings")["complete"]
    arena("tournament", "--resume")
    assert holds(arena.export(), lines(release / "resumed.jsonl"))


def test_its_bot_still_plays(arena, release):
    assert "unchanged" in arena("submit", release / "veteran.py", "--rules", "calza").stdout


@pytest.mark.parametrize("folder", FIXTURES[1:], ids=lambda path: path.name)
def test_its_contest_is_whole(arena, folder):
    shutil.copy(folder / "arena.db", "arena.db")
    assert holds(arena.json("ratings", "--ladder"), *lines(folder / "ladder.json"))
    assert holds(arena.json("uploads"), *lines(folder / "uploads.json"))
