import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import sqlalchemy
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from arena.errors import ArenaError
from arena.programs.submission import read_submission
from arena.store import bots, schema
from arena.store.database import Database
from tests.support import spawn, wait_until, write_bot


def submission(source, name="a"):
    return read_submission(write_bot(source), name)


def test_the_migrations_build_exactly_the_schema(target):
    with Database(target, create=True) as database, database.read() as tx:
        context = MigrationContext.configure(tx)
        assert context.get_current_revision() == schema.REVISION
        assert compare_metadata(context, schema.metadata) == []


def test_new_content_is_a_new_version_and_old_content_an_old_one(target):
    with Database(target, create=True) as database, database.write() as tx:
        added = [bots.add(tx, submission(source)) for source in ("1", "1", "2", "1", "3")]
        assert [(version.number, change) for version, change in added] == [
            (1, "new"), (1, "unchanged"), (2, "new"), (1, "restored"), (3, "new"),
        ]  # fmt: skip
        assert bots.add(tx, submission("2", name="b"))[0].number == 1


def test_a_failed_write_stores_nothing(target):
    with Database(target, create=True) as database:
        with contextlib.suppress(KeyboardInterrupt), database.write() as tx:
            bots.add(tx, submission("1"))
            raise KeyboardInterrupt
        with database.read() as tx:
            assert bots.by_name(tx) == {}


def test_an_interrupt_is_not_lost_behind_the_failure_that_it_causes(target):
    def interrupted(tx):
        try:
            raise KeyboardInterrupt
        finally:
            tx.exec_driver_sql("no statement")

    database = Database(target, create=True)
    with database, pytest.raises(KeyboardInterrupt), database.read() as tx:
        interrupted(tx)


def test_a_reader_keeps_its_snapshot_and_holds_up_no_writer(target):
    with Database(target, create=True) as database, database.read() as reader:
        assert bots.by_name(reader) == {}
        with database.write() as writer:
            bots.add(writer, submission("1"))
        assert bots.by_name(reader) == {}


def test_writers_take_turns(target):
    submissions = [submission(str(number)) for number in range(8)]
    Database(target, create=True).close()

    def add(one):
        with Database(target) as database, database.write() as tx:
            return bots.add(tx, one)[0].number

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(add, submissions)) == list(range(1, 9))


def test_several_processes_may_create_it_at_once(target):
    racers = [spawn("submit", "--no-check", write_bot()) for _ in range(3)]
    assert [(racer.communicate()[1], racer.returncode) for racer in racers] == [("", 0)] * 3
    with Database(target) as database, database.read() as tx:
        assert len(bots.by_name(tx)) == 3


def test_one_process_runs_a_tournament_and_its_death_frees_it(target, samples):
    first = spawn("tournament", "--games", 100_000, "--workers", 1)
    try:
        wait_until(first.stderr.readline)
        assert "Another process is running tournament 1" in samples.error(
            "tournament", "--resume", status=1
        )
    finally:
        first.kill()
        first.communicate()
    with Database(target) as database, database.running(1), database.running(2):
        pass


def test_a_newer_database_is_refused(target):
    with Database(target, create=True) as database, database.write() as tx:
        tx.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    before = target.endswith(".db") and Path(target).read_bytes()
    with pytest.raises(ArenaError, match="newer version"):
        Database(target, create=True)
    assert before == (target.endswith(".db") and Path(target).read_bytes())


@pytest.mark.parametrize("table", [None, "recipes (name)", "alembic_version (version_num)"])
def test_another_programs_file_is_refused_untouched(table):
    if table:
        with contextlib.closing(sqlite3.connect("other.db")) as other:
            other.execute(f"CREATE TABLE {table}")
    else:
        Path("other.db").write_text("Dear diary\n")
    before = Path("other.db").read_bytes()
    with pytest.raises(ArenaError, match="not an arena database"):
        Database("other.db", create=True)
    assert [path.read_bytes() for path in Path().iterdir()] == [before]


@pytest.mark.parametrize("name", ["a b?#%.db", "sqlite:///by-url.db"])
def test_a_path_may_hold_anything_or_be_a_url(name):
    Database(name, create=True).close()
    assert [path.name for path in Path().iterdir()] == [name.removeprefix("sqlite:///")]


def test_no_password_is_ever_shown(postgres_url, arena):
    real = sqlalchemy.make_url(postgres_url)
    assert real.password
    urls = [
        real,
        real.set(database="missing"),
        real.set(password="wrong-sesame"),
        real.set(password=None, query={"password": "wrong-sesame"}),
    ]
    typed = [url.render_as_string(hide_password=False) for url in urls]
    typed += [typed[2].replace("wrong-", "wrong@"), typed[2].replace("://", ":/")]
    for url in typed:
        result = arena("bots", "--db", url, status=(1, 2))
        assert "sesame" not in result.output
        assert real.password not in result.output
