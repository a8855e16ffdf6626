"""Python stands in for a compiler that an entry has taken over."""

import os
import signal
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import psutil
import pytest

from arena.doctor.builds import python_as_step
from arena.errors import MachineError
from arena.sandbox.choose import open_workspace
from arena.sandbox.tree import BuildLimits
from tests.support import ROOT, descendants, is_gone, wait_until

pytestmark = pytest.mark.usefixtures("sandbox")


@pytest.fixture(params=["99", "1"])
def _abi(request, monkeypatch):
    monkeypatch.setenv("_ARENA_MAX_ABI", request.param)


def run(source, sandboxed=True, **limits):
    with open_workspace(sandboxed, BuildLimits(**limits)) as workspace:
        source = f"import os, time\n{textwrap.dedent(source)}"
        outcome = workspace.run(python_as_step(source, workspace.folder))
    assert not workspace.folder.exists()
    return outcome


def allowed(attempts, before="", **options):
    """Give the statements that a build is able to run."""
    source = f"""{before}
for attempt in {attempts!r}:
    try: exec(attempt)
    except OSError: pass
    else: print(attempt)
"""
    outcome = run(source, **options)
    assert outcome.status == 0, outcome.output
    return outcome.output.splitlines()


@pytest.mark.usefixtures("_abi")
def test_a_build_cannot_touch_a_file_outside_its_folder():
    canary = Path("outside/canary").absolute()
    canary.parent.mkdir()
    canary.write_text("canary")
    before = canary.stat()
    attempts = [
        "open(canary).read()",
        "open(canary, 'a')",
        "open(canary + '.new', 'w')",
        "os.listdir(os.path.dirname(canary))",
        "os.mkdir(canary + '.folder')",
        "os.truncate(canary, 0)",
        "os.open(canary, os.O_RDONLY | os.O_TRUNC)",
        "os.link(canary, 'hard')",
        "os.symlink(canary, 'soft')",
        "os.rename(canary, 'taken')",
        "os.rename(os.path.relpath(canary), 'taken')",
        "os.rename('own', canary)",
        "os.rename('own', os.path.relpath(canary))",
        "os.rename(os.getcwd(), canary + '.folder')",
        "os.unlink(canary)",
        "os.setxattr(canary, 'user.note', b'x')",
    ]
    pretended = ["os.chmod(canary, 0)", "os.utime(canary, (0, 0))"]
    start = f"canary = {str(canary)!r}; open('own', 'w').close()"
    assert allowed(attempts + pretended, start) == pretended
    assert (os.listdir(canary.parent), canary.stat()) == (["canary"], before)
    assert canary.stat().st_ctime_ns == before.st_ctime_ns


@pytest.mark.usefixtures("_abi")
def test_a_build_works_freely_in_its_own_folder():
    attempts = [
        "os.makedirs('a/b')",
        "open('a/b/file', 'w').write('x')",
        "open('a/b/file', 'w').truncate(5)",
        "os.rename('a/b/file', 'a/moved')",
        "os.rename('a/moved', os.path.abspath('top'))",
        "os.unlink('top')",
        "os.rmdir('a/b')",
        "os.waitpid(os.fork() or os._exit(0), 0)",
    ]
    assert allowed(attempts) == attempts


@pytest.mark.usefixtures("_abi")
def test_a_build_cannot_leave_its_group_or_hide_from_the_arena():
    attempts = [
        "os.setsid()",
        "os.setpgid(0, 0)",
        "os.kill(0, 0)",
        "os.mkdir('closed', 0o500)",
        "os.mkfifo('pipe')",
        "os.listdir('/proc')",
        "os.listdir('/usr')",
        "os.listdir('/etc')",
    ]
    in_a_child = "if os.fork(): os._exit(os.wait()[1])"
    assert allowed(attempts, in_a_child) == []
    attempts.remove("os.setpgid(0, 0)")  # No process may, once it has a session of its own.
    assert allowed(attempts, in_a_child, sandboxed=False) == attempts


