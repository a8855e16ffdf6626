"""Tells from a Python bot's files which modules it will import, without running it.

The answer is a guess, and decides only what is imported ahead of the bot. It follows the code that
`play` can reach, so tests and training code that were left in the entry don't count.
"""

import ast
import contextlib
import re
import warnings
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import PurePosixPath

from msgspec import Struct

from arena.languages.base import is_test

_PARSED_BYTES = 512 * 1024  # in all; of any further source, only the lines that import are read
_MOST_REREAD = 200_000_000
_IMPORT_LINE = re.compile(rb"^[ \t]{0,40}(?:from|import) ([\w.]{1,200})", re.MULTILINE)
_MOST_LINES, _MOST_PICKLES = 5000, 50
_LONGEST_NAME, _MOST_PARTS = 200, 8
_UNPICKLERS = {"pickle", "joblib", "cloudpickle", "dill"}
HEAD_BYTES = 16 * 1024  # all that is looked at of a file that is not source
_PICKLED_MODULE = re.compile(rb"(?:\x8c.|c)((?:[a-z_]\w{0,40}\.){1,6}\w{1,40})", re.DOTALL)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Imports(Struct):
    modules: set[str] = set()  # from outside the entry, each with the packages that it is in
    required: set[str] = set()  # those of them that it imports outside any `try`
    names: set[str] = set()  # every name and attribute that its code mentions
    own: set[str] = set()  # the entry's own modules that would hide any other of that name


def imports_of(files: Mapping[str, bytes], main: str) -> Imports:
    walk = _Walk(files, main)
    found = walk.run()
    if found.modules & _UNPICKLERS:  # Loading a pickle imports the modules of what is in it.
        pickles = (head for head in map(_head, files.values()) if head.startswith(b"\x80"))
        for head in islice(pickles, _MOST_PICKLES):
            for module in set(_PICKLED_MODULE.findall(head)):
                found.modules.update(_with_parents(module.decode()))
    return found


def own_modules(paths: Iterable[str], main: str) -> set[str]:
    """Name the modules that stand beside the main file, or at the top of the entry."""
    tops = {PurePosixPath(), PurePosixPath(main).parent}
    modules = (_module_path(path) for path in paths if path.endswith(".py") and path != main)
    return {module.name for module in modules if module.parent in tops}


class _Walk:
    def __init__(self, files: Mapping[str, bytes], main: str) -> None:
        self._files = files
        self._found = Imports(own=own_modules(files, main))
        self._bytes_left, self._lines_left = _PARSED_BYTES, _MOST_LINES
        # By name alone, wherever they are, since a bot may add its folders to `sys.path`.
        self._unread: dict[str, list[str]] = defaultdict(list)
        self._local: set[str] = set()
        for path in files:
            if path.endswith(".py") and path != main and not is_test(path):
                self._unread[_module_path(path).name].append(path)
                self._local.update(_module_path(path).parts)
        self._unused: dict[str, list[ast.AST]] = defaultdict(list)  # functions and classes
        self._pending: list[tuple[ast.AST, bool]] = []  # each with whether it is within a `try`
        self._mention("play")
        self._read(main, tried=False)

    def run(self) -> Imports:
        while self._pending:
            node, tried = self._pending.pop()
            inside: Iterable[ast.AST] = ast.iter_child_nodes(node)
            match node:
                case ast.Import(names=names):
                    for alias in names:
                        self._import(alias.name, relative=False, tried=tried)
                case ast.ImportFrom(module=module, names=names, level=level):
                    module = (module or "")[:_LONGEST_NAME]
                    for alias in names:
                        self._import(f"{module}.{alias.name}", level > 0, tried)
                case ast.Call(
                    func=ast.Name(id="__import__" | "import_module")
                    | ast.Attribute(attr="import_module"),
                    args=[ast.Constant(value=str(module)), *_],
                ):
                    self._import(module, module.startswith("."), tried)
                case ast.Name(id=name) | ast.Attribute(attr=name):
                    self._mention(name)
                case ast.If(test=test, orelse=otherwise) if _is_never_true(test):
                    inside = otherwise
                case ast.Try():
                    tried = True
            self._pending += [(child, tried) for child in inside]
        return self._found

    def _import(self, module: str, relative: bool, tried: bool) -> None:
        parts = module.split(".")[:_MOST_PARTS]
        for part in parts:
            self._mention(part)
        if relative or parts[0] in self._local:
            for path in [path for part in parts for path in self._unread.pop(part, ())]:
                self._read(path, tried)
        if not relative and parts[0] not in self._found.own:
            self._found.modules.update(_with_parents(module))
            self._found.required.update(() if tried else _with_parents(module))

    def _mention(self, name: str) -> None:
        self._found.names.add(name)
        self._pending += [(node, False) for node in self._unused.pop(name, ())]

    def _read(self, path: str, tried: bool) -> None:
        for node in self._parse(self._files.get(path, b"")):
            plain = isinstance(node, _DEFINITIONS) and not node.decorator_list
            if plain and (name := getattr(node, "name", "")) not in self._found.names:
                self._unused[name].append(node)
            else:
                self._pending.append((node, tried))

    def _parse(self, source: bytes) -> list[ast.stmt]:
        # Python 3.11 reads a whole f-string again for each of its fields.
        if len(source) <= self._bytes_left and source.count(b"{") * len(source) < _MOST_REREAD:
            self._bytes_left -= len(source)
            failures = (SyntaxError, ValueError, RecursionError, MemoryError)
            with contextlib.suppress(*failures), warnings.catch_warnings(action="ignore"):
                return ast.parse(source).body
        lines = list(islice(_IMPORT_LINE.finditer(source), self._lines_left))
        self._lines_left -= len(lines)
        return [ast.Import([ast.alias(line[1].decode())]) for line in lines]


def _is_never_true(test: ast.expr) -> bool:
    match test:
        case ast.Name(id="TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"):
            return True
        case ast.Compare(
            left=ast.Name(id="__name__"), ops=[ast.Eq()], comparators=[ast.Constant("__main__")]
        ):
            return True
    return False


def _head(content: bytes) -> bytes:
    head = content[:HEAD_BYTES]
    with contextlib.suppress(zlib.error):  # joblib compresses with zlib or gzip.
        head = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(head, HEAD_BYTES)
    return head


def _with_parents(module: str) -> Iterator[str]:
    parts = module.split(".")[:_MOST_PARTS]
    return (".".join(parts[:depth]) for depth in range(1, len(parts) + 1))


def _module_path(path: str) -> PurePosixPath:
    return PurePosixPath(path.removesuffix(".py").removesuffix("/__init__"))
