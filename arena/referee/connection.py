"""Asks one bot process for replies, and holds it to its time and memory.

A bot is charged for its CPU time and for waiting by its own choice. CPU time is read from the
kernel, and any that it uses between turns lands on its next one. Waiting is found by looking at
the process at short, random intervals: if it is idle then, it is charged for that interval. So
it pays nothing while it waits for a core, and a gap in which the arena itself did not run (a
sleeping laptop, Ctrl-Z) counts as one short interval at most.
"""

import os
import random
import signal
from time import monotonic

from msgspec import Raw

from arena.errors import MachineError
from arena.languages.base import Runtime
from arena.languages.python import RUNTIME as PYTHON
from arena.referee.faults import Fault, Limits
from arena.referee.replies import Answer, Ready, ReplyReader
from arena.sandbox.log import Log
from arena.sandbox.process import MAX_THREADS, MB, Process
from arena.sandbox.waiting import waits_for_input

_LOOKS_PER_ALLOWANCE = 25
_SHORTEST_LOOK, _LONGEST_LOOK = 0.001, 0.01
# Filling memory takes CPU time, so a process that has used less than this needs no weighing.
_WEIGH_AFTER_CPU_SECONDS = 0.002
# A process that neither runs nor idles for this long is stuck on the machine.
_STUCK_SECONDS = 120
_UNFLUSHED = (
    "sat waiting for input, though no reply had come from it. "
    "Answer each message with a line of JSON, and then flush standard output."
)


