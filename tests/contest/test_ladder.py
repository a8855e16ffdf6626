import sqlite3
from pathlib import Path

from tests.support import spawn, wait_until, write_bot

CLIMB = ("ladder", "contest.toml", "--until-idle")


def rows(arena):
    return {bot["name"]: bot for bot in arena.json("ratings", "--ladder")["bots"]}


def test_each_version_gets_its_share_and_its_own_rating(target, arena):
    Path("contest.toml").write_text("games = 12\nrule = { dice = 2 }\nseed = 'not for the ladder'")
    assert "0 games" in arena(*CLIMB).stdout
    for name in ("a", "b", "c"):
        arena("submit", write_bot(), "--name", name, "--no-check")
    arena(*CLIMB)
    before = rows(arena)
    assert min(bot["games"] for bot in before.values()) >= 12
    assert "Played" not in arena(*CLIMB).stderr
    assert arena.json("stats", "a")["bot"]["games"] == before["a"]["games"]

    arena("submit", write_bot("play = sound  # 2"), "--name", "a", "--no-check")
    assert (rows(arena)["a"]["games"], rows(arena)["a"]["mu"]) == (0, 25)
    arena(*CLIMB)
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


def test_other_rules_are_another_ladder_and_a_disqualification_can_be_undone(samples):
    Path("contest.toml").write_text("games = 4\ntable_size = 2\nrule = { dice = 2 }")
    samples(*CLIMB)
    before = rows(samples)
    samples("ladder", "--until-idle", "--games", 1)
    assert rows(samples) != before
    assert "Played" not in samples(*CLIMB).stderr
    assert rows(samples) == before
    assert "from the ladder" in samples("disqualify", "odds").stdout
    assert "odds" not in rows(samples)
    samples("disqualify", "odds", "--undo")
    assert rows(samples) == before
    with sqlite3.connect("arena.db") as database:
        database.execute("UPDATE entrants SET mu = mu + 1")
    assert "stored rating of odds" in samples("verify", "--ladder", status=1).stdout


def test_a_killed_ladder_loses_nothing_and_two_cannot_run(samples):
    def count(query):
        with sqlite3.connect("arena.db") as database:
            return database.execute(query).fetchone()[0]

    Path("contest.toml").write_text("games = 60\nmove_time = 5")
    run = spawn("ladder", "contest.toml", "--games", 10_000)
    wait_until(lambda: count("SELECT count(*) FROM games"))
    assert "running the ladder" in samples.error(*CLIMB, status=1)
    run.kill()
    run.communicate()
    samples(*CLIMB)
    stored = count("SELECT count(*) FROM games")
    assert stored == count("SELECT sum(games) FROM competitions")
    assert sum(bot["games"] for bot in rows(samples).values()) == 4 * stored
