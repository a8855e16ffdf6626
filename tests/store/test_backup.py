import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from tests.support import COMMAND, ROOT, wait_until


def test_a_backup_taken_during_play_is_whole(samples):
    def played(*flags):
        return sum(
            one["played_games"] for one in samples.json("tournaments", *flags)["tournaments"]
        )

    playing = [*COMMAND, "tournament", "--games", "100000", "--workers", "1", "--no-check"]
    with subprocess.Popen(playing, stderr=subprocess.DEVNULL) as process:
        try:
            before = wait_until(played)
            samples("backup", "copy.db")
        finally:
            process.kill()
    assert [path.name for path in Path().glob("*copy*")] == ["copy.db"]
    assert Path("copy.db").stat().st_mode & 0o077 == 0
    assert before <= played("--db", "copy.db") <= played()
    samples("verify", "--db", "copy.db")


def test_a_backup_upgrades_neither_the_database_nor_its_copy(arena):
    def dump(path):
        with closing(sqlite3.connect(path)) as database:
            return list(database.iterdump())

    shutil.copy(ROOT / "tests/fixtures/0006/arena.db", "arena.db")
    before = dump("arena.db")
    arena("backup", "copy.db")
    assert dump("arena.db") == dump("copy.db") == before


def test_a_backup_replaces_nothing(samples):
    Path("old.db").write_text("mine")
    for name in ("old.db", "arena.db"):
        assert "exists already" in samples.error("backup", name)
    assert Path("old.db").read_text() == "mine"
    assert "no folder" in samples.error("backup", "nowhere/copy.db")


def test_postgresql_is_left_to_its_own_tool(arena, postgres_url):
    arena("token", "create", "ada", "--db", postgres_url)
    assert "pg_dump" in arena.error("backup", "copy.db", "--db", postgres_url)
    assert not list(Path().iterdir())
