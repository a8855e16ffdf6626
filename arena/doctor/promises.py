"""Runs real bots against the sandbox's promises, and looks for the runtimes."""

import contextlib
import json
import os
import platform
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct

from arena.errors import ArenaError
from arena.perudo.rules import Rules
from arena.programs.program import Program, digest_of, pack
from arena.programs.runtimes import RUNTIMES
from arena.protocol import PROTOCOL, Hello
from arena.referee.faults import Fault, Limits
from arena.referee.stage import Stage
from arena.sandbox.log import Log

_LIMITS = Limits(memory_mb=128)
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


class Finding(Struct, frozen=True):
    what: str
    holds: bool
    detail: str = ""


def describe_machine(sandboxed: bool) -> str:
    words = f"{platform.system()} {platform.release()} on {platform.machine()}"
    if sandboxed and sys.platform.startswith("linux"):
        from arena.sandbox.linux import landlock

        words += f", using Landlock ABI {landlock.abi()}" if landlock.abi() else ", no Landlock"
    return words


def try_promises(sandboxed: bool) -> list[Finding]:
    """Raises `ArenaError` where the sandbox can't run at all."""
    with _canaries() as targets, Stage(_LIMITS, sandboxed) as stage:
        probe = Path(__file__).with_name("probe.py").read_bytes()
        files = {"bot.py": probe, "targets.json": json.dumps(targets).encode()}
        fault, printed = _start(stage, files, _LIMITS.start_seconds)
        if fault:
            raise ArenaError(f"The doctor's own bot {fault.what}")
        findings = [
            Finding(what, f"{name} blocked" in printed.splitlines())
            for name, what in _PROMISES.items()
        ]
        for what, (source, seconds, kind) in _OVERSTEPS.items():
            fault, _ = _start(stage, {"bot.py": f"{source}\nplay = print".encode()}, seconds)
            findings.append(Finding(what, fault is not None and fault.kind == kind))
    return findings


def find_runtimes(sandboxed: bool) -> Iterator[Finding]:
    with Stage(Limits(), sandboxed) as stage:
        for entry, runtime in RUNTIMES.items():
            try:
                stage.require(runtime)
            except ArenaError as error:
                yield Finding(runtime.name, False, str(error))
            else:
                where = shutil.which(runtime.binary) if runtime.binary else None
                yield Finding(
                    runtime.name, True, sys.executable if entry == "bot.py" else where or ""
                )


def cautions() -> Iterator[str]:
    """What the sandbox can't close on this machine."""
    if sys.platform.startswith("linux"):
        for folder in sorted({tempfile.gettempdir(), sys.base_prefix, sys.prefix, "/usr/lib"}):
            flags = os.statvfs(folder).f_flag if os.path.exists(folder) else os.ST_RDONLY
            if not flags & (os.ST_RELATIME | os.ST_NOATIME | os.ST_RDONLY):
                yield (
                    f"{folder} records every read (strictatime), so a bot could leave itself a "
                    "note there; mount it with relatime, or use --independent-deals."
                )


def _start(stage: Stage, files: dict[str, bytes], seconds: float) -> tuple[Fault | None, str]:
    """Greet a bot with these files, and return its fault and its output."""
    program, log = Program(digest_of(files), "bot.py", "bot.py"), Log()
    stage.install(program, pack(files))
    hello = msgspec.json.encode(Hello(PROTOCOL, 0, 2, 1, 1.0, Rules())) + b"\n"
    with contextlib.closing(stage.connect(program, log)) as connection:
        try:
            connection.ask(hello, seconds)
        except Fault as fault:
            return fault, ""
    return None, log.text()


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
