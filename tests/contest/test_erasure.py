"""Erasing a person, and renaming a bot, with every stored game still sound."""

import contextlib
import io
import shutil
import sqlite3
import zipfile
import zlib
from pathlib import Path

import pytest
import sqlalchemy

from arena.contest import erasure
from arena.store.database import Database
from tests.release.frozen import DATA
from tests.support import ROOT, spawn, token_holder, wait_until, write_bot

LOUD = """
    from arena.bot import Bid, Dudo
    def play(view):
        print("SECRET log")
        assert view.game != 1, "SECRET traceback"
        return Dudo("SECRET remark") if view.bid else Bid(*view.legal_bids[0], "SECRET remark")
"""
POLITE = LOUD.replace("SECRET", "kept")
CLASS = "Name,Student ID,Email,Team\nSECRET Name,SECRET-7,SECRET@example.org,\nBo Kept,8,,\n"


def enrol(arena, listed=CLASS):
    Path("class.csv").write_text(listed)
    return [line.split(",")[:2] for line in arena("roster", "class.csv").stdout.splitlines()[1:]]


def stored(target):
    """Every value in the database, with what is packed unpacked."""
    url = target.replace("postgresql:", "postgresql+psycopg:")
    engine = sqlalchemy.create_engine(url if "://" in url else f"sqlite:///{url}")
    tables, values = sqlalchemy.MetaData(), []
    with engine.connect() as tx:
        tables.reflect(tx)
        for row in (row for table in tables.sorted_tables for row in tx.execute(table.select())):
            values += [one if isinstance(one, bytes) else str(one).encode() for one in row]
    engine.dispose()
    return values


def unpacked(value):
    with contextlib.suppress(zlib.error):
        return zlib.decompress(value)
    with contextlib.suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(value)) as archive:
        return b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    return value


def test_nothing_of_theirs_is_left_and_everyone_else_keeps_everything(target, arena):
    (alias, token), (other, _) = enrol(arena)
    arena("submit", write_bot("SECRET = 1 / 0"), "--owner", "SECRET-7", status=1)
    for source in (LOUD + "# 1", LOUD):
        arena("submit", write_bot(source, "SECRET.py"), "--owner", alias, "--no-check")
    arena("submit", write_bot(POLITE), "--owner", "8", "--no-check")
    arena("ladder", "--until-idle", "--games", 4)
    before = arena.json("tournament", "--games", 6, "--match-games", 3)
    games = arena.export()
    secrets = [one for one in stored(target) if b"SECRET" in unpacked(one)]
    assert "would erase SECRET Name (SECRET-7) and the bot" in arena.error("erase", alias)
    assert arena.export() == games

    with Database(target) as still_open:  # as the site's is, which keeps the write-ahead log
        assert token_holder(still_open, token) == alias
        arena("erase", "SECRET-7", "--yes")
        assert token_holder(still_open, token) is None
        files = b"".join(path.read_bytes() for path in Path().glob("arena.db*"))
    assert not [one for one in (*secrets, b"SECRET", alias.encode()) if one in files]
    left = b"".join(map(unpacked, stored(target)))
    assert (b"SECRET" in left, alias.encode() in left) == (False, False)
    assert all(f"kept {what}".encode() in left for what in ("log", "traceback", "remark"))
    for row in before["bots"]:
        row["name"] = row["name"].replace(alias, "anonymous-1")
    assert arena.json("ratings")["bots"] == before["bots"]
    assert [game["places"] for game in arena.export()] == [game["places"] for game in games]
    arena("verify")
    arena("verify", "--ladder")
    assert "erased" in arena.error("tournament", "--bots", f"anonymous-1@1,{other}", status=1)
    assert "erased" in arena.error(
        "submit", "SECRET.py", "--name", "anonymous-1", "--no-check", status=1
    )


def test_one_of_a_team_goes_alone_with_what_they_entered_before_they_joined(arena):
    (_, gone), (alias, kept) = enrol(arena, "Name,ID,Team\nAda Gone,1,\nBo Kept,2,Reds\n")
    arena("submit", write_bot("SECRET = play = sound"), "--owner", 1, "--no-check")
    enrol(arena, "Name,ID,Team\nAda Gone,1,Reds\nBo Kept,2,Reds\n")
    arena("submit", write_bot(), "--owner", "Reds", "--no-check")
    assert "keeps its entries" in arena("erase", "Ada Gone", "--yes").stdout
    assert b"SECRET" not in b"".join(map(unpacked, stored("arena.db")))
    with Database("arena.db") as database:
        assert [token_holder(database, token) for token in (gone, kept)] == [None, alias]
    assert {bot["name"] for bot in arena.json("bots")["bots"]} == {alias, "anonymous-1"}
    assert b"Ada Gone" not in Path("arena.db").read_bytes()


