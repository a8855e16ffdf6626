"""Tells which of the sandbox's rules an exception comes from.

The kernel says only "not permitted", and libraries turn that into errors of their own. So the
rule is read from what the bot called, and where that leaves doubt, no rule is named.
"""

import ast
import errno
import linecache
import os
import traceback
from collections.abc import Callable

from arena.bot import _forbidden
from arena.bot._forbidden import Rule

_BY_LIBRARY = {
    "multiprocessing": _forbidden.PROCESSES,
    "subprocess": _forbidden.PROCESSES,
    "socket": _forbidden.NETWORK,
    "tempfile": _forbidden.TEMPORARY,
}
_LIBRARY = os.path.dirname(ast.__file__) + os.sep
_NO_THREAD = ("can't start new thread", "unable to start watchdog thread")
_REFUSED = (errno.EPERM, errno.EACCES)


def explain(error: BaseException, root: str, is_own: Callable[[str], bool]) -> str:
    """Name the rule behind this error or its cause, and say what to do. Give "" if none is."""
    stack = traceback.extract_tb(error.__traceback__)
    own = [at for at, frame in enumerate(stack) if is_own(frame.filename)]
    called = _rule_at(stack[own[-1]], root) if own else None
    below = stack[own[-1] + 1 :] if own else stack
    rule = None
    if isinstance(error, RuntimeError) and str(error) in _NO_THREAD:
        # asyncio looks a host up in a thread.
        rule = called if called is _forbidden.NETWORK else _forbidden.THREADS
    elif isinstance(error, OSError) and (error.errno or below):
        rule = called or _rule_of_library(below) or _rule_of_path(error, root)
    elif code := getattr(error, "sqlite_errorname", ""):
        if code.startswith("SQLITE_READONLY"):
            rule = _forbidden.DATABASE
        elif code.startswith("SQLITE_CANTOPEN") and not (rule := called):
            return "A bot may open only a database that is in its folder, and may not create one"
    if rule:
        return f"A bot may not {rule.deed}. {rule.advice}"
    if isinstance(error, FileNotFoundError) and error.filename:
        return "To give a bot other files, submit the folder that holds them all"
    if isinstance(error, OSError) and error.errno in _REFUSED:
        return "A bot may only compute, print and read its own files"
    cause = error.__cause__ or getattr(error, "reason", None)  # as urllib keeps it
    is_first = isinstance(cause, BaseException) and not cause.__cause__  # A chain may be a ring.
    return explain(cause, root, is_own) if cause and is_first else ""


def _rule_at(frame: traceback.FrameSummary, root: str) -> Rule | None:
    """Give the rule that the call which this frame was making breaks, by the look of it."""
    try:
        tree = ast.parse("".join(linecache.getlines(frame.filename)))
        source = _forbidden.Source(tree, os.path.relpath(os.curdir, root).replace(os.sep, "/"))
        end = (frame.end_lineno, frame.end_colno)
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and (node.end_lineno, node.end_col_offset) == end:
                return source.rule_broken_by(node)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        pass
    return None


def _rule_of_library(frames: list[traceback.FrameSummary]) -> Rule | None:
    for frame in frames:
        top = frame.filename.removeprefix(_LIBRARY).partition(os.sep)[0].removesuffix(".py")
        if top == "logging" and frame.name == "_open":
            return _forbidden.LOGGING
        if top in _BY_LIBRARY:
            return _BY_LIBRARY[top]
    return None


def _rule_of_path(error: OSError, root: str) -> Rule | None:
    if not isinstance(error.filename, str | bytes | os.PathLike):
        return None
    path = os.path.abspath(os.fsdecode(error.filename))
    if error.errno == errno.EACCES and (path.startswith(root + os.sep) or not os.path.exists(path)):
        return _forbidden.WRITING  # It could have read the one, and would not have found the other.
    if error.errno in (errno.EACCES, errno.ENOENT) and not path.startswith(root + os.sep):
        return Rule("use a file outside its own folder, or write one", _forbidden.READING.advice)
    return None
