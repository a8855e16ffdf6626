"""A source that is built on entry: what is stored, who gets which, and who is blamed."""

import os
import sqlite3
from pathlib import Path

import pytest

from arena.programs.program import unpack
from arena.programs.starters import starter_path
from arena.store import bots
from arena.store.database import Database
from tests.support import need, write_bot

STARTER = starter_path("c").read_text()
READS_ITS_TABLE = """
__attribute__((constructor)) static void load(void) { if (!fopen("bot/table", "r")) abort(); }
"""


@pytest.fixture(autouse=True)
def _compiler():
    need("cc")


def test_owners_get_the_source_and_workers_need_only_the_build(arena, target, monkeypatch):
    files = {"src/player.c": STARTER + READS_ITS_TABLE, "bot/table": "data"}
    for path, content in files.items():
        write_bot(content, f"mine/{path}")
    assert arena("submit", "mine").stdout == "Submitted mine as version 1.\n"
    Path("mine/src/player.c").write_text(files["src/player.c"], "utf-16", newline="\r\n")
    assert "unchanged" in arena("submit", "mine", "--no-check").stdout
    Path("mine/src/player.c").write_text(f"{files['src/player.c']}// It builds the same.\n")
    assert "version 2" in arena("submit", "mine", "--no-check").stdout

    monkeypatch.setenv("PATH", os.getcwd())
    arena("submit", write_bot(), "--no-check")
    assert [bot["faults"] for bot in arena.json("tournament", "--games", 2)["bots"]] == [0, 0]
    arena("sources", "out")
    written = [path for path in Path("out/mine").rglob("*") if path.is_file()]
    assert {str(path.relative_to("out/mine")): path.read_bytes() for path in written} == {
        path: Path("mine", path).read_bytes() for path in files
    }
    with Database(target, create=False) as database, database.read() as tx:
        sent = bots.archive(tx, bots.find(tx, "mine").current.program.digest)
    assert not [path for path in unpack(sent) if path.endswith(".c")]


def test_a_damaged_source_is_found_and_mended_and_a_starter_is_known(arena):
    Path("mine.c").write_text(f"/* mine */{STARTER}")
    arena("submit", "--no-check", "mine.c", write_bot())
    arena("tournament", "--games", 2)
    with sqlite3.connect("arena.db") as raw:
        raw.execute(
            "UPDATE contents SET archive = x'00' WHERE digest IN (SELECT source FROM versions)"
        )
    raw.close()
    assert "mine" in arena("verify", status=1).output
    assert "mine version 1" in arena("sources", "damaged", status=1).stderr
    assert "unchanged" in arena("submit", "--no-check", "mine.c").stdout
    assert "the sample starter.c" in arena("sources", "out").output


def test_a_missing_compiler_is_the_arenas_message_and_holds_up_no_other_bot(arena, monkeypatch):
    monkeypatch.setenv("PATH", os.getcwd())
    arena("new", "mine.rs")
    ran = arena("submit", "mine.rs", write_bot(name="other.py"), status=1)
    assert ran.stderr.startswith(
        "Error: mine.rs can't be built. The Rust compiler is not installed"
    )
    assert ran.stdout == "Submitted other as version 1.\n"
    Path("cup.toml").write_text("bots = ['mine.rs', 'other']")
    assert "Rust compiler" in arena.error("tournament", "cup.toml", status=1)
