"""Reads a Python bot's source for what the sandbox would refuse, where there is none to ask.

It reads only what the bot can reach: the files that it imports, less their blocks under
`if __name__ == "__main__":` and the functions that only those blocks use.
"""

import ast
import posixpath
import re
import sys
from collections.abc import Iterable, Iterator

from arena.bot._failures import place
from arena.bot._forbidden import Source
from arena.programs.program import unpack
from arena.programs.submission import Submission
from arena.sandbox import packages

_NEVER_TRUE = re.compile(
    r"(__name__ == '__main__'|'__main__' == __name__|(typing\.)?TYPE_CHECKING)( and .*)?"
)
_CATCHES_IMPORT = re.compile(r"\b(ImportError|ModuleNotFoundError|Exception)\b")
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def find(bot: Submission, listed: tuple[str, ...]) -> Iterator[str]:
    """Give a sentence for each trouble. `listed` are the packages that bots may import."""
    if bot.program.entry != "bot.py":
        return
    files, main = unpack(bot.archive), bot.program.main
    source = files[main].decode(errors="replace")
    modules = packages.top_modules(packages.find(listed).values())
    for path, line, trouble in _Reader(files, main, modules).troubles():
        name = bot.program.filename if path == main else path
        yield f"L{place(line, name, bot.program.filename, source)[1:]} {trouble}."


class _Reader:
    def __init__(self, files: dict[str, bytes], main: str, modules: set[str]) -> None:
        self._files = {path: content for path, content in files.items() if path.endswith(".py")}
        self._main = main
        self._folder = posixpath.dirname(main)
        self._modules = {*sys.stdlib_module_names, "__main__", "bot", "msgspec", "numpy", *modules}
        self._sources: dict[str, Source] = {}
        self._pending: list[tuple[str, ast.AST, bool]] = []  # and whether an import may fail
        self._set_aside: list[tuple[str, _Function]] = []  # until the bot is seen to use them
        self._used = {"play"}

    def troubles(self) -> list[tuple[str, int, str]]:
        found = set()
        self._open(self._main)
        while self._pending or self._take_up_used():
            path, node, optional = self._pending.pop()
            self._used.update(_names_in([node]))
            if isinstance(node, ast.Import | ast.ImportFrom):
                for module in self._follow(path, node):
                    if not optional:
                        trouble = f"imports {module}, which bots don't get in the sandbox"
                        found.add((path, node.lineno, trouble))
            elif isinstance(node, ast.Call | ast.ClassDef) and (
                rule := self._sources[path].rule_broken_by(node)
            ):
                trouble = f"seems to {rule.deed}, which the sandbox forbids. {rule.advice}"
                found.add((path, node.lineno, trouble))
            guarded = node.body if isinstance(node, ast.Try) and _catches_import(node) else []
            children = node.orelse if _is_never_run(node) else ast.iter_child_nodes(node)  # type: ignore[attr-defined]
            self._pending += [(path, child, optional or child in guarded) for child in children]
        return sorted(found)

    def _open(self, path: str) -> None:
        if path in self._sources:
            return
        try:
            tree = ast.parse(self._files[path])
        except (SyntaxError, ValueError, RecursionError):  # The trial says so, if it matters.
            return
        self._sources[path] = Source(tree, self._folder)
        of_script = _functions_of_script(tree)
        self._set_aside += [(path, function) for function in of_script]
        self._pending += [(path, node, False) for node in tree.body if node not in of_script]

    def _take_up_used(self) -> bool:
        self._pending += [(path, f, False) for path, f in self._set_aside if f.name in self._used]
        self._set_aside = [(path, f) for path, f in self._set_aside if f.name not in self._used]
        return bool(self._pending)

    def _follow(self, path: str, node: ast.Import | ast.ImportFrom) -> Iterator[str]:
        """Open the bot's own files that this imports, and give the modules that it won't get."""
        prefix, level = [], 0
        if isinstance(node, ast.ImportFrom):
            prefix, level = node.module.split(".") if node.module else [], node.level
        for alias in node.names:
            parts = [*prefix, *alias.name.split(".")]
            if level:
                self._open_module("/".join(path.split("/")[:-level]), parts)
            elif not (self._open_module(self._folder, parts) or self._open_module("", parts)):
                if parts[0] in self._modules or parts[:2] in (["arena", "bot"], ["arena", "lab"]):
                    continue
                # The bot may have put another of its folders on `sys.path`.
                folders = sorted({posixpath.dirname(file) for file in self._files})
                if not any(self._open_module(folder, parts) for folder in folders):
                    yield ".".join(parts[:2]) if parts[0] == "arena" else parts[0]

    def _open_module(self, folder: str, parts: list[str]) -> bool:
        """Open a module and the packages around it, and say whether the bot has any of them."""
        stems = [posixpath.join(folder, *parts[: depth + 1]) for depth in range(len(parts))]
        paths = [stem + end for stem in stems for end in (".py", "/__init__.py")]
        for path in paths:
            if path in self._files:
                self._open(path)
        return any(file == paths[0] or file.startswith(f"{stems[0]}/") for file in self._files)


def _functions_of_script(tree: ast.Module) -> list[_Function]:
    """List the functions that the file uses when it is run as a script."""
    functions = {node.name: node for node in tree.body if isinstance(node, _Function)}
    pending: list[ast.AST] = [node for node in tree.body if _is_never_run(node)]
    found = []
    while pending:
        for name in _names_in(ast.walk(pending.pop())):
            if function := functions.pop(name, None):
                found.append(function)
                pending.append(function)
    return found


def _names_in(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.alias) and node.asname:
            yield node.name


def _is_never_run(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and bool(_NEVER_TRUE.fullmatch(ast.unparse(node.test)))


def _catches_import(node: ast.Try) -> bool:
    return any(not h.type or _CATCHES_IMPORT.search(ast.unparse(h.type)) for h in node.handlers)
