"""Runs real bots against the sandbox's promises."""

import contextlib
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec
import psutil

from arena.doctor.canaries import (
    ATTEMPTS,
    Finding,
    canaries,
    ends_with_the_arena,
    own_failure,
    probe_source,
)
from arena.errors import ArenaError
from arena.perudo.rules import Rules
from arena.programs.program import Program, digest_of, pack
from arena.protocol import greeting
from arena.referee.connection import Connection
from arena.referee.faults import Fault, Limits
from arena.referee.runner import BotRunner
from arena.sandbox.log import Log
from arena.sandbox.process import MAX_THREADS
from arena.sandbox.python import python_as_executable

_LIMITS = Limits(memory_mb=128)
_HELLO = msgspec.json.encode(greeting(Rules())) + b"\n"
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
# It skips Python's shutdown, which in some releases crashes if a thread is still starting.
_THREADS = f"""
import _thread, os, time
_thread.stack_size(256 * 1024)
started = 1
try:
    while started <= {MAX_THREADS}:
        _thread.start_new_thread(time.sleep, (60,))
        started += 1
except RuntimeError:
    pass
print(started, flush=True)
os._exit(0)
"""


def try_promises(sandboxed: bool) -> list[Finding]:
    """Try each promise with a real bot. Raises `ArenaError` where the sandbox can't run at all."""
    with canaries() as targets, BotRunner(_LIMITS, sandboxed) as runner:
        log = Log()
        with _started(runner, probe_source(), log, {"targets.json": json.dumps(targets).encode()}):
            pass
        printed = log.text().splitlines()
        return [
            *(Finding(what, f"{name} blocked" in printed) for name, what in ATTEMPTS.items()),
            *(Finding(what, _is_faulted(runner, *how)) for what, how in _OVERSTEPS.items()),
            Finding(f"run more than {MAX_THREADS} threads", _threads_are_counted(runner)),
            Finding("compute between its turns", _is_paused(runner)),
            Finding("outlive the arena", ends_with_the_arena(__name__, sandboxed)),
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
        raise own_failure("executable", status, said)
    return int(said) <= MAX_THREADS


def _is_paused(runner: BotRunner) -> bool:
    with _started(runner, _RESTLESS, Log(), {}) as connection:
        bot = psutil.Process(connection.pid)
        before = _cpu_seconds(bot)
        time.sleep(_WATCH_SECONDS)
        return _cpu_seconds(bot) - before < _ROUNDING_SECONDS


def _cpu_seconds(bot: psutil.Process) -> float:
    return sum(sum(one.cpu_times()[:2]) for one in (bot, *bot.children(recursive=True)))


def _keep_a_bot(sandboxed: bool, pid_file: Path) -> None:
    """Start a bot and wait, as the process that `ends_with_the_arena` kills."""
    with (
        BotRunner(_LIMITS, sandboxed, within=pid_file.parent) as runner,
        _started(runner, _LINGERER, Log(), {}) as connection,
    ):
        pid_file.with_suffix(".new").write_text(str(connection.pid))
        pid_file.with_suffix(".new").rename(pid_file)
        sys.stdin.read()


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


if __name__ == "__main__":
    _keep_a_bot(sys.argv[1] == "True", Path(sys.argv[2], "pid"))
