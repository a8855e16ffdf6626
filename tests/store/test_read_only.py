"""A database that can be read and not written, as on a read-only mount."""

import contextlib
import json
import os
import shutil
import sqlite3
from pathlib import Path

import pytest

from arena.errors import ArenaError
from arena.sandbox.linux.kernel import drop_privileges
from arena.store import bots
from arena.store.backends.sqlite import SQLite
from arena.store.database import Database
from tests.support import ROOT, spawn
from tests.tournament.runs import finish

KEPT = Path("kept #1?/arena.db")


@pytest.fixture(autouse=True)
def _folder():
    KEPT.parent.mkdir()
    yield
    KEPT.parent.chmod(0o700)


def freeze():
    for path in KEPT.parent.iterdir():
        path.chmod(0o400)
    KEPT.parent.chmod(0o500)


def as_reader(*words):
    """Without its privileges, even root must keep to a file's permissions."""
    return spawn(*words, "--db", KEPT, preexec_fn=drop_privileges)


def read(*words):
    run = as_reader(*words)
    printed, said = run.communicate()
    assert run.returncode == 0, said
    return printed


@pytest.mark.parametrize("release", ["0001", "0003"])
@pytest.mark.slow
def test_it_reads_as_a_writable_one_does_and_refuses_changes(arena, release):
    for place in (KEPT, "arena.db"):
        shutil.copyfile(ROOT / "tests/fixtures" / release / "arena.db", place)
    freeze()
    for command in ("ratings", "export", "verify"):
        words = (command, "--tournament", 1)
        assert read(*words) == arena(*words).stdout
    assert "is read-only here" in finish(as_reader("tournament", "--resume"), status=1)
    assert "is read-only here" in finish(as_reader("retire", "veteran"), status=1)


@pytest.mark.slow
def test_an_old_ladder_keeps_its_chart():
    shutil.copyfile(ROOT / "tests/fixtures/0006/arena.db", KEPT)
    freeze()
    read("report", "out", "--ladder")
    pages = [page.read_text() for page in Path("out").rglob("*.html")]
    assert any('class="trend' in page for page in pages)
    assert not any("no rating here" in page for page in pages)


@pytest.mark.parametrize("copied", [["-wal"], ["-wal", "-shm"]])
def test_changes_that_are_still_in_its_log_are_read(samples, copied):
    with contextlib.closing(sqlite3.connect("arena.db")) as in_use:
        in_use.execute("SELECT * FROM bots").fetchall()
        samples("retire", "odds")
        assert os.path.getsize("arena.db-wal")
        for suffix in ("", *copied):
            shutil.copyfile(f"arena.db{suffix}", f"{KEPT}{suffix}")
    freeze()
    listed = json.loads(read("bots", "--format", "json"))["bots"]
    assert [bot["name"] for bot in listed if bot["retired"]] == ["odds"]


def test_a_write_from_elsewhere_is_never_half_seen(samples, monkeypatch):
    with monkeypatch.context() as mounted:
        mounted.setattr(SQLite, "_can_write", lambda _: False)
        database = Database("arena.db")
    with database:
        with pytest.raises(ArenaError, match="changed while it was being read"), database.read():
            samples("retire", "odds")
        with database.read() as tx:
            assert bots.find(tx, "odds").retired
