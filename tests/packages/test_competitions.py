"""Tournaments and ladders whose packages are missing, or change."""

import json
import sqlite3
from pathlib import Path

from arena.execution.dispatch import Dispatcher
from tests.support import PLAIN, write_bot

QUICK = ("--games", 2, "--rule", "dice=1", "--workers", 1)


def ladder(*packages, games=2):
    settings = f"packages = {list(packages)}\ngames = {games}\ntable_size = 2\nrule.dice = 1"
    Path("contest.toml").write_text(settings)
    return "ladder", "contest.toml", "--until-idle", "--workers", 1


def setups():
    with sqlite3.connect("arena.db") as database:
        return [json.loads(row[0]) for row in database.execute("SELECT setup FROM competitions")]


def enter(arena):
    user = write_bot(f"import kit\nprint(kit.VERSION)\n{PLAIN}", "user.py")
    careful = write_bot(f"try: import kit\nexcept ImportError: pass\n{PLAIN}", "careful.py")
    arena("submit", "--no-check", user, careful, write_bot(name="plain.py"))


def test_nothing_is_stored_while_a_package_is_missing_or_broken(arena, site):
    enter(arena)
    site.module("broken", "1 / 0")
    for name, words in (("kit", "kit is not installed"), ("broken", "broken can't be imported")):
        for command in (("tournament", *QUICK, "--packages", name), ladder(name)):
            assert words in arena(*command, status=1).stderr
    assert "kit is not installed" in arena.error(
        "submit", "plain.py", "--packages", "kit", status=1
    )
    assert setups() == []


def test_a_tournament_keeps_to_the_versions_that_it_recorded(arena, site):
    enter(arena)
    site.install("kit")
    arena("tournament", *QUICK, "--packages", "kit")
    assert setups()[0]["package_versions"] == {"kit": "1.0"}
    site.install("kit", version="2.0")
    said = arena.error("tournament", "--extend", 2, status=1)
    assert "kit is at version 2.0 here, and these games need 1.0; install kit==1.0" in said
    assert arena.json("ratings")["complete"]


def upgrade_after_a_match(monkeypatch, site):
    collect, done = Dispatcher.collect, []

    def upgrading(self, seconds):
        lost = collect(self, seconds)
        if not done and not self._in_flight:
            done.append(site.install("kit", version="2.0"))
        return lost

    monkeypatch.setattr(Dispatcher, "collect", upgrading)


def test_an_upgrade_stops_a_tournament_until_it_is_undone(arena, site, monkeypatch):
    enter(arena)
    site.install("kit")
    upgrade_after_a_match(monkeypatch, site)
    assert "kit==1.0" in arena("tournament", *QUICK, "--packages", "kit", status=1).stderr
    assert "kit==1.0" in arena.error("tournament", "--resume", status=1)
    site.install("kit")
    arena("tournament", "--resume", "--workers", 1)
    assert {bot["faults"] for bot in arena.json("ratings")["bots"]} == {0}


def test_a_ladder_goes_on_through_an_upgrade_and_a_shorter_list(arena, site, monkeypatch):
    enter(arena)
    site.install("kit")
    upgrade_after_a_match(monkeypatch, site)
    assert "Bots now get kit 2.0" in arena(*ladder("kit")).stderr
    assert setups()[0]["package_versions"] == {"kit": "2.0"}

    site.remove("kit")
    arena(*ladder(games=12))
    (setup,) = setups()
    assert setup["limits"]["packages"] == []
    board = arena.json("ratings")
    reason = "It imports kit, which bots no longer get."
    assert board["set_aside"] == [{"name": "user", "reason": reason}]
    assert {bot["faults"] for bot in board["bots"]} == {0}
