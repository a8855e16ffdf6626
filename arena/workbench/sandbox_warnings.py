"""Reads a Python bot's source for what the sandbox would refuse, where there is none to ask."""

import ast
import sys
from collections.abc import Iterator
from pathlib import PurePosixPath

from arena.programs.program import unpack
from arena.programs.submission import Submission

_PROCESSES, _THREADS = "start a process", "start a thread"
_NETWORK, _WRITING = "use the network", "write a file"
_MODULES = {
    **dict.fromkeys(("subprocess", "multiprocessing"), _PROCESSES),
    **dict.fromkeys(("threading", "_thread", "concurrent"), _THREADS),
    **dict.fromkeys(("socket", "http", "urllib.request", "asyncio", "smtplib"), _NETWORK),
    **dict.fromkeys(("tempfile", "shelve", "dbm"), _WRITING),
}
_CALLS = {
    **dict.fromkeys(("system", "popen", "fork"), _PROCESSES),
    **dict.fromkeys(("write_text", "write_bytes", "mkdir", "makedirs"), _WRITING),
}


def find(bot: Submission) -> Iterator[str]:
    if bot.program.entry != "bot.py":
        return
    files = unpack(bot.archive)
    own = {PurePosixPath(path).parts[0].removesuffix(".py") for path in files}
    for path, content in sorted(files.items()):
        try:
            tree = ast.parse(content) if path.endswith(".py") else ast.Module([], [])
        except (SyntaxError, ValueError, RecursionError):  # The trial says so, if it matters.
            continue
        name = bot.program.filename if path == "bot.py" else path
        found = {
            (node.lineno, trouble)
            for node in ast.walk(tree)
            if isinstance(node, ast.Import | ast.ImportFrom | ast.Call)
            for trouble in _troubles(node, own)
        }
        yield from (f"Line {line} of {name} {trouble}." for line, trouble in sorted(found))


def _troubles(node: ast.Import | ast.ImportFrom | ast.Call, own: set[str]) -> Iterator[str]:
    if isinstance(node, ast.Call):
        if deed := _deed(node):
            yield f"seems to {deed}, which the sandbox forbids"
        return
    if isinstance(node, ast.ImportFrom) and node.level:
        return
    prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
    for module in (prefix + alias.name for alias in node.names):
        top, two = module.partition(".")[0], ".".join(module.split(".")[:2])
        if top in own or top == "numpy" or two == "arena.bot":
            continue
        if top not in sys.stdlib_module_names:
            yield f"imports {two if top == 'arena' else top}, which bots don't get in the sandbox"
        elif deed := _MODULES.get(top) or _MODULES.get(two):
            yield f"imports {top}, but in the sandbox a bot can't {deed}"


def _deed(call: ast.Call) -> str | None:
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    if name != "open":
        return _CALLS.get(name) if isinstance(call.func, ast.Attribute) else None
    # The mode comes second to `open`, and first to a path's method.
    modes = call.args[isinstance(call.func, ast.Name) :][:1]
    modes += [word.value for word in call.keywords if word.arg == "mode"]
    written = (str(mode.value) for mode in modes if isinstance(mode, ast.Constant))
    return (
        _WRITING
        if any(set(m) <= set("rwxabt+") and set(m) & set("wxa+") for m in written)
        else None
    )