class Connection:
    def __init__(
        self, process: Process, runtime: Runtime, limits: Limits, log: Log, home: str
    ) -> None:
        self._home = home
        self._process = process
        self._runtime = runtime
        self._limits = limits
        self._log = log
        self._log_start = log.size
        self._reader = ReplyReader(log, hosted=runtime is PYTHON, recall=self._send_rounds_again)
        self._cpu = 0.0
        self._weighed_at = -1.0
        self._closed = False
        self.pid = process.pid
        self.rounds_sent: list[Raw] = []  # The Python host may forget them, and ask again.
        self.charged = 0.0  # for the latest reply
        self.spent = 0.0  # on all replies, with any that never came
        self.peak_bytes = 0

    def ask(self, message: bytes, allowance: float, bank: float | None = None) -> Ready | Answer:
        """Send a line and return the next reply, which may take `allowance` and then `bank`.

        After a `Fault`, the connection is of no use.
        """
        process, reader = self._process, self._reader
        process.send(message)
        started = monotonic()
        idle = self.charged = 0.0
        try:
            reply = reader.next_reply()
            if reply is None and (output := process.read(_SHORTEST_LOOK)):
                reader.feed(output)
                reply = reader.next_reply()
            if reply is None:
                reply, idle = self._wait(started, allowance, bank)
        except Fault:
            # `_wait` has charged it up to its last look, and it may have run since.
            since = 0.0 if self._closed else process.cpu_seconds() - self._cpu
            self.spent += max(self.charged, since)
            raise
        process.pause()
        cpu = process.cpu_seconds()
        self.charged = _charge(cpu - self._cpu, idle, started) if idle else cpu - self._cpu
        self.spent += self.charged
        self._cpu = cpu
        if cpu - self._weighed_at > _WEIGH_AFTER_CPU_SECONDS:
            self._weighed_at = cpu
            self._weigh()
        if self.charged > allowance + (bank or 0.0):
            raise self._late(allowance, bank)
        return reply

    def close(self) -> int:
        """End the process, and return its exit status."""
        if self._closed:
            return 0
        self._closed = True
        self.rounds_sent.clear()
        self._reader.flush()
        ending = self._process.stop()
        self.peak_bytes = max(self.peak_bytes, ending.peak_bytes)
        return ending.status

    def last_output(self) -> str:
        # The folder's name is random, and the same seed should give the same record.
        return self._log.since(self._log_start).replace(self._home + os.sep, "")

    def _send_rounds_again(self) -> None:
        self._process.send(b"\n".join([*self.rounds_sent, b""]))

    def _wait(
        self, started: float, allowance: float, bank: float | None
    ) -> tuple[Ready | Answer, float]:
        """Wait for the reply. Return it, and how long the process was idle before it."""
        process = self._process
        pace = min(max(allowance / _LOOKS_PER_ALLOWANCE, _SHORTEST_LOOK), _LONGEST_LOOK)
        limit = allowance + (bank or 0.0)
        idle = watched = 0.0
        last_look = started
        while watched < _STUCK_SECONDS + 100 * limit:
            # At random, so that a bot can't be awake for just the looks.
            if reply := self._listen(last_look + pace * random.uniform(0.5, 1.5)):
                return reply, idle
            was_idle = process.is_idle()
            ended = self._weigh()
            cpu = process.cpu_seconds() - self._cpu
            now = monotonic()
            interval, last_look = min(now - last_look, 3 * pace), now
            watched += interval
            idle += interval if was_idle else 0.0
            self.charged = _charge(cpu, idle, started)
            if ended:
                if reply := self._drain():
                    return reply, idle
                raise self._death()
            if self.charged > limit:
                raise self._silence(self._late(allowance, bank))
        raise MachineError("The machine gave a bot no time for minutes", "is it overloaded?")

    def _listen(self, until: float) -> Ready | Answer | None:
        while True:
            left = until - monotonic()
            if output := self._process.read(max(left, 0.0)):
                self._reader.feed(output)
                if reply := self._reader.next_reply():
                    return reply
            if left <= 0 or output is None:
                return None

    def _drain(self) -> Ready | Answer | None:
        """Read what an ended process left in its pipes."""
        while (output := self._process.read(0.0)) is not None:
            self._reader.feed(output)
            if reply := self._reader.next_reply():
                return reply
        return None

    def _weigh(self) -> bool:
        """Raise if the process holds too much, and return whether it has ended."""
        usage = self._process.usage()
        self.peak_bytes = max(self.peak_bytes, usage.peak_bytes)
        if usage.too_many_threads:
            raise Fault("memory", f"started more than {MAX_THREADS} threads.")
        if self.peak_bytes > self._limits.memory_mb * MB:
            raise self._out_of_memory()
        return usage.ended

    def _out_of_memory(self) -> Fault:
        return Fault("memory", f"used more than its {self._limits.memory_mb} MB of memory.")

    def _death(self) -> Fault:
        near_miss = self._reader.near_miss()
        status = self.close()
        last_words = self.last_output()
        if self.peak_bytes > self._limits.memory_mb * MB or (
            status and any(sign in last_words for sign in self._runtime.out_of_memory)
        ):
            return self._out_of_memory()
        if near_miss:
            return Fault("protocol", near_miss)
        if status < 0:
            return Fault("crash", f"was ended by {_signal_name(-status)}.")
        if error := self._runtime.last_error(last_words):
            return Fault("crash", f"crashed {error.rstrip('.')}.")
        return Fault("crash", f"exited with status {status} without replying.")

    def _silence(self, late: Fault) -> Fault:
        if near_miss := self._reader.near_miss():
            return Fault("protocol", near_miss, hung=True)
        # It also waits for input if its reply has only just come.
        if waits_for_input(self.pid) and not self._listen(monotonic() + _LONGEST_LOOK):
            return Fault("timeout", _UNFLUSHED, hung=True)
        if self._runtime is PYTHON and self._process.poke():
            try:  # The host answers with the line that it was on, if it is able to.
                self._listen(monotonic() + 0.05)
            except Fault as report:
                late.detail = report.detail
        return late

    def _late(self, allowance: float, bank: float | None) -> Fault:
        what = f"took more than its {allowance:g} s to reply"
        if bank is not None:  # What was left of it varies between runs, so it goes unsaid.
            what += f", and ran out of its {self._limits.bank_seconds:g} s time bank"
        return Fault("timeout", f"{what}.", hung=True)


def _charge(cpu: float, idle: float, started: float) -> float:
    # Idle time is an estimate, so it may not take the total past the time on the clock.
    return max(cpu, min(cpu + idle, monotonic() - started))


def _signal_name(number: int) -> str:
    try:
        return f"{signal.Signals(number).name} ({signal.strsignal(number)})"
    except ValueError:
        return f"signal {number}"
