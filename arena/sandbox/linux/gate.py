"""Answers an executable's requests to exec or to start a thread.

Nothing else can count threads in time: RLIMIT_NPROC is per user, and void for root.
"""

import contextlib
import errno
import fcntl
import struct
from collections.abc import Callable

from arena.sandbox.linux.syscalls import EXECVE_CALL
from arena.sandbox.process import MAX_THREADS

_RECEIVE, _SEND = 0xC0502100, 0xC0182101  # SECCOMP_IOCTL_NOTIF_*
_QUESTION = struct.Struct("=QIIi60x")  # id, thread, flags, call
_ANSWER = struct.Struct("=QqiI")  # id, value, error, flags
_CONTINUE = 1


class Gate:
    def __init__(self, listener: int) -> None:
        self.listener = listener
        self.refused_a_thread = False
        self._has_run = False

    def answer(self, count_threads: Callable[[], int]) -> None:
        with contextlib.suppress(FileNotFoundError):  # A signal withdrew the question.
            question = fcntl.ioctl(self.listener, _RECEIVE, bytes(_QUESTION.size))
            ticket, _, _, call = _QUESTION.unpack(question)
            if call == EXECVE_CALL:
                # Only the arena's own exec: one from a later thread would shed the signal
                # that ends the process when the arena dies.
                error = errno.EPERM if self._has_run else 0
            elif count_threads() < MAX_THREADS:
                error = 0
            else:
                error, self.refused_a_thread = errno.EAGAIN, True
            answer = _ANSWER.pack(ticket, 0, -error, 0 if error else _CONTINUE)
            fcntl.ioctl(self.listener, _SEND, answer)
            self._has_run = True
