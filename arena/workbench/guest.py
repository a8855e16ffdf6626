"""Runs a Python bot inside this process, unconfined, but apart from the other code in it."""

import importlib
import os
import shutil
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from arena.bot import View, _failures
from arena.bot._actions import move_for
from arena.bot._load import Bot, keeping_random_state
from arena.perudo.moves import Move
from arena.programs.program import pack, write_out
from arena.programs.source import Source
from arena.programs.submission import RefusedError

# A process has one `sys` and one working directory, so guests take turns, whatever their threads.
_TURN = threading.RLock()


class Guest:
    """Plays a bot's `play`, with modules, an import path and a working directory of its own.

    Those are in place only while the bot's code runs. Its exceptions are not caught.
    """

    def __init__(self, name: str, path: Path, source: Source) -> None:
        self.__name__ = name
        self._source = source
        root, main, filename = self._on_disk(path.resolve())
        self.bot = Bot(root, main, filename, source.files[source.main].decode())
        self._folder = root
        self._modules: dict[str, ModuleType] = {}
        self._imports = _Imports()
        self._sys = {
            "argv": [],
            "path": list(sys.path),
            "meta_path": [self._imports, *sys.meta_path],
            "path_importer_cache": {},  # A relative path in it means another folder to each bot.
            "dont_write_bytecode": True,
        }

    def __repr__(self) -> str:
        return f"<bot {self.__name__}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"{self!r} can't be copied or pickled. Load it again where it is needed.")

    def start(self) -> None:
        """Run the main file. Raises `RefusedError` if that gives no `play`."""
        files = self._source.files
        if any(b"numpy" in files[path] for path in files if self._source.is_code(path)):
            importlib.import_module("numpy.random")  # so that it is seeded, as in the sandbox
        with _TURN, keeping_random_state(), self:
            play = self.bot.load()
        if play is None:
            advice = _failures.describe_missing_play(self.bot)
            raise RefusedError(f"{self.__name__} has no play function. {advice}")
        self._play: Callable[[View], object] = play

    def __call__(self, view: View) -> Move:
        with _TURN, self:
            return move_for(self._play(view))

    def __enter__(self) -> None:
        self._swap()
        if self._modules:
            self.bot.modules.put_back(self._modules)

    def __exit__(self, *_: object) -> None:
        while self._imports.names:
            name = self._imports.names.pop()
            if self._is_own(sys.modules.get(name)):
                self.bot.modules.claim(name)
        self._modules = self.bot.modules.take_out()
        self._swap()

    def _swap(self) -> None:
        """Exchange what the process has for what is kept here."""
        folder = os.getcwd()
        os.chdir(self._folder)
        self._folder, theirs = folder, {name: getattr(sys, name) for name in self._sys}
        vars(sys).update(self._sys)
        self._sys = theirs

    def _is_own(self, module: ModuleType | None) -> bool:
        # Being in its folder is not enough, since a virtual environment may be there too.
        file = os.path.abspath(getattr(module, "__file__", None) or "")
        return file.removeprefix(self.bot.root + os.sep).replace(os.sep, "/") in self._source.files

    def _on_disk(self, path: Path) -> tuple[str, str, str]:
        """Give the bot's folder, its main file's path within that, and what to call the file.

        These are the author's own files where they can be, so that an editor's breakpoints work.
        """
        main, filename = self._source.main, self._source.filename
        if filename.endswith(".py") and (path / filename).is_file():
            return str(path), filename, str(path / filename)
        folder = Path(tempfile.mkdtemp(prefix="arena-")).resolve()
        weakref.finalize(self, _remove, folder, os.getpid())
        write_out(pack(self._source.files), folder)
        return str(folder), main, str(path) if path.suffix == ".py" else filename


class _Imports:
    """Notes each name that is imported, and leaves the finding to others."""

    def __init__(self) -> None:
        self.names: list[str] = []

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        self.names.append(name)


def _remove(folder: Path, maker: int) -> None:
    if os.getpid() == maker:  # A forked child must leave it to its parent.
        shutil.rmtree(folder, ignore_errors=True)
