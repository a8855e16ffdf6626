"""Runs a step of a build, and all that it starts, confined and in one process group."""

import contextlib
import errno
import fcntl
import marshal
import os
import resource
import select
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from arena.errors import MachineError
from arena.sandbox import python
from arena.sandbox.linux import build_syscalls, landlock
from arena.sandbox.linux.gate import Question, answer_one
from arena.sandbox.linux.grants import grants
from arena.sandbox.linux.landlock import EXECUTE, READ
from arena.sandbox.linux.proc import PAGES, STATE, THREADS, TICKS, stat
from arena.sandbox.linux.syscalls import SECCOMP_CALL
from arena.sandbox.process import MB, PATIENCE_SECONDS, Command
from arena.sandbox.tree import BuildLimits, Load, Step

_RESERVE_MB = 4096  # address space that Java, Node.js and Go map but don't use
_GLANCE_SECONDS = 0.004
_F_SETSIG = 10
_AT_FDCWD = -100 & 0xFFFF_FFFF
_PATH_BYTES = 4096


class ConfinedTree:
    def __init__(self, step: Step, folder: Path, limits: BuildLimits, output: IO[bytes]) -> None:
        self._folder, self._limits, self._output = folder, limits, output
        self._refused = self._was_asked = False
        self._poller = select.poll()
        with contextlib.ExitStack() as held, contextlib.ExitStack() as for_now:
            ruleset = landlock.ruleset(_grants(step, folder))
            for_now.callback(os.close, ruleset)
            channel, theirs = map(for_now.enter_context, socket.socketpair())
            script, above = Path(__file__).with_name("enter.py"), python.package_folder("arena")
            self._child = subprocess.Popen(
                [sys.executable, "-IS", script, above.parent],
                env=python.loader_env(),
                stdin=theirs.fileno(),
                stdout=output,
                stderr=output,
                pass_fds=[ruleset],
                start_new_session=True,
            )
            held.callback(self._end)
            theirs.close()
            _tie_to_this_process(self._child.pid, held)  # Until it has its order, it only waits.
            self._listener = _send_order(channel, _order(step, limits, ruleset), held)
            self._poller.register(self._listener, select.POLLIN)
            self._held = held.pop_all()

    def wait(self, seconds: float) -> bool:
        self._was_asked = False
        deadline = time.monotonic() + seconds
        # It is not reaped yet, so that no other group can take its id.
        while not os.waitid(os.P_PID, self._child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            if time.monotonic() > deadline:
                return False
            for _, event in self._poller.poll(_GLANCE_SECONDS * 1000):
                if event & select.POLLIN:
                    self._was_asked = True
                    answer_one(self._listener, self._decide)
                else:
                    self._poller.unregister(self._listener)
        return True

    def load(self) -> Load:
        load, states = Load(too_many_processes=self._refused), set()
        deleted: dict[int, int] = {}
        for pid, fields in self._members():
            load.cpu_seconds += sum(map(int, fields[TICKS])) / os.sysconf("SC_CLK_TCK")
            threads = dict(_threads(pid))
            states |= {thread[STATE] for thread in threads.values()}
            # Once its first thread has ended, only the others show what a process holds.
            if live := [path for path, thread in threads.items() if thread[STATE] != b"Z"]:
                load.resident_bytes += int(threads[live[0]][PAGES]) * resource.getpagesize()
                deleted.update(_deleted_files(live[0]))
        deleted.pop(os.fstat(self._output.fileno()).st_ino, None)
        load.deleted_bytes = sum(deleted.values())
        waits_for_us = self._was_asked or bool(self._poller.poll(0))
        load.is_idle = states - {b"Z"} == {b"S"} and not waits_for_us
        return load

    def stop(self) -> int:
        self._held.close()
        return self._child.returncode

    def _end(self) -> None:
        os.killpg(self._child.pid, signal.SIGKILL)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while any(one[STATE] != b"Z" or int(one[THREADS]) > 1 for _, one in self._members()):
            if time.monotonic() > deadline:
                raise subprocess.TimeoutExpired("a build", PATIENCE_SECONDS)
            time.sleep(_GLANCE_SECONDS)
        self._child.wait()

    def _members(self) -> Iterator[tuple[int, list[bytes]]]:
        for pid in map(int, filter(str.isdecimal, os.listdir("/proc"))):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError, PermissionError):
                if os.getpgid(pid) == self._child.pid:
                    yield pid, stat(f"/proc/{pid}")

    def _decide(self, question: Question) -> int | None:
        if question.call not in build_syscalls.START_CALLS:
            return self._rename(question)
        if sum(int(one[THREADS]) for _, one in self._members()) >= self._limits.processes:
            self._refused = True
        return errno.EAGAIN if self._refused else None

    def _rename(self, question: Question) -> int | None:
        """Move a file between two of the build's own folders, which Landlock's ABI 1 forbids.

        rustc can't make a library otherwise. Any other rename is left for Landlock to judge.
        """
        addresses = question.arguments[:2]
        if question.call != build_syscalls.RENAME_CALL:
            if {start & 0xFFFF_FFFF for start in question.arguments[0:4:2]} != {_AT_FDCWD}:
                return None
            addresses = question.arguments[1:4:2]
        with contextlib.suppress(OSError, OverflowError):
            cwd = os.readlink(f"/proc/{question.thread}/cwd")
            with open(f"/proc/{question.thread}/mem", "rb") as memory:
                names = [os.pread(memory.fileno(), _PATH_BYTES, at) for at in addresses]
            # The folder can hold no link, so a path without ".." leads where it seems to.
            old, new = (
                Path(os.path.normpath(os.path.join(cwd, os.fsdecode(name.partition(b"\0")[0]))))
                for name in names
            )
            if self._folder in old.parents and self._folder in new.parents:
                old.rename(new)
                return 0
        return None


