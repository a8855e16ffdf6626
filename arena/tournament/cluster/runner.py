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

from arena.records import MatchResult
from arena.referee.match import Match
from arena.tournament import worker
from arena.tournament.workers import Conditions, Lost

_GRACE_SECONDS = 5
_Job = tuple[Match, Conditions]


class Runner:
    """The Dask worker's end. `archives` is a folder of programs' files, named by digest."""

    def __init__(self, archives: Path) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(archives)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def play(self, match: Match, conditions: Conditions) -> MatchResult | Lost:
        process = self._process
        assert process.stdin
        assert process.stdout
        try:
            pickle.dump((match, conditions), process.stdin)
            process.stdin.flush()
            reply: MatchResult | Lost = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            return Lost(match.number, "Its referee was killed; is the machine short of memory?")
        return reply

    def close(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        self._process.kill()
        self._process.wait()


def _serve(archives: Path) -> None:
    worker.leave_on_sigterm()
    jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    stage = None
    installed: set[str] = set()
    try:
        while job := jobs.get():
            match, conditions = job
            try:
                stage = stage or worker.open_stage(conditions, archives)
                new = {program.digest for program in match.programs} - installed
                installed |= new
                files = {digest: (archives / digest).read_bytes() for digest in new}
                reply: MatchResult | Lost = worker.play(match, files, stage)
            except Exception as error:
                reply = worker.lost(match, error, "the worker's log")
            pickle.dump(reply, sys.stdout.buffer)
            sys.stdout.buffer.flush()
    finally:
        worker.close_stage(stage)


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
