"""Answers the system calls that a filter refers to the arena, such as those that start a thread.

Nothing else can count threads in time: RLIMIT_NPROC is per user, and void for root.
"""

import contextlib
import errno
import fcntl
import struct
from collections.abc import Callable
from typing import NamedTuple

from arena.sandbox.linux.syscalls import EXECVE_CALL
from arena.sandbox.process import MAX_THREADS

_RECEIVE, _SEND = 0xC0502100, 0xC0182101  # SECCOMP_IOCTL_NOTIF_*
_QUESTION = struct.Struct("=QIIi12x6Q")  # id, thread, flags, call, arguments
_ANSWER = struct.Struct("=QqiI")  # id, value, error, flags
_CONTINUE = 1


class Question(NamedTuple):
    thread: int
    call: int
    arguments: list[int]


def answer_one(listener: int, decide: Callable[[Question], int | None]) -> bool:
    """Answer a waiting question, and say whether the answer arrived.

    `decide` gives None to let the call go on, an errno to fail it, or 0 to report it done.
    """
    with contextlib.suppress(FileNotFoundError):  # A signal withdrew the question.
        asked = fcntl.ioctl(listener, _RECEIVE, bytes(_QUESTION.size))
        ticket, thread, _, call, *arguments = _QUESTION.unpack(asked)
        error = decide(Question(thread, call, arguments))
        answer = _ANSWER.pack(ticket, 0, -(error or 0), _CONTINUE if error is None else 0)
        fcntl.ioctl(listener, _SEND, answer)
        return True
    return False


class Gate:
    """Answers a bot's requests to exec or to start a thread."""

    def __init__(self, listener: int) -> None:
        self.listener = listener
        self.refused_a_thread = False
        self._has_run = False

    def answer(self, count_threads: Callable[[], int]) -> None:
        def decide(question: Question) -> int | None:
            if question.call == EXECVE_CALL:
                # Only the arena's own exec: one from a later thread would shed the signal
                # that ends the process when the arena dies.
                return errno.EPERM if self._has_run else None
            if count_threads() < MAX_THREADS:
                return None
            self.refused_a_thread = True
            return errno.EAGAIN

        self._has_run |= answer_one(self.listener, decide)
