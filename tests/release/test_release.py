"""What a release gave through its public faces, every later one gives too."""

import json
import runpy
import shutil
from pathlib import Path

import pytest

from arena import lab
from tests.release.frozen import DATA, changes, digest, get, run
from tests.support import holds, lines
from tests.web.server import Server

SEEDED = lines(DATA / "seeded.jsonl")
LAB = lines(DATA / "lab.jsonl")


@pytest.fixture
def site(sandbox):
    shutil.copy(DATA / "contest.db", "arena.db")
    server = Server()
    try:
        yield server.start((DATA / "contest.toml").read_text())
    finally:
        server.close()


def test_its_contest_gives_the_same_answers(arena, site):
    tokens = json.loads((DATA / "tokens.json").read_text())
    changed = []
    for old in lines(DATA / "answers.jsonl"):
        asked, token = old.pop("ask"), tokens.get(old.pop("token", None))
        new = get(site, asked, token) if asked.startswith("/") else run(arena, asked)
        changed += changes(new, old, asked)
    assert not changed, "\n".join(changed)


def test_its_killed_ladder_is_whole(arena):
    shutil.copy(DATA / "killed.db", "arena.db")
    assert holds(arena.export("--ladder"), lines(DATA / "killed.jsonl"))
    arena("verify", "--ladder")


@pytest.mark.parametrize("case", SEEDED, ids=lambda case: case["name"])
def test_its_seeds_give_the_same_games(arena, case):
    for name, source in case["bots"].items():
        shutil.copy(DATA / "bots" / source, f"{name}.py")
    if "database" in case:
        shutil.copy(DATA / case["database"], "arena.db")
    changed = []
    for step in case["steps"]:
        changed += changes(run(arena, step["ask"]), step["answer"], step["ask"])
    if "digest" in case:
        saved = Path("saved.jsonl")
        assert digest(lines(saved) if saved.exists() else arena.export()) == case["digest"]
    assert not changed, "\n".join(changed)


@pytest.mark.parametrize("case", LAB, ids=lambda case: case["preset"])
def test_its_seeds_give_the_same_games_in_the_lab(case):
    bots = [runpy.run_path(str(DATA / "bots" / source))["play"] for source in case["bots"]]
    rules = lab.rules(case["preset"], dice=case["dice"])
    lab.write_games("saved.jsonl", lab.play_match(bots, case["games"], rules, case["seed"]))
    assert digest(lines(Path("saved.jsonl"))) == case["digest"]
