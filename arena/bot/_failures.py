"""Describes a Python bot's exception to its author: their own frames, the line and the cause."""

import os
import traceback
from types import FrameType

_ARENA = os.path.dirname(os.path.dirname(__file__)) + os.sep
_MAX_DETAIL = 6000  # With every character escaped, a report still fits one reply.


def describe(error: BaseException, home: str) -> tuple[str, str]:
    """Say where and why it failed, as in "at line 3 of a.py: KeyError: 7", with the traceback."""
    report = traceback.TracebackException.from_exception(error)
    _hide_arena_frames(report)
    where = ""
    for frame in report.stack:
        if _is_own(frame.filename, home):
            where = f" at line {frame.lineno} of {frame.filename}"
    cause = f"{type(error).__name__}: {report}".removesuffix(": ")
    if isinstance(error, SyntaxError) and _is_own(error.filename or "<>", home):
        where = f" at line {error.lineno} of {error.filename}"
        cause = f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, ModuleNotFoundError) and error.name:
        cause = (
            f"it imports {error.name}, which is not available. A bot can import the standard "
            "library, NumPy, arena.bot and the files in its own folder"
        )
    elif isinstance(error, SystemExit):
        cause = f"it called exit({'' if error.code is None else repr(error.code)})"
    elif isinstance(error, PermissionError):
        cause += " (a bot may only read its own files)"
    elif isinstance(error, RuntimeError) and "start new thread" in cause:
        cause += " (a Python bot may not have threads)"
    sentence = _tidy(f"{where}: {cause}", home)[:400].rstrip(".")
    return f"{sentence}.", _tidy("".join(report.format()), home)


def describe_stack(frame: FrameType | None, home: str) -> str:
    stack = _without_arena(traceback.extract_stack(frame))
    return _tidy("".join(["When time ran out, it was here:\n", *stack.format()]), home)


def _hide_arena_frames(report: traceback.TracebackException) -> None:
    pending = [report]
    while pending:
        link = pending.pop()
        link.stack = _without_arena(link.stack)
        pending += filter(None, [link.__cause__, link.__context__, *(link.exceptions or ())])


def _without_arena(stack: traceback.StackSummary) -> traceback.StackSummary:
    hidden = (_ARENA, "<frozen ")
    return traceback.StackSummary.from_list([f for f in stack if not f.filename.startswith(hidden)])


def _is_own(filename: str, home: str) -> bool:
    return filename.startswith(home) or not (os.path.isabs(filename) or filename.startswith("<"))


def _tidy(text: str, home: str) -> str:
    # The folder's name is random, and the same seed should give the same record.
    text = text.replace(home + os.sep, "").encode(errors="replace").decode()
    half = _MAX_DETAIL // 2
    return text if len(text) <= _MAX_DETAIL else f"{text[:half]}\n[… cut …]\n{text[-half:]}"
