"""Starts confined processes, by way of one template for each set of Python modules."""

import contextlib
import os
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec

from arena.errors import MachineError
from arena.sandbox import python
from arena.sandbox.linux import access_times, landlock, syscalls
from arena.sandbox.linux.confined import ConfinedProcess
from arena.sandbox.linux.gate import Gate
from arena.sandbox.linux.grants import grants, runtime_files
from arena.sandbox.linux.landlock import READ_FILE
from arena.sandbox.linux.order import ANSWER, CONFINED, REQUEST, Order
from arena.sandbox.log import Log
from arena.sandbox.process import MB, PATIENCE_SECONDS, Command, Exit

_KEPT_RULESETS = 400  # Each holds a descriptor, of the usual 1,024.
_SETTLE_EVERY_SECONDS = 300
_ANSWER_BYTES = 4096


class SandboxLauncher:
    def __init__(self, settle_access_times: bool) -> None:
        self._templates: dict[tuple[str, ...], _Template] = {}
        self._rulesets: dict[Command, int] = {}
        self._settles = settle_access_times
        self._settled_at: dict[tuple[str, ...], float] = {}

    def start(self, command: Command, log: Log) -> ConfinedProcess:
        try:
            template = self._template(command)
            self._close_time_channel(command)
            return self._start(template, command, log)
        except TimeoutError:
            raise _stalled("A new bot's process") from None
        except OSError as error:
            raise MachineError(f"The sandbox could not start a process: {error}.") from error

    def close(self) -> None:
        while self._templates:
            self._templates.popitem()[1].close()
        while self._rulesets:
            os.close(self._rulesets.popitem()[1])

    def _start(self, template: "_Template", command: Command, log: Log) -> ConfinedProcess:
        with contextlib.ExitStack() as always, contextlib.ExitStack() as on_failure:
            ours: list[int] = []
            theirs = []

            def keep(descriptor: int) -> int:
                ours.append(descriptor)
                on_failure.callback(os.close, descriptor)
                return descriptor

            for child_reads in (True, False, False):
                reader, writer = os.pipe()
                keep(writer if child_reads else reader)
                theirs.append(reader if child_reads else writer)
                always.callback(os.close, theirs[-1])
            channel, their_channel = _socket_pair()
            always.enter_context(channel)
            with their_channel:
                ruleset = self._ruleset(command, always)
                pid = template.fork([*theirs, ruleset, their_channel.fileno()])
            on_failure.callback(template.reap, pid)
            if command.reads_own_stat:
                # It stays open, or /proc could make the file anew and the rule would miss it.
                landlock.grant(ruleset, keep(os.open(f"/proc/{pid}/stat", os.O_PATH)), READ_FILE)
            channel.send(_order(command))  # The child waits for this before it confines itself.
            answer, listeners, _, _ = socket.recv_fds(channel, _ANSWER_BYTES, 1)
            gate = Gate(keep(listeners[0])) if listeners else None
            if gate:
                answer = channel.recv(_ANSWER_BYTES)
            if answer != CONFINED:
                why = answer.decode(errors="replace") or "it died"
                raise MachineError(f"The sandbox could not confine a process: {why}.")
            process = ConfinedProcess(pid, ours, gate, log, template.reap)
            on_failure.pop_all()
            return process

    def _template(self, command: Command) -> "_Template":
        modules = (command.module, *command.preload) if command.module else ()
        if modules not in self._templates:
            self._templates[modules] = _Template(modules)
        return self._templates[modules]

    def _ruleset(self, command: Command, cleanup: contextlib.ExitStack) -> int:
        if command.reads_own_stat:  # It will get a rule that no other process may share.
            ruleset = landlock.ruleset(grants(command))
            cleanup.callback(os.close, ruleset)
            return ruleset
        if command not in self._rulesets:
            if len(self._rulesets) >= _KEPT_RULESETS:
                os.close(self._rulesets.popitem()[1])
            self._rulesets[command] = landlock.ruleset(grants(command))
        return self._rulesets[command]

    def _close_time_channel(self, command: Command) -> None:
        access_times.pin(command.home)
        shared, now = runtime_files(command), time.time()
        if self._settles and now - self._settled_at.get(shared, 0) > _SETTLE_EVERY_SECONDS:
            access_times.settle({*shared, *map(os.path.realpath, shared)})
            self._settled_at[shared] = now


class _Template:
    def __init__(self, modules: tuple[str, ...]) -> None:
        self._control, theirs = _socket_pair()
        packages = [python.package_folder(name) for name in ("arena", "msgspec", "numpy")]
        boot = Path(__file__).with_name("boot.py")
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-SP", boot, str(theirs.fileno()), ",".join(modules), *packages],
                cwd="/",
                env={**python.PYTHON_ENV, **python.loader_env()},
                # Pipes, as its children will have: Python's streams remember their kind.
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    def fork(self, descriptors: Sequence[int]) -> int:
        pid, _ = self._ask(0, descriptors)
        if pid < 0:
            raise OSError(-pid, os.strerror(-pid))
        return pid

    def reap(self, pid: int) -> Exit:
        status, peak_kib = self._ask(pid, ())
        return Exit(os.waitstatus_to_exitcode(status), peak_kib * 1024)

    def close(self) -> str:
        """End the template and its children, and return what it printed."""
        if self._control.fileno() < 0:
            return ""
        self._control.close()
        self._process.kill()
        with contextlib.suppress(subprocess.TimeoutExpired):  # The kernel will end it when it can.
            self._process.wait(PATIENCE_SECONDS)
        assert self._process.stdin
        assert self._process.stdout
        with self._process.stdin, self._process.stdout as output:
            # A child that still awaits its order holds this pipe open, so its end can't be awaited.
            os.set_blocking(output.fileno(), False)
            return (output.read() or b"").decode(errors="replace")

    def _ask(self, pid: int, descriptors: Sequence[int]) -> tuple[int, int]:
        answer = b""
        try:
            socket.send_fds(self._control, [REQUEST.pack(pid)], descriptors)
            answer = self._control.recv(ANSWER.size)
        except TimeoutError:
            raise _stalled("The sandbox's helper process") from None
        except OSError:
            pass
        finally:
            # After an interrupt too: the answer left unread would go to the next question.
            last_words = "" if answer else self.close().strip().rpartition("\n")[2]
        if not answer:
            raise MachineError(f"The sandbox's helper process ended: {last_words or 'killed'}.")
        return ANSWER.unpack(answer)


def _socket_pair() -> tuple[socket.socket, socket.socket]:
    """Make a connected pair of sockets: our end, which has a timeout, and theirs."""
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    ours.settimeout(PATIENCE_SECONDS)
    return ours, theirs


def _stalled(who: str) -> MachineError:
    return MachineError(
        f"{who} gave no answer in {PATIENCE_SECONDS:g} s", "is the machine overloaded?"
    )


def _order(command: Command) -> bytes:
    order = Order(
        command.home,
        command.argv,
        command.module,
        dict(command.env),
        command.address_space_mb * MB,
        syscalls.SECCOMP_CALL,
        syscalls.program(executable=not command.module),
        None if command.module else syscalls.gate_program(),
    )
    return msgspec.msgpack.encode(order)
