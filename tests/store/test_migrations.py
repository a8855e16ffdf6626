"""What revision 0003 does to a released database, beyond keeping its public answers."""

import contextlib
import json
import shutil
import sqlite3

import pytest
import sqlalchemy
from alembic import command
from alembic.config import Config

from arena.store import competitions, summaries
from arena.store.database import Database
from tests.release.frozen import DATA
from tests.support import ROOT


def copy_to_postgresql(path, url):
    engine = sqlalchemy.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    source = sqlalchemy.create_engine(f"sqlite:///{path}")
    with engine.begin() as tx, source.connect() as old:
        config = Config(attributes={"connection": tx})
        config.set_main_option("script_location", str(ROOT / "arena/store/migrations"))
        command.upgrade(config, "0002")
        tables = sqlalchemy.MetaData()
        tables.reflect(tx)
        for table in tables.sorted_tables:
            rows = [row._asdict() for row in old.execute(table.select())]
            if rows and table.name != "alembic_version":
                tx.execute(table.insert(), rows)
    engine.dispose()
    source.dispose()


@pytest.mark.slow
def test_postgresql_migrates_as_sqlite_does(arena, postgres_url):
    shutil.copy(DATA / "contest.db", "arena.db")
    copy_to_postgresql("arena.db", postgres_url)
    for which in ("--ladder", "--tournament=3", "--tournament=5"):
        for words in (["export"], ["ratings"], ["verify"]):
            ours = arena(*words, which, "--db", postgres_url).stdout
            assert ours == arena(*words, which).stdout


def test_an_old_ladder_plays_on_and_new_tournaments_are_numbered_after_its_batches(arena):
    shutil.copy(DATA / "contest.db", "arena.db")
    before = arena.export("--ladder")
    arena("ladder", DATA / "contest.toml", "--until-idle", "--games", 20)
    after = arena.export("--ladder")
    assert after[: len(before)] == before
    assert {game["tournament"] for game in after[len(before) :]} == {0}
    arena("verify", "--ladder")
    assert arena.json("tournament", "--bots", "bold,timid", "--games", 1)["tournament"] == 12


def test_the_first_command_stores_the_summaries(arena):
    shutil.copy(DATA / "contest.db", "arena.db")
    arena("bots")
    with Database("arena.db") as database, database.read() as tx:
        found = [competitions.current_ladder(tx), *competitions.tournaments(tx)]
        assert [bool(summaries.get(tx, one)) for one in found] == [True] * 5


def test_a_bot_that_played_on_after_its_disqualification_is_out(arena):
    shutil.copy(DATA / "killed.db", "arena.db")
    table = arena.json("ratings")
    counted = [game for game in arena.export() if "amber" not in game["bots"]]
    assert table["disqualified"] == ["amber"]
    assert sum(bot["games"] for bot in table["bots"]) == sum(len(game["bots"]) for game in counted)


def test_a_round_robin_that_was_extended_by_a_sample_is_marked(arena):
    shutil.copy(DATA / "contest.db", "arena.db")
    with contextlib.closing(sqlite3.connect("arena.db")) as old, old:
        (setup,) = old.execute("SELECT setup FROM tournaments WHERE id = 9").fetchone()
        setup = json.dumps({**json.loads(setup), "table_size": 3, "sampled": False})
        old.execute("UPDATE tournaments SET setup = ? WHERE id = 9", [setup])
        old.execute("UPDATE matches SET seating = '0,1,2' WHERE tournament_id = 9")
        old.execute("UPDATE matches SET seating = '0,1,3' WHERE tournament_id = 9 AND number = 1")
    with Database("arena.db") as database, database.read() as tx:
        assert [one.number for one in competitions.tournaments(tx) if one.setup.sampled] == [9]
