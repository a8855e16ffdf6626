import contextlib
import sqlite3
from pathlib import Path

import pytest

from arena.errors import MachineError
from arena.programs.starters import starter_path
from arena.referee.runner import BotRunner
from arena.store.database import Database, OutageError
from tests.ladder.slow_bot import slow_bot_holds_up_nobody
from tests.support import need, spawn, wait_until, write_bot

pytestmark = pytest.mark.slow

LADDER = ("ladder", "contest.toml", "--until-idle")


def rows(arena):
    return {bot["name"]: bot for bot in arena.json("ratings", "--ladder")["bots"]}


def test_each_version_gets_its_share_and_its_own_rating(target, arena):
    Path("contest.toml").write_text("games = 12\nrule = { dice = 2 }\nseed = 'not for the ladder'")
    assert "0 games" in arena(*LADDER).stdout
    for name in ("a", "b", "c"):
        arena("submit", write_bot(), "--name", name, "--no-check")
    arena(*LADDER)
    before = rows(arena)
    assert min(bot["games"] for bot in before.values()) >= 12
    assert "Played" not in arena(*LADDER).stderr
    assert arena.json("stats", "a")["bot"]["games"] == before["a"]["games"]

    arena("submit", write_bot("play = sound  # 2"), "--name", "a", "--no-check")
    assert (rows(arena)["a"]["games"], rows(arena)["a"]["mu"]) == (0, 25)
    arena(*LADDER)
    assert (rows(arena)["a"]["version"], rows(arena)["a"]["games"]) == (2, 12)
    arena("submit", write_bot(), "--name", "a", "--no-check")
    assert rows(arena)["a"]["rating"] == before["a"]["rating"]

    assert arena.json("tournaments") == {"tournaments": []}
    assert arena.json("ratings")["tournament"] is None
    assert {game["tournament"] for game in arena.export()} == {0}
    assert "The ladder is intact" in arena("verify").stdout
    assert len(arena.export()) == arena.json("ratings")["played_games"]
    assert "a, " in arena("games", "--bot", "a", "--won").stdout
    assert arena.json("tournament", "--games", 1)["tournament"] == 1
    assert "in tournament 1" in arena("logs", "b").stdout
    assert "in the ladder" in arena("logs", "b", "--ladder").stdout
    assert arena.json("stats", "a", "--ladder")["bot"]["games"] == 12


def test_other_rules_are_another_ladder_and_a_disqualification_can_be_undone(samples):
    Path("contest.toml").write_text("games = 4\ntable_size = 2\nrule = { dice = 2 }")
    samples(*LADDER)
    before = rows(samples)
    samples("ladder", "--until-idle", "--games", 1)
    assert rows(samples) != before
    assert "Played" not in samples(*LADDER).stderr
    assert rows(samples) == before
    assert "from the ladder" in samples("disqualify", "odds").stdout
    assert "odds" not in rows(samples)
    samples("disqualify", "odds", "--undo")
    assert rows(samples) == before
    with sqlite3.connect("arena.db") as database:
        database.execute("UPDATE entrants SET mu = mu + 1")
    assert "stored rating of odds" in samples("verify", "--ladder", status=1).stdout


@pytest.mark.slow
def test_a_killed_ladder_loses_nothing_and_two_cannot_run(samples):
    def count(query):
        with sqlite3.connect("arena.db") as database:
            return database.execute(query).fetchone()[0]

    Path("contest.toml").write_text("games = 60\nmove_time = 5")
    run = spawn("ladder", "contest.toml", "--games", 10_000)
    wait_until(lambda: count("SELECT count(*) FROM games"))
    assert "running the ladder" in samples.error(*LADDER, status=1)
    run.kill()
    run.communicate()
    samples(*LADDER)
    stored = count("SELECT count(*) FROM games")
    assert stored == count("SELECT sum(games) FROM competitions")
    assert sum(bot["games"] for bot in rows(samples).values()) == 4 * stored


def statuses(arena):
    return {
        line.split()[0]: line.split("Z")[1].strip()
        for line in arena("bots").stdout.split("\n")[1:-1]
    }


