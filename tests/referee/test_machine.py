"""What the machine does to a bot is not the bot's fault."""

import contextlib
import os
import shutil
import signal
import socket
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from arena.errors import MachineError
from arena.referee.faults import Limits
from arena.referee.player import BotPlayer
from arena.referee.runner import BotRunner, FilesLostError
from arena.sandbox import python
from arena.sandbox.linux import launcher
from tests.support import PLAIN, build_c, is_gone, on_turn, play, spawn, wait_until, write_bot
from tests.tournament.runs import finish

pytestmark = pytest.mark.usefixtures("sandbox")

NEEDS_ITS_DATA = on_turn("assert open('data/table').read() == 'dice\\n'")
MAKES_DO_WITHOUT = """
    import os
    def play(view):
        if os.path.exists("data/table") and os.path.getsize("data/table"):
            return sound(view)
        return "dudo" if view.bid else view.legal_bids[-1]
"""
LOSSES = {
    "a helper": lambda: [path.unlink() for path in Path("scratch").rglob("table")],
    "its content": lambda: [path.write_text("") for path in Path("scratch").rglob("table")],
    "everything": lambda: [shutil.rmtree(path) for path in Path("scratch").iterdir()],
}


@pytest.fixture(autouse=True)
def _scratch(monkeypatch):
    os.mkdir("scratch")
    monkeypatch.setattr(tempfile, "tempdir", os.path.abspath("scratch"))


def folder_bot(source):
    write_bot("dice", "entry/data/table")
    return write_bot(source, "entry/bot.py").parent


def before_moves(monkeypatch, deed, when):
    """Do the deed before each move of any bot whose number, from 1, `when` picks."""
    move, moves = BotPlayer.move, []

    def interrupted(player, game):
        moves.append(game)
        if when(len(moves)):
            deed()
        return move(player, game)

    monkeypatch.setattr(BotPlayer, "move", interrupted)


@pytest.mark.parametrize("source", [NEEDS_ITS_DATA, MAKES_DO_WITHOUT], ids=["crash", "quiet"])
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("at", [1, 5], ids=["before it starts", "in mid-game"])
def test_a_match_that_lost_files_is_played_again(monkeypatch, source, loss, at):
    bot = folder_bot(source)
    expected = play(bot).result.games
    before_moves(monkeypatch, LOSSES[loss], lambda move: move == at)
    played = play(bot)
    assert (played.faults, played.result.games) == ([], expected)
    assert os.listdir("scratch") == []


def test_a_trial_that_lost_files_is_played_again(arena, monkeypatch):
    before_moves(monkeypatch, LOSSES["everything"], lambda move: move == 3)
    result = arena("submit", folder_bot(NEEDS_ITS_DATA), write_bot(name="later.py"))
    assert result.stdout.count("Submitted") == 2
    assert "Something deleted or changed a bot's files" in result.stderr


def test_files_that_keep_vanishing_are_the_machines_failure(monkeypatch):
    before_moves(monkeypatch, LOSSES["a helper"], lambda move: True)
    with pytest.raises(FilesLostError, match="scratch"):
        play(folder_bot(NEEDS_ITS_DATA))


@pytest.mark.parametrize("deed", ["open('data/table', 'a').write('x')", "os.remove('data/table')"])
def test_a_trusted_bot_may_still_change_its_own_files(deed):
    assert play(folder_bot(f"import os; {deed}\n{PLAIN}"), sandboxed=False).faults == []


def test_a_runtime_that_is_upgraded_in_mid_run_is_no_bots_fault(monkeypatch):
    os.mkdir("bin")
    monkeypatch.setenv("PATH", f"{os.path.abspath('bin')}{os.pathsep}{os.environ['PATH']}")
    bot = write_bot("", "bot.js")
    with BotRunner(Limits(), sandboxed=True) as runner:
        build_c("int main(void) {}").rename("bin/node")
        assert play(bot, games=1, runner=runner).kinds == ["startup"]
        build_c("int main(void) {}").rename("bin/node")
        with pytest.raises(MachineError, match=r"Node\.js was upgraded or removed"):
            play(bot, games=1, runner=runner)


