from pathlib import Path

import pytest

from arena.results.front import front
from arena.store import public
from arena.store.database import Database
from tests.support import write_bot


@pytest.fixture
def season(arena):
    Path("contest.toml").write_text("games = 4\ntable_size = 2\nrule = { dice = 1 }")
    return lambda name: arena("ladder", "contest.toml", "--until-idle", "--season", name)


def upload(arena, name, mark=""):
    arena("submit", write_bot(f"play = sound  # {mark}"), "--name", name, "--no-check")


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
    season("Spring")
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

    assert "from season 1 and the ladder" in arena("disqualify", "b").stdout
    assert (versions(1), table(1)["disqualified"]) == ({"a": 1, "c": 1}, ["b"])
    season("Summer")
    arena("disqualify", "b", "--undo")
    assert table(1) == ended
    assert versions("Spring")["b"] == 2

    upload(arena, "a", "2")
    season("Winter")
    assert versions(1) == {"a": 2, "b": 2, "gone": 1}
    assert "version 2" in arena("logs", "a", "--ladder").stdout
    arena("ladder", "--until-idle", "--games", 1, "--season", "Winter")  # under other rules
    season("Winter")
    assert table("Winter")["origin"]["season"] == 1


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
    assert shown() == [None, "the ladder", None]
    play("--bots", "a,b")
    play("--hold")
    assert shown() == [None, "the ladder", "tournament 3"]
    arena("publish", "--tournament", 4)
    assert shown() == ["tournament 4", "the ladder", None]
    play("--bots", "a,b")
    assert shown() == ["tournament 4", "the ladder", "tournament 5"]
    season("Spring")
    assert shown() == [None, "the ladder", None]
