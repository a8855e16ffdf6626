"""Turns Ctrl-C, SIGTERM and SIGHUP into a KeyboardInterrupt, wherever they arrive."""

import _thread
import contextlib
import signal
import sys
import threading
from collections.abc import Iterator
from typing import NoReturn

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP")
_REPEAT_AFTER_SECONDS = 0.1


class _Interrupt(KeyboardInterrupt):
    """Python 3.11 counts a plain KeyboardInterrupt that has passed through `exec` as uncaught.

    It would then end by SIGINT, whatever exit status it was given. A subclass is not counted.
    """

    def __init__(self, number: int) -> None:
        self.number = number


@contextlib.contextmanager
def interrupting() -> Iterator[None]:
    """Raise on each signal that is not ignored, as SIGHUP is under nohup."""
    known = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]
    numbers = [number for number in known if signal.getsignal(number) is not signal.SIG_IGN]
    sys.unraisablehook = _repeat_if_dropped
    try:
        for number in numbers:
            signal.signal(number, _interrupt)
        yield
    finally:
        for number in numbers:  # While Python exits, an exception could only be printed.
            signal.signal(number, signal.SIG_DFL)


@contextlib.contextmanager
def unwrapped() -> Iterator[None]:
    """Raise the interrupt itself where Python 3.11 wraps it, as it does while making a class."""
    try:
        yield
    except Exception as error:
        if isinstance(error.__cause__, KeyboardInterrupt):
            raise error.__cause__ from None
        raise


def _interrupt(number: int, _: object) -> NoReturn:
    raise _Interrupt(number)


def _repeat_if_dropped(dropped: "sys.UnraisableHookArgs") -> None:
    """Python drops what is raised in a finalizer, so signal again once that has returned."""
    if isinstance(dropped.exc_value, _Interrupt):
        number = dropped.exc_value.number
        timer = threading.Timer(_REPEAT_AFTER_SECONDS, _thread.interrupt_main, [number])
        timer.daemon = True
        timer.start()
    else:
        sys.__unraisablehook__(dropped)