def test_a_stalled_helper_process_is_not_waited_for_without_end(monkeypatch):
    monkeypatch.setattr(launcher, "PATIENCE_SECONDS", 3)
    others = psutil.Process().children()
    with BotRunner(Limits(), sandboxed=True) as runner:
        play(PLAIN, games=1, runner=runner)
        (helper,) = set(psutil.Process().children()) - set(others)
        helper.send_signal(signal.SIGSTOP)
        with pytest.raises(MachineError, match="helper process gave no answer in 3 s"):
            play(PLAIN, games=1, runner=runner)
        assert not helper.is_running()


def test_a_stop_in_mid_start_waits_for_nothing_and_leaves_nothing(monkeypatch):
    monkeypatch.setattr(launcher, "PATIENCE_SECONDS", 3600)  # A wait would be a hang.
    others, send_fds, family = psutil.Process().children(), socket.send_fds, []

    def stopped_once_it_has_forked(*request):
        send_fds(*request)
        (helper,) = set(psutil.Process().children()) - set(others)
        family.extend([helper, *wait_until(helper.children)])
        raise SystemExit

    monkeypatch.setattr(socket, "send_fds", stopped_once_it_has_forked)
    with pytest.raises(SystemExit):
        play(PLAIN)
    wait_until(lambda: all(map(is_gone, family)))


def test_a_helper_process_that_fails_is_quoted(monkeypatch):
    monkeypatch.setitem(python.PYTHON_ENV, "PYTHONPATH", os.path.abspath("broken"))
    write_bot("raise ImportError('no sockets here')", "broken/socket.py")
    with pytest.raises(MachineError, match="helper process ended: ImportError: no sockets here"):
        play(PLAIN)


@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]])
def test_a_python_without_ctypes_says_so_or_does_without(samples, flags):
    write_bot("raise ImportError(name='_ctypes')", "lacking/_ctypes.py")
    run = spawn(
        *("tournament", "--bots", "odds,random", "--games", 2, *flags),
        env={**os.environ, "PYTHONPATH": os.path.abspath("lacking")},
    )
    said = finish(run, status=0 if flags else 1)
    assert ("built without _ctypes" in said) == (not flags)


class TestOffLinux:
    """Without the sandbox, and with the meter that other systems get."""

    @pytest.fixture(autouse=True)
    def _elsewhere(self, monkeypatch):
        monkeypatch.setattr(psutil, "LINUX", False)

    def test_quick_moves_are_timed(self):
        played = play(PLAIN, sandboxed=False)
        assert all(0 < seat.slowest_seconds < seat.seconds for seat in played.result.seats)

    def test_quick_moves_are_weighed(self):
        grower = "held = []\n" + on_turn("held.append(b'x' * 100_000)")
        played = play(grower, games=120, sandboxed=False, memory_mb=64)
        assert set(played.kinds) == {"memory"}

    def test_sleeping_is_charged_but_waiting_for_a_turn_is_not(self):
        assert play(on_turn("time.sleep(9)"), games=1, sandboxed=False).kinds == ["timeout"]
        slow = on_turn("time.sleep(0.3 * (view.id == 1))")
        quick, waited_for = play(PLAIN, slow, games=1, sandboxed=False).result.seats
        assert quick.slowest_seconds < waited_for.slowest_seconds >= 0.25

    def test_the_program_behind_a_launcher_stub_is_measured_and_ended(self, monkeypatch):
        stub = write_bot(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?', "stub")
        stub.chmod(0o700)
        monkeypatch.setattr(sys, "executable", os.path.abspath(stub))
        hog = on_turn("print(os.getpid()); held = b'x' * 100_000_000; time.sleep(99)")
        played = play(hog, games=1, sandboxed=False, memory_mb=64, move_seconds=20)
        assert played.kinds == ["memory"]
        with contextlib.suppress(psutil.NoSuchProcess):
            bot = psutil.Process(int(played.log))
            wait_until(lambda: is_gone(bot), seconds=10)