def test_an_erasure_that_was_stopped_is_finished_by_the_next(arena):
    enrol(arena)
    with Database("arena.db") as database, database.write() as tx:
        tx.exec_driver_sql("PRAGMA secure_delete=OFF")  # as most builds of SQLite have it
        erasure._remove(tx, erasure.scope(tx, "SECRET-7"))
    assert b"SECRET" in Path("arena.db").read_bytes()
    assert "There is no" in arena.error("erase", "SECRET-7", "--yes")
    assert b"SECRET" not in Path("arena.db").read_bytes()


def test_a_bot_in_an_unfinished_tournament_is_not_erased(arena):
    shutil.copy(ROOT / "tests/fixtures/0002/arena.db", "arena.db")
    assert "unfinished" in arena.error("erase", "veteran", "--yes", status=1)


@pytest.mark.parametrize("change", [("rename", "bold", "brave"), ("erase", "bold", "--yes")])
def test_a_released_database_still_verifies_and_an_altered_game_still_does_not(arena, change):
    shutil.copy(DATA / "contest.db", "arena.db")
    for one in arena.json("tournaments")["tournaments"]:
        if not one["complete"]:
            arena("cancel", "--tournament", one["id"])
    altered = next(game["id"] for game in arena.export("--ladder") if "bold" in game["bots"])
    with contextlib.closing(sqlite3.connect("arena.db")) as raw, raw:
        raw.execute("UPDATE games SET seal = zeroblob(16) WHERE id = ?", [altered])
    arena(*change)
    assert "bold" not in arena("export", "--ladder").stdout
    (said,) = arena("verify", "--ladder", status=1).stdout.splitlines()
    assert said.startswith(f"Game {altered} was altered")
    for one in arena.json("tournaments")["tournaments"]:
        arena("verify", "--tournament", one["id"])


def test_an_owner_is_renamed_with_their_bots_and_their_token(target, arena):
    token = arena("token", "create", "rude").stdout
    arena("submit", write_bot("1 / 0"), "--owner", "rude", status=1)
    arena("submit", write_bot(LOUD), "--owner", "rude", "--no-check")
    arena("submit", write_bot(), "--owner", "rude", "--name", "worse", "--no-check")
    arena("submit", write_bot(), "--name", "other", "--no-check")
    arena("tournament", "--games", 6, "--match-games", 2)
    assert "already named" in arena.error("rename", "rude", "other")
    assert "looks too like" in arena.error("rename", "rude", "0ther")
    assert "is an entrant's" in arena.error("rename", "other", "rude:x")
    assert (
        arena("rename", "rude", "Ada").stdout == "rude is now Ada.\nrude:worse is now Ada:worse.\n"
    )
    assert arena("rename", "Ada:worse", "b").stdout == "Ada:worse is now Ada:b.\n"
    arena("rename", "Ada", "ada")
    left = b"".join(map(unpacked, stored(target)))
    assert (b"rude" in left, b"worse" in left, b"ada crashed" in left) == (False, False, True)
    with Database(target) as database:
        assert token_holder(database, token) == "ada"
    arena("verify")


@pytest.mark.slow
def test_a_running_ladder_plays_on_and_brings_nothing_back(target, arena):
    for name, source in {"ada": LOUD, "bo": POLITE, "cy": POLITE + "# 1"}.items():
        arena("submit", write_bot(source), "--name", name, "--no-check")
    arena("ladder", "--until-idle", "--games", 1)
    ladder = spawn("ladder", "--games", 1_000_000)
    try:
        for change in (("rename", "bo", "bea"), ("erase", "ada", "--yes"), ("bots",)):
            played = len(arena.export("--ladder"))
            wait_until(lambda played=played: len(arena.export("--ladder")) > played + 20)
            arena(*change)
    finally:
        ladder.terminate()
        said = ladder.communicate()[1]
    assert ladder.returncode == 130, said
    assert b"SECRET" not in b"".join(map(unpacked, stored(target)))
    arena("verify", "--ladder")
