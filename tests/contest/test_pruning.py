import contextlib
import os
import sqlite3
from pathlib import Path

import pytest

from arena import entries
from arena.contest import private, storage, uploads
from arena.ladder.lineup import Lineup
from arena.programs.submission import read_submission
from arena.settings.model import Settings
from arena.store import bots, public
from arena.store.bots import PrunedError
from arena.store.database import Database
from arena.store.storage import is_stored
from tests.support import need, on_turn, write_bot

pytestmark = pytest.mark.slow

LADDER = ("ladder", "contest.toml", "--until-idle")
GONE = "The files of ada version 1 were pruned; submit the same file again to bring it back."


def noisy(mark):
    return on_turn(f"print('said {mark}')", f"assert view.game != 1, 'fault {mark}'")


@pytest.fixture
def enter(arena):
    Path("contest.toml").write_text("games = 4\nmatch_games = 2\nmove_time = 5\nrule = {dice = 1}")
    for owner in ("ada", "bo"):
        arena("token", "create", owner)
    return lambda owner, source: (
        arena("submit", write_bot(source, "bot.py"), "--owner", owner, "--no-check").stdout
    )


def stored(target, name="ada"):
    """The numbers of the versions whose bytes are still in the database."""
    with Database(target) as database, database.read() as tx:
        every = bots.versions_of(tx, name)
        return [one.number for one in every if is_stored(tx, one.program.digest)]


def rows(target, query):
    with Database(target) as database, database.read() as tx:
        return str(tx.exec_driver_sql(query).all())


def test_pruning_keeps_the_games_and_the_same_file_brings_a_version_back(target, arena, enter):
    enter("bo", "play = sound")
    for mark in (1, 2):
        enter("ada", noisy(mark))
        arena(*LADDER)
    before = (arena.export(), arena.json("ratings"))
    asked = arena("prune", status=2)
    assert "ada: version 1; 1 KB of output" in asked.stdout
    assert "would delete the files of 1 version (1 KB) and 1 KB of output" in asked.stderr
    for spared in (["bo"], ["--keep", 2]):
        assert "nothing to prune" in arena("prune", *spared, "--yes").stdout
    assert stored(target) == [1, 2]

    arena("prune", "ada", "--yes")
    assert stored(target) == [2]
    assert "nothing to prune" in arena("prune").stdout
    assert (arena.export(), arena.json("ratings")) == before
    tracebacks = rows(target, "SELECT detail FROM faults")
    assert ("fault 1" in tracebacks, "fault 2" in tracebacks) == (False, True)
    assert arena("logs", "ada", "--all").stdout.count("Output in match") == 2
    arena("prune", "--keep-logs", 1, "--yes")
    logs = arena("logs", "ada", "--all").stdout
    assert (logs.count("Output in match"), "Output in match 4" in logs) == (1, True)
    arena("rename", "bo", "bob")
    arena("verify")
    for command in ("play ada@1 bob", "tournament --bots ada@1,bob", "check ada@1"):
        assert GONE in arena(*command.split(), status=1).stderr
    assert GONE in arena("tournament", "--bots", "ada@1,bob", "--dry-run", status=1).stderr
    assert arena.json("tournaments") == {"tournaments": []}

    assert "back at version 1" in enter("ada", noisy(1))
    assert arena.json("ratings")["bots"][0]["games"] >= 4
    arena("play", "ada@1", "bob")
    arena("retire", "ada")
    arena("prune", "--yes")
    assert stored(target) == [1]
    arena("prune", "--retired", "--keep", 1, "--yes")
    assert stored(target) == []
    assert "was pruned, so its tracebacks and output are gone" in arena("logs", "ada").stderr
    arena("erase", "ada", "--yes")
    arena("verify")
    assert "nothing to prune" in arena("prune", "--retired").stdout


def test_a_held_tournament_keeps_its_files_and_shows_the_owner_no_sign(target, arena, enter):
    enter("bo", "play = sound")
    enter("ada", noisy(1))
    arena("tournament", "contest.toml", "--games", 2)
    enter("ada", noisy(2))
    with Database(target) as database:

        def as_ada(query):
            with database.read() as tx:
                return query(public.restrict(tx))

        arena("tournament", "contest.toml", "--games", 2, "--hold")
        enter("ada", noisy(3))
        assert "nothing to prune" in arena("prune").stdout
        used = as_ada(lambda tx: storage.used(tx, "ada"))
        done = storage.prune(database, storage.Pruning(), "ada")
        assert done.bots == [storage.PrunedBot("ada", [2], 0)]
        assert as_ada(lambda tx: storage.used(tx, "ada")) == used - done.file_bytes < used
        with pytest.raises(PrunedError):
            as_ada(lambda tx: private.source(tx, "ada", "ada", 2))
        assert b"said 2" in as_ada(lambda tx: private.source(tx, private.ORGANISER, "ada", 2))[1]
    assert stored(target) == [1, 2, 3]
    arena("tournament", "--extend", 2)
    arena("sources", "entries", "--tournament", 2)
    assert "said 2" in arena("logs", "ada", "--tournament", 2).stdout
    arena("verify")


