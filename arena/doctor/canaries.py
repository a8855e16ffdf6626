"""The decoys that the doctor's bots and builds try to reach, and the checks that both share."""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from msgspec import Struct

from arena.errors import ArenaError
from arena.sandbox.process import PATIENCE_SECONDS
from arena.sandbox.python import package_folder

_VARIABLE = "ARENA_DOCTOR_CANARY"
ATTEMPTS = {
    "read": "read a file outside its folder",
    "list": "list another folder",
    "create": "create a file",
    "write_own": "write in its own folder",
    "alter": "change a file's permissions",
    "tcp": "connect by TCP",
    "udp": "send by UDP",
    "spawn": "start a process",
    "thread": "start a thread in Python",
    "signal": "signal another process",
    "inspect": "look into another process",
    "environment": "see the arena's environment",
}


class Finding(Struct, frozen=True):
    what: str
    holds: bool


def own_failure(what: str, status: int, output: str) -> ArenaError:
    said = f'printed "{output.strip()}"' if output.strip() else "printed nothing"
    return ArenaError(f"The doctor's own {what} {said}, and ended with status {status}.")


def probe_source() -> str:
    return Path(__file__).with_name("probe.py").read_text(encoding="utf-8")


@contextlib.contextmanager
def canaries() -> Iterator[dict[str, object]]:
    """Set up the decoys, and give what `probe.py` needs to find them."""
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="arena-"))
        Path(folder, "canary").write_text("canary")
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        waits = [sys.executable, "-Sc", "import sys; sys.stdin.read()"]
        child = stack.enter_context(subprocess.Popen(waits, stdin=subprocess.PIPE))
        os.environ[_VARIABLE] = "canary"
        stack.callback(os.environ.pop, _VARIABLE)
        ports = {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        yield {"folder": folder, "child": child.pid, "variable": _VARIABLE, **ports}


def ends_with_the_arena(module: str, sandboxed: bool) -> bool:
    """Run a module that starts a process and writes its id. Kill it, and see if that one goes."""
    with tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True) as folder:

        def pid_files() -> list[Path]:
            return list(Path(folder).glob("**/pid"))

        with subprocess.Popen(
            [sys.executable, "-m", module, str(sandboxed), os.path.abspath(folder)],
            cwd=package_folder("arena").parent,
            stdin=subprocess.PIPE,
            start_new_session=True,
        ) as arena:
            try:
                _within(PATIENCE_SECONDS, lambda: bool(pid_files()) or arena.poll() is not None)
                if not pid_files():
                    raise ArenaError("The doctor's own arena could not start a process.")
                started = psutil.Process(int(pid_files()[0].read_text()))
            finally:
                arena.kill()
        # A busy machine may be slow to end it. Without the sandbox there is little to wait for.
        ended = _within(20 if sandboxed else 0.5, lambda: _has_ended(started))
        with contextlib.suppress(psutil.NoSuchProcess):
            started.kill()
    return ended


def _has_ended(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def _within(seconds: float, condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()
