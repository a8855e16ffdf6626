"""One local worker: a process that plays the matches that it is sent."""

import _thread
import contextlib
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Mapping, Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn

from arena import signals
from arena.errors import ArenaError
from arena.execution.worker_log import WorkerLog
from arena.execution.workers import Archives, Conditions, Lost
from arena.programs.program import Program
from arena.programs.runtimes import RUNTIMES
from arena.records import MatchResult
from arena.referee.faults import Limits
from arena.referee.match import Match, play_match
from arena.referee.runner import BotRunner

log = logging.getLogger(__name__)


def serve(
    channel: Connection,
    conditions: Conditions,
    scratch: Path,
    worker_log: WorkerLog,
    inherited: Sequence[Connection],
    core: int | None,
) -> None:
    """Play until told to stop, or until the main process is gone."""
    for other in inherited:  # Held open, they would hide the main process's death.
        other.close()
    if core is not None:
        with contextlib.suppress(OSError):  # It is only for speed.
            os.sched_setaffinity(0, {core})
    worker_log.attach()
    _stop_with_the_main_process()
    runner = None
    try:
        while True:
            match, archives = channel.recv()
            try:
                runner = runner or open_runner(conditions, scratch)
                reply: MatchResult | Lost = play(match, archives, runner)
            except Exception as error:
                reply = lost(match, error, "--log FILE")
            channel.send(reply)
    except (EOFError, OSError):
        pass
    finally:
        close_runner(runner)
        if (parent := multiprocessing.parent_process()) and not parent.is_alive():
            worker_log.abandon()
            with contextlib.suppress(OSError):  # The last one out finds it empty.
                scratch.rmdir()


def open_runner(conditions: Conditions, within: Path | None) -> BotRunner:
    return BotRunner(conditions.limits, conditions.sandboxed, conditions.duplicate_deals, within)


def close_runner(runner: BotRunner | None) -> None:
    signal.signal(signal.SIGTERM, _ignore)
    if runner:
        runner.close()


def require_runtimes(programs: Iterable[Program], limits: Limits, sandboxed: bool) -> None:
    """Raise unless this machine can run these programs."""
    with BotRunner(limits, sandboxed) as runner:
        for entry in sorted({program.entry for program in programs}):
            runner.require(RUNTIMES[entry])


def new_archives(match: Match, installed: set[Program], archives: Archives) -> dict[str, bytes]:
    """The archives to send with a match to a worker that has `installed`, which they then join.

    It goes by program, not by digest: two bots may have the same files under different names.
    """
    new = set(match.programs) - installed
    found = {program.digest: archives(program.digest) for program in new}
    installed |= new
    return found


def play(match: Match, archives: Mapping[str, bytes], runner: BotRunner) -> MatchResult:
    log.info("match %d starts: %s", match.number, ", ".join(match.names))
    for program in match.programs:
        if program.digest in archives:
            runner.install(program, archives[program.digest])
    result = play_match(match, runner)
    for report in result.seats:
        for fault in report.faults:
            log.info("match %d, game %d: %s", match.number, fault.game, fault.message)
    log.info("match %d ends", match.number)
    return result


def lost(match: Match, error: Exception, log_name: str) -> Lost:
    if isinstance(error, ArenaError):
        return Lost(match.number, str(error))
    log.error("match %d failed", match.number, exc_info=error)
    return Lost(match.number, f"The arena failed with {error!r}; {log_name} keeps the traceback.")


def leave_on_sigterm() -> None:
    # Ctrl-C reaches the whole group, and it is for the main process to act on.
    signal.signal(signal.SIGINT, _ignore)
    signals.repeat_if_dropped(SystemExit, _leave)
    signal.signal(signal.SIGTERM, _leave)
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, _ignore)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())


def _stop_with_the_main_process() -> None:
    leave_on_sigterm()

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            _thread.interrupt_main(signal.SIGTERM)

    threading.Thread(target=watch, daemon=True).start()


def _ignore(*_: object) -> None:
    """Unlike SIG_IGN, a handler is not passed on to the bots."""


def _leave(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, _ignore)
    raise SystemExit
