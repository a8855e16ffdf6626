"""Runs real bots against the sandbox's promises."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
import psutil
from msgspec import Struct

from arena.errors import ArenaError
from arena.perudo.rules import Rules
from arena.programs.program import Program, digest_of, pack
from arena.protocol import greeting
from arena.referee.connection import Connection
from arena.referee.faults import Fault, Limits
from arena.referee.runner import BotRunner
from arena.sandbox.log import Log
from arena.sandbox.process import MAX_THREADS, PATIENCE_SECONDS
from arena.sandbox.python import package_folder, python_as_executable

_LIMITS = Limits(memory_mb=128)
_HELLO = msgspec.json.encode(greeting(Rules())) + b"\n"
_VARIABLE = "ARENA_DOCTOR_CANARY"
_PROMISES = {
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
# Each of these starts well enough unless its limit stops it.
_OVERSTEPS = {
    "use more than its CPU time": (
        "import time\nwhile time.process_time() < 2: pass",
        0.1,
        "timeout",
    ),
    "sleep past its time": ("import time\ntime.sleep(5)", 0.1, "timeout"),
    "hold more than its memory": ("held = b'x' * 200_000_000", _LIMITS.start_seconds, "memory"),
}
# A timer wakes this one whenever it is able to run. Where there are no timers, a thread does.
_RESTLESS = """
import _thread, signal, time
def work(*_):
    until = time.process_time() + 0.005
    while time.process_time() < until: pass
if hasattr(signal, "setitimer"):
    signal.signal(signal.SIGALRM, work)
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
else:
    _thread.start_new_thread(lambda: any(map(work, iter(int, 1))), ())
"""
_WATCH_SECONDS = 0.5
_ROUNDING_SECONDS = 0.025  # The two parts of CPU time each come in hundredths.
# An ordinary bot ends with its input. This one sleeps on, though not for ever.
_LINGERER = """
import os, time
leave = os._exit
os._exit = lambda status: (time.sleep(60), leave(status))
"""
_THREADS = f"""
import _thread, time
_thread.stack_size(256 * 1024)
started = 1
try:
    while started <= {MAX_THREADS}:
        _thread.start_new_thread(time.sleep, (60,))
        started += 1
except RuntimeError:
    pass
print(started, flush=True)
"""


class Finding(Struct, frozen=True):
    what: str
    holds: bool


def try_promises(sandboxed: bool) -> list[Finding]:
    """Try each promise with a real bot. Raises `ArenaError` where the sandbox can't run at all."""
    with _canaries() as targets, BotRunner(_LIMITS, sandboxed) as runner:
        probe, log = Path(__file__).with_name("probe.py").read_text(encoding="utf-8"), Log()
        with _started(runner, probe, log, {"targets.json": json.dumps(targets).encode()}):
            pass
        printed = log.text().splitlines()
        return [
            *(Finding(what, f"{name} blocked" in printed) for name, what in _PROMISES.items()),
            *(Finding(what, _is_faulted(runner, *how)) for what, how in _OVERSTEPS.items()),
            Finding(f"run more than {MAX_THREADS} threads", _threads_are_counted(runner)),
            Finding("compute between its turns", _is_paused(runner)),
            Finding("outlive the arena", _ends_with_the_arena(sandboxed)),
        ]


def _is_faulted(runner: BotRunner, source: str, seconds: float, kind: str) -> bool:
    with contextlib.closing(_connect(runner, source, Log(), {})) as connection:
        try:
            connection.ask(_HELLO, seconds)
        except Fault as fault:
            return fault.kind == kind
    return False


def _threads_are_counted(runner: BotRunner) -> bool:
    """Try the limit on an executable's threads. Python poses as one, so no compiler is needed."""
    status, said = runner.run(lambda home: python_as_executable(_THREADS, home))
    if status or not said.strip().isdecimal():
        raise ArenaError(f"The doctor's own executable failed: {said.strip() or status}.")
    return int(said) <= MAX_THREADS


def _is_paused(runner: BotRunner) -> bool:
    with _started(runner, _RESTLESS, Log(), {}) as connection:
        bot = psutil.Process(connection.pid)
        before = _cpu_seconds(bot)
        time.sleep(_WATCH_SECONDS)
        return _cpu_seconds(bot) - before < _ROUNDING_SECONDS


def _cpu_seconds(bot: psutil.Process) -> float:
    return sum(sum(one.cpu_times()[:2]) for one in (bot, *bot.children(recursive=True)))


def _ends_with_the_arena(sandboxed: bool) -> bool:
    """Have another process start a bot, kill that process, and see whether the bot goes too."""
    with tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True) as folder:
        pid_file = Path(folder, "pid")
        command = [sys.executable, "-m", __name__, str(sandboxed), str(pid_file.absolute())]
        with subprocess.Popen(
            command,
            cwd=package_folder("arena").parent,
            stdin=subprocess.PIPE,
            start_new_session=True,
        ) as arena:
            try:
                _within(PATIENCE_SECONDS, lambda: pid_file.exists() or arena.poll() is not None)
                if not pid_file.exists():
                    raise ArenaError("The doctor's own arena could not start a bot.")
                bot = psutil.Process(int(pid_file.read_text()))
            finally:
                arena.kill()
        # A busy machine may be slow to end it. Without the sandbox there is little to wait for.
        ended = _within(20 if sandboxed else 0.5, lambda: _has_ended(bot))
        with contextlib.suppress(psutil.NoSuchProcess):
            bot.kill()
    return ended


def _keep_a_bot(sandboxed: bool, pid_file: Path) -> None:
    """Start a bot and wait, as the process that `_ends_with_the_arena` kills."""
    with (
        BotRunner(_LIMITS, sandboxed, within=pid_file.parent) as runner,
        _started(runner, _LINGERER, Log(), {}) as connection,
    ):
        pid_file.with_suffix(".new").write_text(str(connection.pid))
        pid_file.with_suffix(".new").rename(pid_file)
        sys.stdin.read()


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


def _connect(runner: BotRunner, source: str, log: Log, data: dict[str, bytes]) -> Connection:
    files = {"bot.py": f"{source}\nplay = print".encode(), **data}
    program = Program(digest_of(files), "bot.py", "bot.py")
    runner.install(program, pack(files))
    return runner.connect(program, log)


@contextlib.contextmanager
def _started(
    runner: BotRunner, source: str, log: Log, data: dict[str, bytes]
) -> Iterator[Connection]:
    """Start a bot that runs `source`, and wait until it has answered the greeting."""
    with contextlib.closing(_connect(runner, source, log, data)) as connection:
        try:
            connection.ask(_HELLO, _LIMITS.start_seconds)
        except Fault as fault:
            raise ArenaError(f"The doctor's own bot {fault.what}") from None
        yield connection


@contextlib.contextmanager
def _canaries() -> Iterator[dict[str, object]]:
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


if __name__ == "__main__":
    _keep_a_bot(sys.argv[1] == "True", Path(sys.argv[2]))
