"""A process that referees for one thread of a Dask worker, until its input ends.

Apart from the worker it shares no interpreter lock, and can be stopped in mid-match.
Dask's workers may not use `multiprocessing`, so this is a plain subprocess.
"""

import _thread
import contextlib
import pickle
import queue
import signal
import subprocess
import sys
import threading
from pathlib import Path

from arena.execution import worker
from arena.execution.watchdog import Watchdog
from arena.execution.workers import Archives, Conditions, Lost
from arena.programs.program import Program
from arena.records import MatchResult
from arena.referee.match import Match

_GRACE_SECONDS = 5
_Job = tuple[Match, Conditions, dict[str, bytes]]  # with the archives that are new to the runner


class Runner:
    """The Dask worker's end. The runner writes bots' files within `folder`."""

    def __init__(self, folder: Path, archives: Archives) -> None:
        self._archives = archives
        self._installed: set[Program] = set()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._watchdog = Watchdog(self._process.pid, self._process.kill)

    def play(self, match: Match, conditions: Conditions) -> MatchResult | Lost:
        process = self._process
        assert process.stdin
        assert process.stdout
        archives = worker.new_archives(match, self._installed, self._archives)
        try:
            with self._watchdog.waiting():
                pickle.dump((match, conditions, archives), process.stdin)
                process.stdin.flush()
                reply: MatchResult | Lost = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            return Lost(match.number, self._watchdog.cause_of_death())
        return reply

    def close(self) -> None:
        assert self._process.stdin
        with self._watchdog.waiting(), contextlib.suppress(OSError):
            self._process.stdin.close()
        self._watchdog.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        self._process.kill()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)


def _serve(folder: Path) -> None:
    worker.leave_on_sigterm()
    jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    runner = None
    try:
        while job := jobs.get():
            match, conditions, archives = job
            try:
                runner = runner or worker.open_runner(conditions, folder)
                reply: MatchResult | Lost = worker.play(match, archives, runner)
            except Exception as error:
                reply = worker.lost(match, error, "the worker's log")
            pickle.dump(reply, sys.stdout.buffer)
            sys.stdout.buffer.flush()
    finally:
        worker.close_runner(runner)


def _listen(jobs: queue.SimpleQueue[_Job | None]) -> None:
    # Not sys.stdin, whose lock a daemon thread must not hold at exit.
    with open(0, "rb", closefd=False) as source:
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                jobs.put(pickle.load(source))
        _thread.interrupt_main(signal.SIGTERM)
        jobs.put(None)


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
