import os
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest

from tests.cluster.processes import Dask, certificates
from tests.docs.pages import blocks
from tests.ladder.slow_bot import slow_bot_holds_up_nobody
from tests.packages.site import Site
from tests.support import (
    PLAIN,
    ROOT,
    descendants,
    is_gone,
    large_descendants,
    need,
    on_turn,
    spawn,
    wait_until,
    write_bot,
)
from tests.tournament.runs import RUN, finish, results, unbroken

pytestmark = pytest.mark.slow

FLAGS = ("--games", 120, "--bots", "odds,random,reader,bluffer")


@pytest.fixture
def dask():
    started = Dask()
    yield started
    started.close()


def playing(worker):
    """Its referee, its template and a bot."""
    return len(descendants(worker)) > 2


def other_package(folder, whole):
    if whole:
        shutil.copytree(ROOT / "arena", f"{folder}/arena")
    write_bot('__version__ = "0.0.1"', f"{folder}/arena/__init__.py")
    return {"PYTHONPATH": os.path.abspath(folder)}


def test_a_killed_worker_and_a_late_joiner_change_nothing(samples, dask):
    expected = unbroken(samples, *FLAGS)
    dask.scheduler(**other_package("bare", whole=False))
    first = dask.worker("first", threads=2)
    run = spawn(*RUN, *FLAGS, "--cluster", dask.address, "--log", "run.log")
    wait_until(lambda: playing(first))
    orphans = descendants(first)
    first.kill()
    wait_until(lambda: all(map(is_gone, orphans)))
    dask.worker("late", threads=2)
    assert "waiting for one to join" in finish(run)
    assert results(samples) == expected
    log = Path("run.log").read_text()
    assert "Worker first left the cluster" in log
    assert "starts on late" in log


def test_stages_and_a_bracket_end_as_they_do_on_one_machine(samples, dask):
    flags = ("--stages", "5,3", "--knockout", "--games", 60, "--rule", "dice=2")
    expected = unbroken(samples, *flags)
    dask.scheduler()
    dask.worker("only", threads=2)
    finish(spawn(*RUN, *flags, "--cluster", dask.address))
    assert results(samples) == expected


def test_no_worker_is_blamed_for_twin_bots_a_temp_cleaner_or_a_damaged_database(samples, dask):
    samples("submit", "--no-check", write_bot(name="twin.py"), write_bot(name="other twin.py"))
    flags = ("--games", 90, "--bots", "odds,twin,other twin,reader", "--table-size", 2)
    expected = unbroken(samples, *flags)
    dask.scheduler()
    dask.worker("only")
    run = spawn(*RUN, *flags, "--cluster", dask.address, "--log", "run.log")
    wait_until(lambda: Path("run.log").exists() and " ends" in Path("run.log").read_text())
    (folder,) = Path("only").glob("*/*/arena-*")
    folder.rename("deleted")
    assert "was lost" not in finish(run)
    assert results(samples) == expected

    with sqlite3.connect("arena.db") as database:
        database.execute("UPDATE contents SET archive = x'00'")
    said = finish(spawn(*RUN, *flags, "--cluster", dask.address), status=1)
    assert "is damaged" in said
    assert "only" not in said


def test_a_run_that_loses_its_scheduler_resumes_locally(samples, dask):
    expected = unbroken(samples, *FLAGS)
    scheduler = dask.scheduler()
    dask.worker("only")
    run = spawn(*RUN, *FLAGS, "--cluster", dask.address, "--log", "run.log")
    wait_until(lambda: Path("run.log").exists() and " ends" in Path("run.log").read_text())
    scheduler.kill()
    said = finish(run, status=1)
    assert "scheduler was lost" in said
    assert "--resume" in said
    assert 0 < samples.json("ratings")["played_games"] < 120
    samples("tournament", "--resume")
    assert results(samples) == expected

    nobody_there = finish(spawn(*RUN, "--cluster", dask.address), status=1)
    assert nobody_there.count("\n") == 1
    assert "check that it is running" in nobody_there
    assert len(samples.json("tournaments")["tournaments"]) == 1


