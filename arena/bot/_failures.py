"""Describes a Python bot's failure to its author: their own frames, the line and the cause."""

import os
import re
import traceback
from types import FrameType, FunctionType, ModuleType

from arena.bot import _refusals
from arena.bot._imports import ROOT
from arena.bot._load import Bot

_ARENA = os.path.dirname(os.path.dirname(__file__)) + os.sep
_MAX_DETAIL = 6000  # With every character escaped, a report still fits one reply.
_MAX_SENTENCE = 450
_CELL = re.compile(r"# %% cell (\d+)")
_WRONG_ARGUMENTS = re.compile(r"\(\) (missing \d+ required|takes .*arguments?)")


def describe(error: BaseException, bot: Bot) -> tuple[str, str]:
    """Say where and why it failed, as in "at line 3 of a.py: KeyError: 7", with the traceback."""
    report = traceback.TracebackException.from_exception(error)
    _hide_arena_frames(report)
    where = ""
    for frame in report.stack:
        if _is_own(frame.filename, bot):
            where = f" at {place(frame.lineno or 0, frame.filename, bot.filename, bot.source)}"
    cause = f"{type(error).__name__}: {report}".removesuffix(": ")
    advice = ""
    if isinstance(error, SyntaxError) and error.filename and _is_own(error.filename, bot):
        where = f" at {place(error.lineno or 0, error.filename, bot.filename, bot.source)}"
        cause = f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, ModuleNotFoundError) and error.name:
        cause = f"it imports {error.name}, which is not available"
        advice = (
            "A bot can import the standard library, NumPy, arena.bot, any packages that the "
            "contest lists and the files in its own folder. If play doesn't need it, import it "
            'under `if __name__ == "__main__":`'
        )
    elif isinstance(error, SystemExit):
        cause = f"it called exit({'' if error.code is None else repr(error.code)})"
    elif isinstance(error, TypeError) and not report.stack and _WRONG_ARGUMENTS.search(cause):
        advice = "The arena passes play one argument. Write `def play(view):`"
        if owner := re.match(r"TypeError: (\w+)\.(\w+)\(\) missing", cause):
            advice += f", or for a method, `play = {owner[1]}().{owner[2]}`"
        elif owner := re.match(r"TypeError: \w+\.(\w+)\(\) takes", cause):
            advice += f", or for a method, `def {owner[1]}(self, view):`"
    else:
        advice = _refusals.explain(error, bot.root, lambda filename: _is_own(filename, bot))
    if advice and bot.filename.endswith(".ipynb"):
        advice += ". Every cell runs, so remove any that the bot doesn't need"
    sentence = _tidy(f"{where}: {cause}", bot)[: _MAX_SENTENCE - len(advice)].rstrip(".")
    return f"{sentence}.{f' {advice}.' if advice else ''}", _tidy("".join(report.format()), bot)


def describe_stack(frame: FrameType | None, bot: Bot) -> str:
    stack = _without_arena(traceback.extract_stack(frame))
    return _tidy("".join(["When time ran out, it was here:\n", *stack.format()]), bot)


def describe_missing_play(bot: Bot) -> str:
    """Say what to write in a main file that has no `play` function."""
    names = vars(bot.modules.main())
    filename = os.path.basename(bot.filename) if os.path.isabs(bot.filename) else bot.filename
    if "play" in names:
        return f"In {filename}, play is a {type(names['play']).__name__}. Write `def play(view):`."
    if line := _line_for_play(names):
        return f"Add `{line}` at the end of {filename}."
    if re.search(r"^[ \t]+(async )?def play\(|^[ \t]+play *=", bot.source, re.MULTILINE):
        return f"Move play to the top level of {filename}, out of any function or `if` block."
    return f"Define play(view) in {filename}."


def place(line: int, file: str, main: str, source: str) -> str:
    """Name a line of a file. If that is the `main` one, and a notebook, count within its cell."""
    if file == main and main.endswith(".ipynb"):
        for back, text in enumerate(reversed(source.split("\n")[:line])):
            if cell := _CELL.fullmatch(text):
                return f"line {back} of cell {cell[1]} of {file}"
    return f"line {line} of {file}"


def _line_for_play(names: dict[str, object]) -> str | None:
    """Guess which of a module's objects was meant to play, and give the line that would say so."""
    from difflib import get_close_matches

    lines = []  # with their ranks
    for name, value in reversed(names.items()):
        if isinstance(value, FunctionType):
            if get_close_matches(name.lower(), ["play"], cutoff=0.7) or name.startswith("play_"):
                lines.append((3, f"play = {name}"))
            elif value.__code__.co_varnames[: value.__code__.co_argcount] == ("view",):
                lines.append((4, f"play = {name}"))
        elif isinstance(value, ModuleType):
            if callable(vars(value).get("play")) and name != "__builtins__":
                lines.append((2, f"play = {name}.play"))
        elif isinstance(value, type):
            if hasattr(value, "play"):
                start = getattr(value, "__init__", None)
                needs = isinstance(start, FunctionType) and (
                    start.__code__.co_argcount - len(start.__defaults__ or ()) > 1
                )
                lines.append((1, f"play = {name}({'...' if needs else ''}).play"))
        elif hasattr(type(value), "play"):
            lines.append((0, f"play = {name}.play"))
    return min(lines, key=lambda line: line[0])[1] if lines else None


def _hide_arena_frames(report: traceback.TracebackException) -> None:
    pending = [report]
    while pending:
        link = pending.pop()
        link.stack = _without_arena(link.stack)
        pending += filter(None, [link.__cause__, link.__context__, *(link.exceptions or ())])


def _without_arena(stack: traceback.StackSummary) -> traceback.StackSummary:
    hidden = (_ARENA, "<frozen ")
    return traceback.StackSummary.from_list([f for f in stack if not f.filename.startswith(hidden)])


def _is_own(filename: str, bot: Bot) -> bool:
    if filename == bot.filename or filename.startswith(bot.root + os.sep):
        return True
    # Cython's frames have relative paths too.
    return not (os.path.isabs(filename) or filename.startswith("<") or ".pyx" in filename)


def _tidy(text: str, bot: Bot) -> str:
    def in_cell(found: re.Match[str]) -> str:
        where = place(int(found[1]), bot.filename, bot.filename, bot.source)
        return f'File "{bot.filename}", {where.removesuffix(f" of {bot.filename}")}'

    if bot.filename.endswith(".ipynb"):
        text = re.sub(rf'File "{re.escape(bot.filename)}", line (\d+)', in_cell, text)
    if os.path.isabs(bot.filename):
        text = text.replace(bot.filename, os.path.basename(bot.filename))
    # The folder's name is random, and the same seed should give the same record.
    text = text.replace(bot.root + os.sep, "").replace(f"{ROOT}.", "")
    text = text.encode(errors="replace").decode()
    half = _MAX_DETAIL // 2
    return text if len(text) <= _MAX_DETAIL else f"{text[:half]}\n[… cut …]\n{text[-half:]}"
