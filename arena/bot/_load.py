"""Turns a Python bot's source into its `play` function, in the sandbox or at home."""

import importlib
import linecache
import os
import random
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import FunctionType, ModuleType

from arena.bot._actions import event_loop
from arena.bot._imports import OwnModules
from arena.bot._view import View

_CO_COROUTINE = 0x80


class Bot:
    """A Python bot whose files are in `root`, and whose main file is at `path` within it.

    Tracebacks call that file `filename`, the author's name for it.
    """

    def __init__(self, root: str, path: str, filename: str, source: str) -> None:
        self.root = root
        self.filename = filename
        self.source = source
        self._path = path
        self._file = f"{root}{os.sep}{path.replace('/', os.sep)}"
        nickname = filename.rpartition("/")[2].rpartition(os.sep)[2].rpartition(".")[0]
        self.modules = OwnModules(root, self._file, nickname, self._run)

    def load(self) -> Callable[[View], object] | None:
        """Run the main file, and give its `play` if it has one."""
        lines = [f"{line}\n" for line in self.source.split("\n")]
        linecache.cache[self.filename] = (len(self.source), None, lines, self.filename)
        sys.argv = [self.filename]
        folder = self._file.rpartition(os.sep)[0]
        os.chdir(self.root if "/" in self._path and self._is_run_from_the_top(folder) else folder)
        self.modules.install()
        seed(0)
        if os.access(f"{folder}{os.sep}__init__.py", os.F_OK) and self._imports_its_package():
            # As under `python -m`, the package comes first, since it may import the main file.
            importlib.import_module(self.modules.package_of(self._file))
        play = vars(self.modules.main()).get("play")
        if isinstance(play, FunctionType) and play.__code__.co_flags & _CO_COROUTINE:
            event_loop()  # It is slow to import, and the first move should not pay.
        return play if callable(play) else None

    def _is_run_from_the_top(self, folder: str) -> bool:
        """Say whether the main file has paths that lead somewhere only from the entry's top."""
        starts = set(re.findall(r"""["'](?:\./)?([^"'/\n]+)(?=["'/])""", self.source))
        from_beside = starts.intersection(["..", *os.listdir(folder)])
        return not from_beside and not starts.isdisjoint(os.listdir(self.root))

    def _imports_its_package(self) -> bool:
        """Look at the margin only, since an import under a `try` has another to fall back on."""
        above = self._path.split("/")[:-1]
        by_name = "".join(rf"|(from|import)\s+{re.escape(name)}\b" for name in above)
        return bool(re.search(rf"(?m)^(from\s*\.{by_name})", self.source))

    def _run(self, module: ModuleType) -> None:
        if self.filename.endswith(".ipynb"):
            vars(module)["display"] = print  # A notebook has it without an import.
        exec(compile(self.source, self.filename, "exec", dont_inherit=True), vars(module))


@contextmanager
def keeping_random_state() -> Iterator[None]:
    """Afterwards, put each generator that `seed` sets back as it was."""
    # NumPy loads its generator on first use, which would be too late to seed it.
    numpy_random = getattr(sys.modules.get("numpy"), "random", None)
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        if numpy_random:
            undo.callback(numpy_random.set_state, numpy_random.get_state(legacy=False))
        if generator := getattr(sys.modules.get("torch"), "default_generator", None):
            undo.callback(generator.set_state, generator.get_state())
        yield


def seed(value: int) -> None:
    random.seed(value)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(value)
    if generator := getattr(sys.modules.get("torch"), "default_generator", None):
        generator.manual_seed(value)
