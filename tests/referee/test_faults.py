"""Each misbehaving bot gets the right fault, and its opponent gets none."""

import pytest

from arena.referee.player import STRIKES
from tests.support import PLAIN, on_turn, play

pytestmark = pytest.mark.usefixtures("sandbox")


def returning(value):
    return f"from fractions import Fraction\ndef play(view): return {value}"


FAULTS = {
    "a syntax error": ("def play(view)\n    pass", "startup", "at line 1 of"),
    "no play": ("def move(view): pass", "startup", "has no play function"),
    "a missing package": ("import pandas", "startup", "it imports pandas, which is not available"),
    "exit at import": ("import os; os._exit(0)", "startup", "exited with status 0"),
    "an exception": (on_turn("{}[7]"), "crash", "KeyError: 7"),
    "exit": (on_turn("sys.exit(3)"), "crash", "called exit(3)"),
    "a hard exit": (on_turn("os._exit(3)"), "crash", "exited with status 3"),
    "a segfault": (on_turn("import ctypes; ctypes.string_at(0)"), "crash", "SIGSEGV"),
    "endless recursion": ("def play(view): return play(view)", "crash", "RecursionError"),
    "a loop": (on_turn("while True: pass"), "timeout", "more than its 0.3 s"),
    "a loop in C": (on_turn("sum(range(10**12))"), "timeout", "more than its 0.3 s"),
    "a sleep": (on_turn("time.sleep(999)"), "timeout", "more than its 0.3 s"),
    "a loop that prints": (on_turn("while True: print('x' * 999)"), "timeout", "0.3 s"),
    "nothing": (returning("None"), "protocol", "returned None"),
    "booleans": (returning("(True, True)"), "protocol", "returned (True, True)"),
    "fractions": (returning("(2.5, Fraction(7, 2))"), "protocol", "whole numbers"),
    "not a number": (returning("(float('nan'), float('inf'))"), "protocol", "whole numbers"),
    "a wrong word": (returning("'liar'"), "protocol", "returned 'liar'"),
    "a vast number": (returning("(10**5000, 2)"), "illegal", "(a vast number)"),
    "quantity 0": (returning("(0, 3)"), "illegal", "bid zero 3s"),
    "face 7": (returning("(2, 7)"), "illegal", "Faces run from 1 to 6"),
    "dudo to open": (returning("'dudo'"), "illegal", "The opener must bid"),
    "calza": (returning("'calza'"), "illegal", "calza"),
}
PORTABLE = ("a syntax error", "an exception", "a hard exit", "a loop", "a sleep", "face 7")


@pytest.mark.parametrize(
    ("case", "sandboxed"), [(case, True) for case in FAULTS] + [(case, False) for case in PORTABLE]
)
def test_gets_the_right_fault(case, sandboxed):
    source, kind, words = FAULTS[case]
    played = play(source, games=1, move_seconds=0.3, sandboxed=sandboxed)
    (fault,) = played.faults
    assert (fault.kind, fault.message.split()[0]) == (kind, "seat0")
    assert words in fault.message
    assert played.result.games[0].places == (2, 1)
    assert played.rounds[0][-1].end.message == fault.message


@pytest.mark.parametrize(
    "hog",
    [
        "held = [b'x' * 1_000_000 for _ in iter(int, 1)]",
        "held = b'x' * 100_000_000",
        "held = bytearray(10**12)",
        "import mmap; held = mmap.mmap(-1, 10**8); held[::4000] = b'x' * 25_000",
        "import numpy; held = numpy.ones(10**11)",
    ],
)
def test_running_out_of_memory_is_neither_a_timeout_nor_a_crash(hog):
    assert play(on_turn(hog), games=1, memory_mb=64, move_seconds=20).kinds == ["memory"]
    assert play(f"{hog}\n{PLAIN}", games=1, memory_mb=64).kinds == ["memory"]


def test_a_bot_may_hold_most_of_its_memory():
    assert play(f"import numpy; held = numpy.ones(50_000_000)\n{PLAIN}", games=1).faults == []


@pytest.mark.parametrize("sandboxed", [True, False])
@pytest.mark.parametrize("call", ["helper()", "play = lambda view: helper()"])
def test_a_traceback_holds_the_authors_frames_and_no_others(call, sandboxed):
    (fault,) = play(f"def helper():\n    1 / 0\n{call}", games=1, sandboxed=sandboxed).faults
    assert "at line 2 of bot" in fault.message
    assert fault.detail.count('File "') == fault.detail.count('File "bot') == 2
    assert "1 / 0" in fault.detail


def test_a_timeout_shows_where_the_bot_was():
    (fault,) = play(on_turn("time.sleep(999)"), games=1, move_seconds=0.1).faults
    assert "time.sleep(999)" in fault.detail
    assert fault.detail.count('File "') == 1


def test_a_crash_keeps_the_last_output():
    (fault,) = play(on_turn("print('so far so good'); os._exit(1)"), games=1).faults
    assert "so far so good" in fault.detail


def test_after_a_fault_the_next_game_has_a_new_process_and_no_history():
    source = "print('start')\n" + on_turn(
        "if view.id == 1: print(view.game, sum(r.game < view.game for r in view.history))",
        "assert view.game != 1",
    )
    played = play(source, games=4)
    assert [fault.game for fault in played.faults] == [1]
    assert played.log.split("\n") == ["start", "0 0", "start", "2 0", ""]


@pytest.mark.parametrize("failure", [on_turn("time.sleep(999)"), "1 / 0"])
def test_a_bot_that_keeps_hanging_or_failing_to_start_is_not_asked_again(failure):
    played = play(f"print('start')\n{failure}", games=10, move_seconds=0.05)
    assert played.log.count("start") == STRIKES
    assert len(played.faults) == 10
    assert "forfeits the rest of the match" in played.faults[-1].message


def test_a_bot_that_hangs_now_and_then_plays_on():
    played = play(on_turn("if view.game % 2: time.sleep(999)"), games=9, move_seconds=0.05)
    assert [fault.game for fault in played.faults] == [1, 3, 5, 7]


def test_a_late_reply_never_becomes_the_next_move():
    played = play(on_turn("if view.game == 0: time.sleep(0.15)"), games=3, move_seconds=0.1)
    assert [(fault.game, fault.kind) for fault in played.faults] == [(0, "timeout")]