def test_a_disqualified_bot_stays_out_and_counts_for_nobody(target, arena):
    Path("contest.toml").write_text("games = 8\ntable_size = 2\nrule = { dice = 1 }")
    for owner in ("cheat", "fair", "other"):
        arena("token", "create", owner)
        arena("submit", write_bot(), "--owner", owner, "--no-check")
    arena(*LADDER)
    arena("disqualify", "cheat")
    played = len(arena.export())
    arena("submit", write_bot("play = sound  # 2"), "--owner", "cheat", "--no-check")
    arena(*LADDER)

    games, table = arena.export(), arena.json("ratings")
    assert not [game for game in games[played:] if "cheat" in game["bots"]]
    clean = len([game for game in games if "cheat" not in game["bots"]])
    assert {bot["name"]: bot["games"] for bot in table["bots"]} == {"fair": clean, "other": clean}
    assert (table["played_games"], table["void_games"]) == (clean, len(games) - clean)
    assert arena.json("stats", "fair")["bot"]["games"] == clean >= 8
    assert (table["disqualified"], statuses(arena)["cheat"]) == (["cheat"], "disqualified")
    assert "cheat,disqualified" in arena("grades").stdout
    arena("verify")

    assert "cheat is disqualified, so it is left out" in arena("tournament", "--games", 1).stderr
    assert "cheat,disqualified" in arena("grades").stdout
    arena("disqualify", "cheat", "--undo")
    arena(*LADDER)
    assert rows(arena)["cheat"]["games"] >= 8


def test_the_chances_add_up_as_bots_come_and_go(samples):
    Path("contest.toml").write_text("games = 8\nrule = { dice = 1 }")
    samples(*LADDER)
    samples("retire", next(iter(rows(samples))))
    samples("submit", write_bot(name="new.py"), "--no-check")
    table = samples.json("ratings")
    assert sum(bot["p_first"] for bot in table["bots"]) == pytest.approx(1)
    last = table["bots"][-1]
    assert (last["name"], last["p_first"], last["provisional"]) == ("new", 0, True)
    assert "new" not in table["first_place"]["contenders"]
    samples("verify")


def test_a_bot_that_cannot_be_run_is_set_aside_until_it_can(arena, monkeypatch):
    need("node")
    Path("contest.toml").write_text("games = 2\nrule = { dice = 1 }")
    damaged = write_bot("play = sound  # damaged", "damaged.py")
    arena("submit", "--no-check", write_bot(), write_bot(), damaged, starter_path("javascript"))
    with sqlite3.connect("arena.db") as database:
        its = "SELECT digest FROM versions WHERE filename = 'damaged.py'"
        database.execute(f"UPDATE contents SET archive = x'00' WHERE digest = ({its})")
    with monkeypatch.context() as bare:
        bare.setenv("PATH", "")
        assert "starter is set aside. Node.js is not installed" in arena(*LADDER).stderr
    assert arena.json("ratings")["set_aside"] == [
        {"name": "damaged", "reason": "The stored copy of damaged version 1 is damaged."},
        {"name": "starter", "reason": "Node.js is not installed here."},
    ]
    assert statuses(arena)["starter"] == "set aside"
    assert [(bool(bot["games"]), bot["faults"]) for bot in rows(arena).values()] == [
        *[(True, 0)] * 2,
        *[(False, 0)] * 2,
    ]

    arena("submit", "--no-check", damaged)
    assert "starter is back" in arena(*LADDER).stderr
    assert set(statuses(arena).values()) == {"active"}
    assert all(bot["games"] for bot in rows(arena).values())


@pytest.mark.slow
def test_a_slow_bot_holds_up_nobody(arena):
    slow_bot_holds_up_nobody(arena, "--workers", 2)


def test_a_save_that_an_outage_hid_is_not_stored_twice(samples, monkeypatch):
    write, hidden = Database.write, []

    @contextlib.contextmanager
    def hiding_the_first_save(database):
        with write(database) as tx:
            yield tx
            saved = tx.exec_driver_sql("SELECT count(*) FROM games").scalar()
        if saved and not hidden:
            hidden.append(saved)
            raise OutageError("The line went dead.")

    monkeypatch.setattr(Database, "write", hiding_the_first_save)
    Path("contest.toml").write_text("games = 8\nrule = { dice = 1 }")
    samples(*LADDER)
    deals = [game["deal"] for game in samples.export()]
    assert hidden
    assert len(deals) == len(set(deals))
    samples("verify")


def test_a_bot_whose_match_keeps_being_lost_is_set_aside(arena, monkeypatch):
    install = BotRunner.install

    def no_room_for_one(runner, program, archive):
        if program.filename == "vast.py":
            raise MachineError("There is no room.")
        install(runner, program, archive)

    Path("contest.toml").write_text("games = 2\ntable_size = 2\nrule = { dice = 1 }")
    arena("submit", "--no-check", write_bot(), write_bot())
    arena(*LADDER)
    arena("submit", "--no-check", write_bot(name="vast.py"))
    monkeypatch.setattr(BotRunner, "install", no_room_for_one)
    assert "There is no room" in arena(*LADDER).stderr
    assert [bot["name"] for bot in arena.json("ratings")["set_aside"]] == ["vast"]
