"""Starts confined processes, by way of one template for each set of Python modules."""

import contextlib
import logging
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec

from arena.errors import MachineError
from arena.sandbox import python
from arena.sandbox.adapters import CONFINED_PACKAGE_ENV
from arena.sandbox.linux import access_times, landlock, syscalls
from arena.sandbox.linux.confined import ConfinedProcess
from arena.sandbox.linux.cpu_clock import clock_id
from arena.sandbox.linux.gate import Gate
from arena.sandbox.linux.grants import grants, import_grants, runtime_files
from arena.sandbox.linux.landlock import READ_FILE
from arena.sandbox.linux.order import ANSWER, CONFINED, OWN_PID, REQUEST, Order
from arena.sandbox.linux.preload import READY, Preload
from arena.sandbox.log import Log
from arena.sandbox.process import MB, PATIENCE_SECONDS, Command, Exit

logger = logging.getLogger(__name__)

_KEPT_RULESETS = 400  # Each holds a descriptor, of the usual 1,024.
_SETTLE_EVERY_SECONDS = 300
_ANSWER_BYTES = 4096
_KEPT_PRELOADS = 6  # Each such template may hold hundreds of megabytes.
_LOOK_SECONDS = 0.02


class _PreloadError(Exception):
    """A template could not import its packages, though a program of its own still may."""


class SandboxLauncher:
    def __init__(self, settle_access_times: bool) -> None:
        self._templates: dict[Command, _Template] = {}  # the most recently used last
        self._failed_preloads: set[tuple[str, ...]] = set()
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
        early = command.package_preload
        # All that a template may know of a program.
        kind = Command(
            home="",
            argv=(),
            address_space_mb=0,
            module=command.module,
            preload=command.preload,
            packages=command.packages,
            package_preload=() if early in self._failed_preloads else early,
        )
        try:
            template = self._templates.pop(kind, None) or self._new_template(kind)
        except _PreloadError as error:
            logger.info("each bot imports %s for itself: %s", ", ".join(early), error)
            self._failed_preloads.add(early)
            return self._template(command)
        self._templates[kind] = template
        return template

    def _new_template(self, kind: Command) -> "_Template":
        if kind.package_preload:
            large = [each for each in self._templates if each.package_preload]
            idle = [each for each in large if not self._templates[each].children]
            for each in idle[: max(len(large) + 1 - _KEPT_PRELOADS, 0)]:
                self._templates.pop(each).close()
        template = _Template(kind)
        if kind.packages:
            try:
                template.offer_packages(kind)
            except BaseException:
                template.close()
                raise
        return template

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
    def __init__(self, kind: Command) -> None:
        self.children = 0
        self._control, theirs = _socket_pair()
        packages = [python.package_folder(name) for name in ("arena", "msgspec", "numpy")]
        boot = Path(__file__).with_name("boot.py")
        modules = ",".join((kind.module, *kind.preload) if kind.module else ())
        offers, env = ("1", CONFINED_PACKAGE_ENV) if kind.packages else ("0", {})
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-SP", boot, str(theirs.fileno()), modules, offers, *packages],
                cwd="/",
                env={**python.PYTHON_ENV, **python.loader_env(), **env},
                # Pipes, as its children will have: Python's streams remember their kind.
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    def offer_packages(self, kind: Command) -> None:
        """Have the template offer the packages, and wait until it has imported its share."""
        blank, pid = struct.pack("I", OWN_PID), struct.pack("I", self._process.pid)
        preload = Preload(
            modules={name: file for package in kind.packages for name, file in package.modules},
            metadata={package.name: package.metadata for package in kind.packages},
            imports=kind.package_preload,
            seccomp_call=syscalls.SECCOMP_CALL,
            seccomp_program=syscalls.program(executable=False).replace(blank, pid),
        )
        ruleset, answer = landlock.ruleset(import_grants(kind)), b""
        try:
            with contextlib.suppress(ConnectionError):  # It has ended, and will be quoted.
                socket.send_fds(self._control, [msgspec.msgpack.encode(preload)], [ruleset])
                answer = self._await_imports()
        finally:
            os.close(ruleset)
        if answer == READY:
            return
        why = answer.decode(errors="replace") or self._last_words()
        killed = not answer and -self._process.returncode in (signal.SIGKILL, signal.SIGTERM)
        if killed or not kind.package_preload:
            raise MachineError(f"The sandbox's helper process ended: {why}.")
        raise _PreloadError(why)

    def _await_imports(self) -> bytes:
        """Wait for an answer as long as the template is at work, since the machine may be busy."""
        poller, clock = select.poll(), clock_id(self._process.pid)
        poller.register(self._control, select.POLLIN)
        used = still = 0.0
        while not poller.poll(_LOOK_SECONDS * 1000):
            before, used = used, time.clock_gettime(clock)
            still = still + _LOOK_SECONDS if used == before else 0.0
            if max(still, used) > PATIENCE_SECONDS:
                return b"it stalled"
        return self._control.recv(_ANSWER_BYTES)

    def fork(self, descriptors: Sequence[int]) -> int:
        pid, _ = self._ask(0, descriptors)
        if pid < 0:
            raise OSError(-pid, os.strerror(-pid))
        self.children += 1
        return pid

    def reap(self, pid: int) -> Exit:
        self.children -= 1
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
            last_words = "" if answer else self._last_words()
        if not answer:
            raise MachineError(f"The sandbox's helper process ended: {last_words}.")
        return ANSWER.unpack(answer)

    def _last_words(self) -> str:
        return self.close().strip().rpartition("\n")[2] or "killed"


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
