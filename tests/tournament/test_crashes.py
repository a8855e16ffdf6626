import contextlib
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from sqlalchemy import Engine, event

from arena.execution import watchdog
from arena.execution.local import LocalWorkers, usable_cores
from tests.soak import BLOWS, soak, strike
from tests.support import (
    PLAIN,
    descendants,
    is_gone,
    large_descendants,
    on_turn,
    spawn,
    wait_until,
    write_bot,
)
from tests.tournament.runs import RUN, finish, results, unbroken

pytestmark = pytest.mark.slow


def workers_of(run):
    """Those that have begun to play."""
    return [child for child in psutil.Process(run.pid).children() if len(descendants(child)) > 1]


@pytest.mark.usefixtures("sandbox")
def test_each_kind_of_kill_loses_nothing():
    soak(kills=len(BLOWS), flags="--games 600 --bots odds,reader", seed=1, longest_wait=0.7)


@pytest.mark.parametrize("blow", list(BLOWS)[:3])
@pytest.mark.parametrize("flags", [(), ("--no-sandbox",)])
def test_no_looping_bot_and_no_file_outlives_the_run(arena, blow, flags):
    looper = on_turn("held = b'x' * 100_000_000", "while True: pass")
    arena("submit", "--no-check", write_bot(looper), write_bot(looper))
    os.mkdir("scratch")
    run = spawn(*RUN, "--move-time", 600, *flags, env={**os.environ, "TMPDIR": "scratch"})
    wait_until(lambda: len(large_descendants(run)) == 2)
    assert strike(run, blow)
    assert os.listdir("scratch") == []
    assert "partial" in arena("ratings").stdout


@pytest.mark.parametrize("start_method", [{}, {"_ARENA_SPAWN": "1"}], ids=["fork", "spawn"])
def test_a_killed_worker_costs_nothing_and_the_log_goes_on(samples, start_method):
    flags = ("--games", 120, "--bots", "odds,random,reader,bluffer")
    expected = unbroken(samples, *flags)
    run = spawn(*RUN, *flags, "--log", "run.log", env={**os.environ, **start_method, "TMPDIR": "."})
    for _ in range(2):
        worker = wait_until(lambda: workers_of(run))[0]
        family = descendants(worker)
        worker.kill()
        wait_until(lambda: all(map(is_gone, family)))  # noqa: B023
    assert "was lost" in finish(run)
    assert results(samples) == expected
    log = Path("run.log").read_text()
    assert "MainProcess INFO tournament 1" in log
    assert "worker-3 INFO match" in log
    assert "match 12 ends" in log


def test_a_run_that_is_interrupted_in_mid_write_does_not_wait_for_its_own_lock(samples):
    flags = ("--games", 40, "--bots", "odds,random")
    expected = unbroken(samples, *flags)
    since = []

    def interrupt_the_first_save(_connection, _cursor, statement, *_):
        if since or statement.startswith("INSERT INTO games"):
            since.append(statement)
            raise KeyboardInterrupt

    event.listen(Engine, "before_cursor_execute", interrupt_the_first_save)
    try:
        samples(*RUN, *flags, status=130)
    finally:
        event.remove(Engine, "before_cursor_execute", interrupt_the_first_save)
    assert since[1:] == []
    samples("tournament", "--resume")
    assert results(samples) == expected


def test_a_temp_cleaner_costs_nothing(samples):
    write_bot(PLAIN, "helped/helper.py")
    samples("submit", write_bot("from helper import play", "helped/bot.py").parent)
    flags = ("--games", 400, "--bots", "odds,helped", "--rule", "dice=2")
    expected = unbroken(samples, *flags)
    os.mkdir("scratch")
    run = spawn(*RUN, *flags, "--log", "run.log", env={**os.environ, "TMPDIR": "scratch"})
    wait_until(lambda: workers_of(run))
    for helper in Path("scratch").rglob("helper.py"):
        helper.unlink()
    wait_until(lambda: "starts over" in Path("run.log").read_text())
    for folder in Path("scratch").iterdir():
        shutil.rmtree(folder, ignore_errors=True)
    finish(run)
    assert results(samples) == expected
    assert os.listdir("scratch") == []


@pytest.mark.parametrize("size", [0, 2_000_000], ids=["its reply", "its taking a large bot"])
def test_a_stalled_worker_is_not_waited_for_without_end(arena, monkeypatch, size):
    write_bot(PLAIN, "large/bot.py").with_name("data").write_bytes(os.urandom(size))
    arena("submit", "--no-check", "large", write_bot())
    flags = ("--games", 2, "--workers", 1)
    expected = unbroken(arena, *flags)
    hire, hired = LocalWorkers._hire, []

    def hire_one_that_stalls(workers):
        hired.append(hire(workers))
        if len(hired) == 1:
            os.kill(hired[0].process.pid, signal.SIGSTOP)
        return hired[-1]

    monkeypatch.setattr(LocalWorkers, "_hire", hire_one_that_stalls)
    monkeypatch.setattr(watchdog, "STALL_SECONDS", 2)
    assert "Its worker did nothing for 2 s" in arena(*RUN, *flags).stderr
    assert results(arena) == expected


def test_a_worker_that_watches_a_slow_bot_has_not_stalled(arena, monkeypatch):
    sleeper = on_turn("time.sleep(4 * (view.id == 1 and view.seat == 0))")
    arena("submit", "--no-check", write_bot(sleeper), write_bot())
    monkeypatch.setattr(watchdog, "STALL_SECONDS", 3)
    assert "was lost" not in arena(*RUN, "--games", 2, "--move-time", 9).stderr