def test_the_quota_counts_the_active_files_and_all_that_pruning_frees(target, arena, enter):
    enter("bo", "play = sound")
    enter("ada", noisy(1))
    arena("tournament", "contest.toml", "--games", 2)
    enter("ada", noisy(2))
    arena(*LADDER)
    with Database(target) as database:

        def used():
            with database.read() as tx:
                return storage.used(tx, "ada")

        with database.read() as tx:
            one = len(bots.archive(tx, bots.find(tx, "ada").current.source))
        assert (
            used() == one
        )  # Neither the tournament's version counts, nor the active one's output.
        arena("retire", "ada")
        retired = used()
        enter("ada", noisy(3))
        before = used()
        done = storage.prune(database, storage.Pruning(), "ada")
        assert done.bots == [storage.PrunedBot("ada", [2], retired - one)]
        assert (retired > one, used()) == (True, before - retired)


def test_shared_files_stay_until_their_last_holder_goes(target, arena, enter):
    for owner, mark in (("ada", 1), ("bo", 1), ("ada", 2)):
        enter(owner, noisy(mark))
    arena("prune", "--yes")
    assert stored(target, "bo") == [1]
    arena("erase", "bo", "--yes")
    assert stored(target) == [2]


def test_a_cancelled_tournament_needs_no_files(arena, enter):
    enter("bo", "play = sound")
    enter("ada", noisy(1))
    arena("tournament", "contest.toml", "--games", 2)
    enter("ada", noisy(2))
    with contextlib.closing(sqlite3.connect("arena.db", isolation_level=None)) as database:
        database.execute("UPDATE competitions SET cancelled = 1")
        arena("prune", "--yes")
        arena("verify")
        assert GONE in arena("sources", "entries", "--tournament", 1, status=1).stderr
        assert os.listdir("entries") == ["bo"]
        database.execute("UPDATE competitions SET cancelled = 0")
    assert "ada version 1 are not those submitted" in arena("verify", status=1).stdout


def test_a_ladder_plays_on_if_a_version_is_pruned_as_it_is_seated(arena, enter, monkeypatch):
    enter("bo", "play = sound")
    enter("ada", noisy(1))
    check = Lineup.check

    def overtaken(lineup, workers):
        check(lineup, workers)
        with Database("arena.db") as database:
            uploads.enter_for(database, read_submission(write_bot(noisy(2), "bot.py"), "ada"))
            storage.prune(database, storage.Pruning())

    monkeypatch.setattr(Lineup, "check", overtaken)
    assert "set aside" not in arena(*LADDER).stderr
    assert {tuple(sorted(game["versions"])) for game in arena.export()} == {(1, 2)}


@pytest.mark.slow
def test_the_quota_counts_a_source_and_its_program_once_each(target, arena, enter):
    need("cc")
    Path("bot").mkdir()
    Path("bot/bot.c").write_text("int main(void) { return 0; }")
    Path("bot/data").write_bytes(os.urandom(200_000))
    for label in ("a", "b"):
        arena("submit", "bot", "--owner", "ada", "--name", label, "--no-check")
    with Database(target) as database, database.read() as tx:
        built = read_submission(Path("bot"), "ada")
        assert storage.used(tx, "ada") == len(built.archive) + len(built.source.archive)


def test_an_upload_is_told_whether_pruning_could_make_room_for_it(arena, enter):
    def objection(owner, size=None):
        if size:
            Path("bot/data").write_bytes(os.urandom(size))
        with Database("arena.db") as database, database.read() as tx:
            return storage.objection(tx, read_submission(Path("bot"), owner), Settings(quota=1))

    write_bot(name="bot/bot.py")
    assert objection("ada", 600_000) is None
    arena("submit", "bot", "--owner", "ada", "--no-check")
    assert objection("ada") is None  # It is stored already.
    assert "prune old versions" in objection("ada", 600_000)[1]
    assert objection("bo") is None
    assert "make it smaller" in objection("bo", 1_100_000)[1]


@pytest.mark.parametrize("size", [10_000, 300_000])
def test_a_file_stops_growing_if_uploads_are_pruned_in_turn(size):
    write_bot(name="bot/bot.py")
    sizes = []
    for _ in range(2):
        with Database("arena.db", create=True) as database:
            for _ in range(6):
                for _ in range(4):
                    Path("bot/data").write_bytes(os.urandom(size))
                    entries.store(database, read_submission(Path("bot"), "ada"))
                storage.prune(database, storage.Pruning())
        sizes.append(os.path.getsize("arena.db"))
    assert sizes[1] - sizes[0] < 100_000
