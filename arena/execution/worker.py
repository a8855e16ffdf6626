"""A worker: a process that referees the matches that it is sent, one at a time.

The same process serves this machine's pool and each thread of a Dask worker. It has a channel and
a folder to itself, so one that is killed takes only its own match with it, and it leaves as soon as
its channel closes. Only the way to start it differs, since Dask forbids `multiprocessing`.
"""

import _thread
import contextlib
import logging
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from time import monotonic
from typing import IO, Any, Protocol, Self

from msgspec.structs import replace

from arena import signals
from arena.errors import ArenaError
from arena.execution.watchdog import Watchdog
from arena.execution.workers import Archives, Confinement, Lost, Overran, Reply
from arena.languages.python import RUNTIME as PYTHON
from arena.languages.registry import RUNTIMES
from arena.programs.program import Program
from arena.records import MatchResult
from arena.referee.match import Match, play_match
from arena.referee.runner import BotRunner

log = logging.getLogger("arena.execution.worker")  # also where it runs as __main__

_GRACE_SECONDS = 5
# It keeps the files of every bot that it has met, and a ladder meets new ones without end.
_LIFE_SECONDS = 600
_Job = tuple[Match, Confinement, dict[str, bytes]]  # with the archives that are new to the worker
_CLOSED = (EOFError, OSError, ValueError, pickle.UnpicklingError)


class Channel(Protocol):
    def send(self, message: Any, /) -> None: ...

    def recv(self) -> Any: ...

    def close(self) -> None: ...


class Process(Protocol):
    @property
    def pid(self) -> int | None: ...

    def terminate(self) -> None: ...

    def kill(self) -> None: ...


class Worker:
    """The end that sends the matches. `join` waits so many seconds for the process to end."""

    def __init__(
        self, process: Process, join: Callable[[float], None], channel: Channel, folder: Path
    ) -> None:
        assert process.pid
        self.process = process
        self.watchdog = Watchdog(process.pid, process.kill)
        self.playing: int | None = None
        self.spent = False  # It should be closed, and another started.
        self._join = join
        self._channel = channel
        self._folder = folder
        self._installed: set[Program] = set()
        self._started = monotonic()

    @classmethod
    def as_subprocess(cls, folder: Path) -> Self:
        pipe = subprocess.PIPE
        command = [sys.executable, "-P", "-m", __name__, str(folder)]
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe)
        assert process.stdin
        assert process.stdout

        def join(seconds: float) -> None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(seconds)

        return cls(process, join, _Streams(process.stdout, process.stdin), folder)

    def send(self, match: Match, confinement: Confinement, archives: Archives) -> None:
        # By program, not by digest: two bots may have the same files under different names.
        new = {program.plain for program in match.programs} - self._installed
        job = (match, confinement, {program.digest: archives(program.digest) for program in new})
        self._installed |= new
        self.playing = match.number
        with self.watchdog.waiting(), contextlib.suppress(*_CLOSED):  # `receive` will find out.
            self._channel.send(job)

    def receive(self) -> Reply:
        assert self.playing is not None
        try:
            with self.watchdog.waiting():
                reply: Reply = self._channel.recv()
        except _CLOSED:
            reply = Lost(self.playing, self.watchdog.cause_of_death())
        if isinstance(reply, Overran):
            return reply
        self.playing = None
        # Whatever went wrong, a new worker is free of it.
        self.spent |= isinstance(reply, Lost) or monotonic() - self._started > _LIFE_SECONDS
        return reply

    def stop(self) -> None:
        """Tell the process to leave. Any match of its comes back as lost."""
        self.spent = True
        self.process.terminate()

    def close(self) -> None:
        self.stop()
        self.watchdog.close()
        self._join(_GRACE_SECONDS)
        self.process.kill()
        self._join(_GRACE_SECONDS)
        with contextlib.suppress(OSError):
            self._channel.close()
        shutil.rmtree(self._folder, ignore_errors=True)


def require_runtimes(programs: Iterable[Program], confinement: Confinement) -> None:
    """Raise unless this machine can run these programs."""
    with _runner(replace(confinement, duplicate_deals=False)) as runner:
        for entry in sorted({program.entry for program in programs}):
            runner.require(RUNTIMES[entry])
            if RUNTIMES[entry] is PYTHON:
                runner.try_packages()


def serve(channel: Channel, folder: Path, orphaned: Callable[[], None] = lambda: None) -> None:
    """Be the worker, until SIGTERM comes or the channel closes, which calls `orphaned` too."""
    jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()

    def listen() -> None:
        with contextlib.suppress(*_CLOSED):
            while True:
                jobs.put(channel.recv())
        orphaned()
        _thread.interrupt_main(signal.SIGTERM)
        jobs.put(None)

    def send(reply: Reply) -> None:
        with contextlib.suppress(OSError):  # The listener finds it closed too.
            channel.send(reply)

    runner = None
    try:
        signals.leave_on_sigterm()
        threading.Thread(target=listen, daemon=True).start()
        while job := jobs.get():
            match, held, archives = job
            try:
                runner = runner or _runner(held, folder)
                reply: Reply = _play(match, archives, runner, send)
            except ArenaError as error:
                reply = Lost(match.number, str(error))
            except Exception as error:
                log.exception("match %d failed", match.number)
                reply = Lost(match.number, f"The arena failed with {error!r}; the log has more.")
            send(reply)
    finally:
        signals.ignore_sigterm()
        if runner:
            runner.close()
        shutil.rmtree(folder, ignore_errors=True)


def _runner(held: Confinement, within: Path | None = None) -> BotRunner:
    return BotRunner(
        held.limits, held.sandboxed, held.duplicate_deals, within, held.package_versions
    )


def _play(
    match: Match, archives: Mapping[str, bytes], runner: BotRunner, send: Callable[[Reply], None]
) -> MatchResult:
    log.info("match %d starts: %s", match.number, ", ".join(match.names))
    for program in match.programs:
        if program.digest in archives:
            runner.install(program, archives[program.digest])
    result = play_match(match, runner, lambda seat: send(Overran(match.number, seat)))
    for report in result.seats:
        for fault in report.faults:
            log.info("match %d, game %d: %s", match.number, fault.game, fault.message)
    log.info("match %d ends", match.number)
    return result


class _Streams:
    """A channel over a subprocess's standard input and output."""

    def __init__(self, source: IO[bytes], sink: IO[bytes]) -> None:
        self._source = source
        self._sink = sink

    def send(self, message: object, /) -> None:
        pickle.dump(message, self._sink)
        self._sink.flush()

    def recv(self) -> Any:
        return pickle.load(self._source)

    def close(self) -> None:
        self._source.close()
        self._sink.close()


if __name__ == "__main__":
    # Not sys.stdin, whose lock a daemon thread must not hold at exit.
    serve(_Streams(open(0, "rb", closefd=False), sys.stdout.buffer), Path(sys.argv[1]))  # noqa: SIM115