def test_unfit_workers_are_refused_by_name(samples, dask):
    dask.scheduler()
    dask.worker("unconfined", _ARENA_MAX_ABI="0")
    dask.worker("older", **other_package("old", whole=True))
    dask.worker("empty", **other_package("bare", whole=False))
    run = (*RUN, "--games", 8, "--bots", "odds,random", "--cluster", dask.address)
    said = finish(spawn(*run), status=1)
    assert "Worker unconfined is refused. The sandbox can't run here" in said
    assert "Worker older is refused. It has arena 0.0.1+" in said
    assert "Worker empty is refused. It has no working arena" in said
    assert "Every worker of the cluster was refused" in said
    assert samples.json("tournaments") == {"tournaments": []}
    dask.worker("fit")
    finish(spawn(*run))
    assert samples.json("ratings")["complete"]


def test_a_worker_without_a_package_or_at_another_version_is_refused_by_name(arena, dask):
    def with_kit(version):
        site = Site(f"site-{version}")
        site.install("kit", version=version)
        return {"PYTHONPATH": str(site.folder)}

    arena("submit", "--no-check", *(write_bot(f"import kit\n{PLAIN}") for _ in range(2)))
    fit = with_kit("1.0")
    dask.scheduler()
    dask.worker("lacking")
    dask.worker("newer", **with_kit("2.0"))
    run = (*RUN, "--games", 2, "--packages", "kit", "--cluster", dask.address)
    said = finish(spawn(*run, env={**os.environ, **fit}), status=1)
    assert "Worker lacking is refused. The package kit is not installed here" in said
    assert "Worker newer is refused. The package kit is at version 2.0 here" in said
    dask.worker("fit", **fit)
    finish(spawn(*run, env={**os.environ, **fit}))
    assert [bot["faults"] for bot in arena.json("ratings")["bots"]] == [0, 0]


def test_bots_are_confined_and_end_with_a_killed_coordinator(arena, dask):
    Path("canary").write_text("secret")
    looper = on_turn(
        f"try: open({os.path.abspath('canary')!r})",
        "except PermissionError: held = b'x' * 100_000_000",
        "while True: pass",
    )
    arena("submit", "--no-check", write_bot(looper), write_bot(looper))
    dask.scheduler()
    worker = dask.worker("only", threads=3)
    run = spawn(*RUN, "--move-time", 600, "--cluster", dask.address)
    wait_until(lambda: len(large_descendants(worker)) == 2)
    assert len([child for child in descendants(worker) if child.ppid() == worker.pid]) == 2
    run.kill()
    run.communicate()
    wait_until(lambda: not descendants(worker) and not list(Path("only").rglob("arena-*")))
    assert worker.poll() is None


def test_a_ladder_sets_aside_what_no_worker_can_run_and_breaks_off_slow_matches(arena, dask):
    dask.scheduler()
    dask.worker("only", threads=2, PATH="")
    arena("submit", write_bot("", "script.js"), "--no-check")
    slow_bot_holds_up_nobody(arena, "--cluster", dask.address)
    (script,) = arena.json("ratings")["set_aside"]
    assert script == {"name": "script", "reason": "Node.js is not installed here."}


def test_mutual_tls_by_the_manuals_recipe(samples, dask):
    need("openssl")
    (recipe,) = blocks("cluster.md", "sh")
    os.mkdir("stranger")
    for folder in (".", "stranger"):
        subprocess.run(["sh", "-ec", recipe], check=True, capture_output=True, cwd=folder)
    flags = ("--games", 20, "--bots", "odds,random")
    expected = unbroken(samples, *flags)
    dask.scheduler("--protocol", "tls", *certificates("scheduler"))
    dask.worker("only", *certificates("worker"))
    run = (*RUN, *flags, "--cluster", dask.address)
    said = finish(spawn(*run, *certificates("stranger/coordinator")), status=1)
    assert "the certificates" in said
    finish(spawn(*run, *certificates("coordinator")))
    assert results(samples) == expected