@pytest.mark.parametrize(
    ("source", "limits", "overstep"),
    [
        ("while True: pass", {"seconds": 0.2}, "took more than 0.2 s"),
        ("time.sleep(600)", {"seconds": 0.2}, "took more than 0.2 s"),
        ("while os.fork(): os.wait()\nsum(range(10**6))", {"seconds": 0.2}, "took more than"),
        (
            "os.fork(); os.fork(); held = b'x' * 30_000_000; time.sleep(600)",
            {"memory_mb": 100},
            "more than 100 MB of memory",
        ),
        ("while True: os.fork() or time.sleep(600)", {"processes": 8}, "more than 8 processes"),
        ("while True: print('x' * 9999)", {}, "print more than 1 MB"),
        ("open('a', 'w').write('x' * 3_000_000)", {"written_mb": 2}, "write more than 2 MB"),
        (
            "for name in 'abc': open(name, 'w').write('x' * 900_000)",
            {"written_mb": 2},
            "write more than 2 MB",
        ),
        (
            """
            kept = [open(name, 'wb', 0) for name in 'abc']
            for file in kept: os.unlink(file.name); file.write(bytes(900_000))
            time.sleep(600)
            """,
            {"written_mb": 2},
            "write more than 2 MB",
        ),
        ("for name in range(30): os.mkdir(str(name))", {"files": 20}, "more than 20 files"),
        ("for _ in range(2100): os.mkdir('a'); os.chdir('a')", {}, "nest folders too deeply"),
    ],
)
def test_a_limit_ends_a_build(source, limits, overstep):
    assert overstep in run(source, **limits).overstep


def test_the_limits_hold_without_the_sandbox():
    assert "took more than" in run("while True: pass", sandboxed=False, seconds=0.2).overstep


def test_steps_share_the_time():
    with open_workspace(True, BuildLimits(seconds=0.5)) as workspace:
        source = "import time\nwhile time.process_time() < 0.3: pass"
        first, second = (workspace.run(python_as_step(source, workspace.folder)) for _ in "12")
    assert (first.overstep, second.overstep) == (None, "took more than 0.5 s to build")


def test_nothing_is_left_running():
    outcome = run("pid = os.fork()\nprint(pid) if pid else time.sleep(600)")
    assert (outcome.status, outcome.overstep) == (0, None)
    pid = int(outcome.output)
    assert not psutil.pid_exists(pid) or is_gone(psutil.Process(pid))


@pytest.mark.usefixtures("_abi")
def test_the_whole_tree_ends_with_the_arena(tmp_path):
    script = f"from {__name__} import run; run('os.fork(); os.fork(); time.sleep(100)')"
    env = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, env=env) as arena:
        try:
            tree = wait_until(lambda: len(found := descendants(arena)) == 4 and found)
        finally:
            arena.kill()
    wait_until(lambda: all(map(is_gone, tree)), 20)


def when_started(workspace, act):
    """Call `act` from a thread with a step's process, once the step has written its id."""

    def wait():
        named = wait_until(lambda: list(workspace.folder.iterdir()))
        act(psutil.Process(int(named[0].name)))

    threading.Thread(target=wait).start()
    source = """import os
open(str(os.getpid()), 'w').close()
while not os.path.exists('go'): pass
"""
    return workspace.run(python_as_step(source, workspace.folder))


def test_a_build_that_is_killed_from_outside_is_the_machines_failure():
    with (
        open_workspace(True, BuildLimits()) as workspace,
        pytest.raises(MachineError, match="Something outside the arena"),
    ):
        when_started(workspace, psutil.Process.kill)


def test_a_build_is_not_charged_while_it_is_kept_from_running():
    def hold_up(process):
        process.send_signal(signal.SIGSTOP)
        threading.Event().wait(0.8)
        (workspace.folder / "go").touch()
        process.send_signal(signal.SIGCONT)

    with open_workspace(True, BuildLimits(seconds=0.5)) as workspace:
        outcome = when_started(workspace, hold_up)
    assert (outcome.status, outcome.overstep) == (0, None)


def test_a_link_that_a_build_leaves_is_not_followed():
    Path("canary").write_text("canary")
    with open_workspace(False, BuildLimits()) as workspace:
        (workspace.folder / "file").symlink_to(Path("canary").absolute())
        (workspace.folder / "folder").symlink_to(Path.cwd())
        workspace.write(workspace.folder / "own", b"own")
        read = [
            workspace.read(workspace.folder / name) for name in ("file", "folder/canary", "own")
        ]
    assert read == [None, None, b"own"]
    assert Path("canary").exists()
