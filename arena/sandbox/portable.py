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

from arena.errors import MachineError
from arena.sandbox.adapters import PACKAGE_ENV
from arena.sandbox.log import Log
from arena.sandbox.meters import meter_for
from arena.sandbox.process import PATIENCE_SECONDS, Command, Exit, Usage
from arena.sandbox.python import PYTHON_ENV


class PortableLauncher:
    def start(self, command: Command, log: Log) -> "PortableProcess":
        argv, env = command.argv, dict(command.env)
        if command.module:
            modules = ", ".join(("sys", *command.preload, command.module))
            program, env = f"import {modules}; ", PYTHON_ENV
            if command.packages:
                env = PYTHON_ENV | PACKAGE_ENV
            if early := command.package_preload:
                program += f"from arena.sandbox import importer; importer.import_early(*{early}); "
            program += f"{command.module}.main(*sys.argv[1:])"
            argv = (sys.executable, "-BPc", program, *argv)
        try:
            child = subprocess.Popen(
                argv,
                executable=argv[0],  # or Windows would look for it with .exe added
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
    """An unconfined process. A thread serves each pipe, since Windows cannot wait on several."""

    def __init__(self, child: "subprocess.Popen[bytes]", log: Log) -> None:
        self.pid = child.pid
        self._child = child
        self._meter = meter_for(child.pid)
        self._log = log
        self._peak = 0
        self._input: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._output: queue.Queue[tuple[bool, bytes]] = queue.Queue(maxsize=16)
        self._stopped = False
        _spawn(self._feed, child.stdin)
        self._readers = [_spawn(self._collect, pipe) for pipe in (child.stdout, child.stderr)]

    def send(self, data: bytes) -> None:
        self._meter.resume()
        self._input.put(data)

    def read(self, seconds: float) -> bytes | None:
        try:
            is_error, data = self._output.get(timeout=seconds)
        except queue.Empty:
            return None
        finally:
            self._meter.waited(seconds)
        if not is_error:
            return data
        self._log.write(data)
        return b""

    def pause(self) -> None:
        self._meter.pause()

    def cpu_seconds(self) -> float:
        return self._meter.seconds()

    def is_idle(self) -> bool:
        return self._meter.is_idle() and self._output.empty()

    def usage(self) -> Usage:
        ended = self._child.poll() is not None
        if ended:
            for reader in self._readers:  # Its last words may still be on their way.
                reader.join(0.5)
        else:
            self._peak = max(self._peak, self._meter.resident_bytes())
        return Usage(ended, self._peak)

    def poke(self) -> bool:
        if not hasattr(signal, "SIGUSR1"):
            return False
        self._child.send_signal(signal.SIGUSR1)
        return True

    def stop(self) -> Exit:
        self._meter.close()
        self._child.kill()
        self._input.put(b"")
        try:
            status = self._child.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            raise MachineError("A bot's process can't be ended", "is a disk stuck?") from None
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
