"""Tries the sandbox's promises for builds. Python poses as the compiler, so none is needed."""

import json
import sys
import tempfile
from pathlib import Path

from arena.doctor.canaries import (
    ATTEMPTS,
    Finding,
    canaries,
    ends_with_the_arena,
    own_failure,
    probe_source,
)
from arena.sandbox.choose import open_workspace
from arena.sandbox.python import python_as_executable
from arena.sandbox.tree import BuildLimits, Step

_FORBIDDEN = ("read", "list", "create", "tcp", "udp", "signal", "inspect", "environment")
_START = """
import os, sys, time
def start():
    sleeper = [sys.executable, "-ISc", "__import__('time').sleep(9)"]
    os.spawnv(os.P_NOWAIT, sys.executable, sleeper)
"""
# Each of these ends by itself unless its limit stops it.
_OVERSTEPS = {
    "use more than its time": ("while time.process_time() < 2: pass", BuildLimits(seconds=0.1)),
    "hold more than its memory": (
        "held = b'x' * 80_000_000; time.sleep(9)",
        BuildLimits(memory_mb=50),
    ),
    "start processes without end": (
        "for _ in range(3): start()\ntime.sleep(9)",
        BuildLimits(processes=2),
    ),
    "fill the disk": ("open('file', 'wb').write(bytes(2_000_000))", BuildLimits(written_mb=1)),
    "print without end": ("print('x' * 2_000_000)", BuildLimits()),
}
# It is not the first process that has to be seen to end, but one that it started.
_LINGERER = """
import os, time
if not hasattr(os, "fork") or not os.fork():
    with open("new", "w") as file: file.write(str(os.getpid()))
    os.rename("new", "pid")
    time.sleep(60)
else:
    os.wait()
"""


def python_as_step(source: str, folder: Path) -> Step:
    command = python_as_executable(source, folder)
    return Step(argv=command.argv, cwd=folder, env=dict(command.env), toolchain=command.readable)


def try_promises(sandboxed: bool) -> list[Finding]:
    """Try each promise with a real build. Raises `ArenaError` where the sandbox can't run."""
    with canaries() as targets, open_workspace(sandboxed, BuildLimits()) as workspace:
        canary = Path(str(targets["folder"]), "canary")
        canary.chmod(0o700)
        before = canary.stat().st_ctime_ns
        workspace.write(workspace.folder / "targets.json", json.dumps(targets).encode())
        outcome = workspace.run(python_as_step(probe_source(), workspace.folder))
        # A build is told that it has changed the permissions, so only the file itself can tell.
        unaltered = canary.stat().st_ctime_ns == before
    printed = outcome.output.splitlines()
    if outcome.status or "write_own open" not in printed:
        raise own_failure("build", outcome.status, outcome.output)
    words = {**ATTEMPTS, "create": "write outside its folder"}
    return [
        *(Finding(words[name], f"{name} blocked" in printed) for name in _FORBIDDEN),
        Finding(words["alter"], unaltered),
        *(Finding(what, _is_stopped(sandboxed, *how)) for what, how in _OVERSTEPS.items()),
        Finding("outlive the arena", ends_with_the_arena(__name__, sandboxed)),
    ]


def _is_stopped(sandboxed: bool, source: str, limits: BuildLimits) -> bool:
    with open_workspace(sandboxed, limits) as workspace:
        return bool(workspace.run(python_as_step(_START + source, workspace.folder)).overstep)


def _keep_a_build(sandboxed: bool, folder: str) -> None:
    """Run a build that waits, as the process that `ends_with_the_arena` kills."""
    tempfile.tempdir = folder
    with open_workspace(sandboxed, BuildLimits()) as workspace:
        workspace.run(python_as_step(_LINGERER, workspace.folder))


if __name__ == "__main__":
    _keep_a_build(sys.argv[1] == "True", sys.argv[2])
