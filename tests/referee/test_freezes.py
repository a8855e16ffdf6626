"""Time that Linux credits to a bot on a frozen machine is not charged, and real work always is."""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from arena.sandbox.linux import cpu_clock
from tests.support import on_turn, play

pytestmark = pytest.mark.usefixtures("sandbox")

WORK = """
import threading, time
def work():
    while time.thread_time() < 0.8: pass
def work_in_a_thread():
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
"""
# Ticks fall on whole multiples of their length, so this sleeps through nearly all of them.
DODGER = """
import time
tick = float(input())
while time.process_time() < 0.3:
    while time.monotonic() % tick < 0.7 * tick: pass
    time.sleep(0.4 * tick)
print(flush=True)
input()
"""


def jump_clocks(monkeypatch, ticks_too):
    """No test can freeze its machine, so add a minute to the first thread that has run 0.4 s."""
    parse, jumped = cpu_clock._parse, []

    def parse_with_jump(schedstat):
        seconds, slices = parse(schedstat)
        if seconds > 0.4:
            jumped.append(True)
            seconds += 60
        return seconds, slices

    def clock_with_jump(clock):
        seconds, is_ticked = time.clock_gettime(clock), clock & 3 == 0
        its_own = jumped and time.clock_gettime(clock | 2) > 0.4
        return seconds + 60 * bool(its_own and (ticks_too or not is_ticked))

    monkeypatch.setattr(cpu_clock, "_parse", parse_with_jump)
    clocks = SimpleNamespace(clock_gettime=clock_with_jump, clock_getres=time.clock_getres)
    monkeypatch.setattr(cpu_clock, "time", clocks)
    return jumped


@pytest.mark.parametrize(
    ("call", "sandboxed"), [("work()", True), ("work()", False), ("work_in_a_thread()", False)]
)
def test_a_jump_that_no_tick_saw_is_not_charged(monkeypatch, call, sandboxed):
    jumped = jump_clocks(monkeypatch, ticks_too=False)
    bot = WORK + on_turn(f"view.id == 1 and {call}")
    played = play(bot, games=1, sandboxed=sandboxed, move_seconds=20)
    assert jumped
    assert played.faults == []
    assert played.result.seats[0].seconds > 0.1  # Its real work still counts.


def test_a_jump_that_ticks_saw_is_charged(monkeypatch):
    jump_clocks(monkeypatch, ticks_too=True)
    assert play(WORK + on_turn("work()"), games=1, move_seconds=20).kinds == ["timeout"]


def test_sleeping_through_the_ticks_saves_nothing_even_while_the_arena_is_not_looking():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-Sc", DODGER], **pipes) as dodger,
        contextlib.closing(cpu_clock.CpuClock(dodger.pid, threaded=False)) as clock,
    ):
        clock.seconds()
        print(time.clock_getres(cpu_clock.clock_id(dodger.pid, 0)), file=dodger.stdin, flush=True)
        dodger.stdout.readline()
        charged = clock.seconds()
        dodger.kill()
    assert charged > 0.28  # The count of another process may lag by a tick.


@pytest.mark.parametrize("sandboxed", [True, False])
def test_a_bots_clock_leaves_no_file_open(sandboxed):
    play(on_turn(), games=1, sandboxed=sandboxed)
    targets = [os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()]
    assert not [target for target in targets if "schedstat" in target]