def _grants(step: Step, folder: Path) -> Iterator[tuple[str, int]]:
    yield from grants(Command(home=str(folder), argv=step.argv, address_space_mb=0))
    yield str(folder), landlock.writing()
    yield from ((path, READ | EXECUTE) for path in step.toolchain)


def _tie_to_this_process(group: int, held: contextlib.ExitStack) -> None:
    """Have the kernel kill a whole process group when this process ends, however it does.

    The signal for a parent's death reaches only one child. But when one end of a pipe is closed,
    the owner of the other can be sent any signal, and that owner can be a group.
    """
    for end in os.pipe():
        held.callback(os.close, end)
        fcntl.fcntl(end, fcntl.F_SETOWN, -group)
        fcntl.fcntl(end, _F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)


def _order(step: Step, limits: BuildLimits, ruleset: int) -> bytes:
    order = {
        "argv": step.argv,
        "cwd": str(step.cwd),
        "env": step.env,
        "limits": {
            resource.RLIMIT_AS: (_RESERVE_MB + limits.memory_mb) * MB,  # only a backstop
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_FSIZE: limits.written_mb * MB,
            resource.RLIMIT_MEMLOCK: 0,
            resource.RLIMIT_NOFILE: 1024,
        },
        "ruleset": ruleset,
        "seccomp_call": SECCOMP_CALL,
        "gate_program": build_syscalls.gate_program(with_renames=landlock.abi() == 1),
        "program": build_syscalls.program(),
    }
    return marshal.dumps(order)


def _send_order(channel: socket.socket, order: bytes, held: contextlib.ExitStack) -> int:
    """Send the order, wait until it is carried out, and give the gate's listener."""
    channel.settimeout(PATIENCE_SECONDS)
    channel.sendall(order)
    channel.shutdown(socket.SHUT_WR)
    said, listeners, _, _ = socket.recv_fds(channel, 1024, 1)
    if listeners:
        held.callback(os.close, listeners[0])
        said = channel.recv(1024)
    if said or not listeners:
        why = said.decode(errors="replace") or "it died"
        raise MachineError("The sandbox could not confine a build", f"{why}.")
    return listeners[0]


def _threads(pid: int) -> Iterator[tuple[str, list[bytes]]]:
    for path in _listed(f"/proc/{pid}/task"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            yield path, stat(path)


def _deleted_files(thread: str) -> Iterator[tuple[int, int]]:
    """Give the inode and size of each file that is open but has no name."""
    for path in _listed(f"{thread}/fd"):
        with contextlib.suppress(OSError):
            if not (found := os.stat(path)).st_nlink:
                yield found.st_ino, found.st_size


def _listed(folder: str) -> list[str]:
    with contextlib.suppress(FileNotFoundError, ProcessLookupError, PermissionError):
        return [f"{folder}/{name}" for name in os.listdir(folder)]
    return []
