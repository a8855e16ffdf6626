"""Turns a signal to stop into an exception, wherever in the code it arrives."""

import _thread
import contextlib
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from typing import NoReturn

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP")
_REPEAT_AFTER_SECONDS = 0.1


class _Interrupt(KeyboardInterrupt):
    """Python 3.11 counts a plain KeyboardInterrupt that has passed through `exec` as uncaught.

    It would then end by SIGINT, whatever exit status it was given. A subclass is not counted.
    """


@contextlib.contextmanager
def interrupting() -> Iterator[None]:
    """Raise KeyboardInterrupt on Ctrl-C, SIGTERM and SIGHUP, unless ignored, as under nohup."""
    known = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]
    numbers = [number for number in known if signal.getsignal(number) is not signal.SIG_IGN]
    repeat_if_dropped(_Interrupt, _interrupt)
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


def repeat_if_dropped(kind: type[BaseException], handler: Callable[..., NoReturn]) -> None:
    """Run `handler` again soon if it raises its `kind` in a finalizer, where Python drops it."""

    def hook(dropped: "sys.UnraisableHookArgs") -> None:
        if not isinstance(dropped.exc_value, kind):
            sys.__unraisablehook__(dropped)
            return
        signal.signal(signal.SIGTERM, handler)
        timer = threading.Timer(_REPEAT_AFTER_SECONDS, _thread.interrupt_main, [signal.SIGTERM])
        timer.daemon = True
        timer.start()

    sys.unraisablehook = hook


def leave_on_sigterm() -> None:
    """In a worker: raise SystemExit on SIGTERM, and leave Ctrl-C and a hangup to its parent."""
    signal.signal(signal.SIGINT, _ignore)
    repeat_if_dropped(SystemExit, _leave)
    signal.signal(signal.SIGTERM, _leave)
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, _ignore)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())


def take_hangup_for_sigterm() -> None:
    """Pass a hangup on as SIGTERM, to a library that stops in good order only for that."""
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))


def ignore_sigterm() -> None:
    signal.signal(signal.SIGTERM, _ignore)


@contextlib.contextmanager
def held() -> Iterator[None]:
    """Hold the signals back, in this process and in any that it starts meanwhile."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [getattr(signal, name) for name in _NAMES])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _ignore(*_: object) -> None:
    """Do nothing. Unlike SIG_IGN, a handler is not passed on to the bots."""


def _leave(*_: object) -> NoReturn:
    ignore_sigterm()
    raise SystemExit


def _interrupt(*_: object) -> NoReturn:
    raise _Interrupt