def test_a_worker_killed_in_mid_record_jams_nothing():
    # The first worker does what the queue does to send a record, and dies halfway.
    script = """if True:
        import logging, multiprocessing, os, signal, struct
        from arena.execution.worker_log import log_to, open_worker_log
        def work(log, words):
            log.attach()
            if words:
                logging.getLogger("arena").info(words)
                return
            queue = log._handler.queue
            queue._sem.acquire()
            queue._wlock.acquire()
            os.write(queue._writer.fileno(), struct.pack("!i", 1000) + b"half")
            os.kill(os.getpid(), signal.SIGKILL)
        log_to("run.log")
        for words in ("", "still here"):
            log = open_worker_log(forks=True)
            worker = multiprocessing.get_context("fork").Process(target=work, args=(log, words))
            worker.start()
            log.started()
            worker.join()
            log.close()
            assert not log._handler._receive_thread.is_alive()
    """
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)
    assert "still here" in Path("run.log").read_text()


def test_a_full_disk_stops_the_run_and_resuming_finishes_it(samples):
    flags = ("--games", 600, "--bots", "odds,reader")
    expected = unbroken(samples, *flags)
    run = spawn(*RUN, *flags)
    wait_until(lambda: workers_of(run) and samples.json("ratings")["played_games"])
    family = descendants(run)
    resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (1, 1))
    said = run.communicate()[1].splitlines()[-1]
    assert run.returncode == 1
    assert "disk" in said
    assert "--resume" in said
    wait_until(lambda: all(map(is_gone, family)))
    assert 0 < samples.json("ratings")["played_games"] < 600
    samples("tournament", "--resume")
    assert results(samples) == expected


def test_submitting_and_reading_work_during_a_run_that_keeps_its_versions(target, samples):
    run = spawn(*RUN, "--games", 600, "--bots", "odds,reader")
    wait_until(run.stderr.readline)
    samples("submit", write_bot("1 / 0"), "--name", "odds", "--no-check")
    assert not samples.json("ratings")["complete"]
    finish(run)
    assert {(bot["version"], bot["faults"]) for bot in samples.json("ratings")["bots"]} == {(1, 0)}


def test_matches_that_share_deals_never_run_at_once(samples):
    samples(*RUN[:3], "--workers", 4, "--games", 60, "--bots", "odds,reader", "--log", "run.log")
    deals = {game["match"]: game["deal"].split("-")[0] for game in samples.export()}
    lines = [line.split() for line in Path("run.log").read_text().splitlines() if " match " in line]
    playing, most = set(), 0
    for _, starts, match in sorted((w[:2], w[6] != "ends", int(w[5])) for w in lines):
        if starts:
            assert deals[match] not in playing
        playing ^= {deals[match]}
        most = max(most, len(playing))
    assert most > 1


HALF = {
    "thinker.py": on_turn(
        "until = time.process_time() + 0.025", "while time.process_time() < until: pass"
    ),
    "sleeper.py": on_turn("time.sleep(0.025)"),
}
TIGHT = ("--move-time", 0.05, "--games", 4, "--rule", "dice=3")


def test_a_busy_machine_is_no_bots_fault(arena):
    arena("submit", "--no-check", *(write_bot(source, name) for name, source in HALF.items()))
    expected = unbroken(arena, *TIGHT)
    loops = [
        subprocess.Popen([sys.executable, "-Sc", "while True: pass"])
        for _ in range(4 * usable_cores())
    ]
    try:
        arena(*RUN, *TIGHT)
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()
    assert results(arena) == expected
    assert [bot["faults"] for bot in expected[1]["bots"]] == [0, 0]


@pytest.mark.parametrize("bots_too", [False, True], ids=["Ctrl-Z", "a sleeping laptop"])
def test_a_pause_is_no_bots_fault(arena, bots_too):
    arena("submit", "--no-check", *(write_bot(source, name) for name, source in HALF.items()))
    run = spawn(*RUN, *TIGHT)
    wait_until(lambda: workers_of(run))
    pauses = 0
    while run.poll() is None and pauses < 6:
        os.killpg(run.pid, signal.SIGSTOP)
        time.sleep(0.05)
        paused = []
        for process in descendants(run) if bots_too else ():
            with contextlib.suppress(psutil.NoSuchProcess):
                if process.status() != psutil.STATUS_STOPPED:
                    process.suspend()
                    paused.append(process)
        time.sleep(0.2)
        for process in paused:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.resume()
        os.killpg(run.pid, signal.SIGCONT)
        pauses += 1
        time.sleep(0.15)
    finish(run)
    faults = {bot["name"]: bot["faults"] for bot in arena.json("ratings")["bots"]}
    assert faults == {"thinker": 0, "sleeper": 0}


def test_a_result_that_arrives_twice_counts_once(samples, monkeypatch):
    flags = ("--games", 40, "--bots", "odds,random")
    expected = unbroken(samples, *flags)
    wait, seen = LocalWorkers.wait, []

    def echoing(workers, seconds):
        seen.extend(wait(workers, seconds))
        return seen

    monkeypatch.setattr(LocalWorkers, "wait", echoing)
    samples(*RUN, *flags)
    assert results(samples) == expected
