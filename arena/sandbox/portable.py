"""Runs trusted programs with no confinement, through calls that every system has."""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO

import psutil

from arena.errors import MachineError
from arena.sandbox.log import Log
from arena.sandbox.process import Command, Exit, Usage
from arena.sandbox.python import PYTHON_ENV


class PortableLauncher:
    def start(self, command: Command, log: Log) -> "PortableProcess":
        argv, env = command.argv, dict(command.env)
        if command.module:
            modules = ", ".join(("sys", *command.preload, command.module))
            program = f"import {modules}; {command.module}.main(*sys.argv[1:])"
            argv, env = (sys.executable, "-BPc", program, *argv), PYTHON_ENV
        try:
            child = subprocess.Popen(
                argv,
                cwd=command.home,
                env={**os.environ, **env},
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                # Ctrl-C must not reach a bot, or it would be blamed for dying of it.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            raise MachineError(f"This machine cannot start {argv[0]}: {error}.") from error
        return PortableProcess(child, log)

    def close(self) -> None:
        pass


class PortableProcess:
    """A thread serves each pipe, since Windows cannot wait on several."""

    def __init__(self, child: "subprocess.Popen[bytes]", log: Log) -> None:
        self._child = child
        self._meter = psutil.Process(child.pid)
        self._log = log
        self._cpu = 0.0
        self._peak = 0
        self._input: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._output: queue.Queue[tuple[bool, bytes]] = queue.Queue(maxsize=16)
        self._stopped = False
        _spawn(self._feed, child.stdin)
        self._readers = [_spawn(self._collect, pipe) for pipe in (child.stdout, child.stderr)]

    def send(self, data: bytes) -> None:
        self._input.put(data)

    def read(self, seconds: float) -> bytes | None:
        try:
            is_error, data = self._output.get(timeout=seconds)
        except queue.Empty:
            return None
        if not is_error:
            return data
        self._log.write(data)
        return b""

    def pause(self) -> None:
        pass

    # Only Linux tells a sleeping process from one that waits for a core. Elsewhere a process
    # counts as always idle and using no CPU, which charges it the time on the clock.
    def cpu_seconds(self) -> float:
        if psutil.LINUX:
            with contextlib.suppress(psutil.Error):
                self._cpu = sum(self._meter.cpu_times()[:2])
        return self._cpu

    def is_idle(self) -> bool:
        with contextlib.suppress(psutil.Error):
            asleep = (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)
            return not psutil.LINUX or (self._meter.status() in asleep and self._output.empty())
        return True

    def usage(self) -> Usage:
        ended = self._child.poll() is not None
        if ended:
            for reader in self._readers:  # Its last words may still be on their way.
                reader.join(0.5)
        else:
            with contextlib.suppress(psutil.Error):
                self._peak = max(self._peak, self._meter.memory_info().rss)
        return Usage(ended, self._peak)

    def poke(self) -> bool:
        if not hasattr(signal, "SIGUSR1"):
            return False
        self._child.send_signal(signal.SIGUSR1)
        return True

    def stop(self) -> Exit:
        self._child.kill()
        status = self._child.wait()
        self._input.put(b"")
        for reader in self._readers:
            reader.join(0.1)
        self._stopped = True
        while not self._output.empty():
            self._log.write(self._output.get()[1])
        return Exit(status, self._peak)

    def _feed(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            while data := self._input.get():
                while data:
                    data = data[pipe.write(data) :]

    def _collect(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            while not self._stopped and (data := pipe.read(64 * 1024)):
                self._output.put((pipe is self._child.stderr, data))


def _spawn(serve: Callable[[IO[bytes]], None], pipe: IO[bytes] | None) -> threading.Thread:
    thread = threading.Thread(target=serve, args=(pipe,), daemon=True)
    thread.start()
    return thread
