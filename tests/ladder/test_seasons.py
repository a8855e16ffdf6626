import contextlib
import json
import shutil
import sqlite3
from operator import itemgetter
from pathlib import Path

import pytest

from arena.results.front import front
from arena.store import public
from arena.store.database import Database
from tests.support import ROOT, write_bot


@pytest.fixture
def season(arena):
    Path("contest.toml").write_text("games = 4\ntable_size = 2\nrule = { dice = 1 }")
    return lambda name: arena("ladder", "contest.toml", "--until-idle", "--season", name)


def upload(arena, name, mark=""):
    arena("submit", write_bot(f"play = sound  # {mark}"), "--name", name, "--no-check")


@pytest.mark.slow
def test_a_past_season_stands_as_it_ended(target, arena, season):
    def table(which):
        return arena.json("ratings", "--season", which)

    def versions(which):
        return {bot["name"]: bot["version"] for bot in table(which)["bots"]}

    for name in ("gone", "c", "b", "a"):
        upload(arena, name)
    assert "has not run" in arena.error("ratings", "--season", 1, status=1)
    season("Winter")
    upload(arena, "a", "2")
    season("Winter")
    upload(arena, "a")  # It ends at an earlier version.
    arena("retire", "gone")
    ended = table("Winter")
    assert ended["origin"] == {"title": "The ladder (Winter)", "tournament": None, "season": 1}

    upload(arena, "b", "between the seasons")
    said = season("Spring").stderr
    assert ("Season 1 (Winter) has ended" in said, "is retired: gone." in said) == (True, True)
    assert "has ended" not in season("Spring").stderr
    upload(arena, "a", "3")
    upload(arena, "gone")
    upload(arena, "new")
    arena("retire", "c")
    arena("disqualify", "new")
    ended["origin"]["title"] = "Season 1 (Winter)"
    assert table(1) == table("Winter") == ended
    assert versions("Spring") == {"a": 3, "b": 2, "gone": 1}
    assert "is intact" in arena("verify", "--season", 1).stdout
    assert len(arena.export("--season", 1)) == ended["played_games"]
    assert "Winter" in arena.error("ratings", "--season", "Wintr")
    listed = arena.json("seasons")["seasons"]
    assert [(one["season"], one["name"], one["current"], one["bots"]) for one in listed] == [
        (1, "Winter", False, 3),
        (2, "Spring", True, 3),
    ]
    assert "ended" in arena("seasons").stdout

    assert "from the ladder," in arena("disqualify", "b").stdout
    assert table(1) == ended
    assert "from season 1," in arena("disqualify", "b", "--season", "Winter").stdout
    assert (versions(1), table(1)["disqualified"]) == ({"a": 1, "c": 1}, ["b"])
    season("Summer")
    arena("disqualify", "b", "--undo", "--season", 1)
    assert table(1) == ended
    arena("disqualify", "b", "--undo")
    assert table("Spring")["disqualified"] == ["b"]
    assert "only from season 2" in arena.error("disqualify", "b", "--undo", status=1)
    arena("disqualify", "b", "--undo", "--season", 2)
    assert versions("Spring")["b"] == 2

    upload(arena, "a", "2")
    season("Winter")
    assert versions(1) == {"a": 2, "b": 2, "gone": 1}
    assert "version 2" in arena("logs", "a", "--ladder").stdout
    other = arena("ladder", "--until-idle", "--games", 1, "--season", "Winter")
    assert "rules or limits are not as before" in other.stderr
    season("Winter")
    assert table("Winter")["origin"]["season"] == 1


@pytest.mark.slow
def test_a_season_that_is_taken_up_again_follows_who_is_disqualified_now(arena, season):
    for name in "abc":
        upload(arena, name)
    season("Winter")
    arena("disqualify", "a")
    season("Spring")
    arena("disqualify", "a", "--undo")
    arena("disqualify", "b")
    season("Winter")
    table = arena.json("ratings", "--ladder")
    counted = [game for game in arena.export("--ladder") if "b" not in game["bots"]]
    assert {bot["name"]: bot["games"] for bot in table["bots"]} == dict.fromkeys("ac", len(counted))
    arena("verify", "--ladder")


def test_a_ladder_that_an_earlier_release_left_behind_can_be_read(arena):
    release = ROOT / "tests/fixtures/0006"
    shutil.copy(release / "arena.db", "arena.db")
    with contextlib.closing(sqlite3.connect("arena.db")) as old, old:
        old.executescript(  # what a changed rule did
            """
            CREATE TEMP TABLE later AS SELECT * FROM competitions WHERE "current";
            UPDATE later SET id = 99, matches = 0, games = 0, played_games = 0, rated_matches = 0;
            UPDATE competitions SET "current" = 0;
            INSERT INTO competitions SELECT * FROM later;
            """
        )
    arena("retire", "veteran")
    then = json.loads((release / "ladder.json").read_text())["bots"]
    now = arena.json("ratings", "--season", 1)["bots"]
    figures = itemgetter("rank", "name", "version", "games", "wins")
    assert list(map(figures, now)) == list(map(figures, then))
    assert [bot["mu"] for bot in now] == pytest.approx([bot["mu"] for bot in then])
    assert arena.json("ratings", "--ladder")["played_games"] == 0


@pytest.mark.slow
def test_only_this_seasons_finished_public_and_large_tournament_is_its_final(arena, season):
    def shown():
        with Database("arena.db") as database, database.read() as tx:
            found = front(public.restrict(tx))
        return [one and one.label for one in (found.final, found.shown, found.latest)]

    def play(*flags):
        arena("tournament", "contest.toml", "--games", 1, "--no-check", *flags)

    for name in "abcd":
        upload(arena, name)
    play()
    play("--bots", "a,b")
    assert shown() == [None, "tournament 1", "tournament 2"]
    season("Winter")
    assert shown() == [None, "the ladder", "tournament 2"]
    play("--bots", "a,b")
    play("--hold")
    assert shown() == ["tournament 3", "the ladder", None]
    arena("publish", "--tournament", 4)
    assert shown() == ["tournament 4", "the ladder", None]
    play("--bots", "a,b")
    assert shown() == ["tournament 4", "the ladder", "tournament 5"]
    play("--bots", "a,b,c")
    arena("ladder", "--until-idle", "--games", 1, "--season", "Winter")  # under other rules
    assert shown() == ["tournament 6", "the ladder", None]
    season("Spring")
    assert shown() == [None, "the ladder", "tournament 6"]
