"""Lets a bot import its own modules, whatever their names and however it spells the import.

Three things set this apart from `python bot.py`, and each is mended only for the bot's own files:

- The host has imported modules already, which would hide the bot's of the same names.
- A relative import needs a package, so the bot's folder is also the package `ROOT`.
- A file can then be reached by several names, and all must give the one module.
"""

import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

ROOT = "__entry__"


class OwnModules:
    """Finds the modules in a bot's folders, from `install` until `remove`."""

    def __init__(
        self, root: str, main: str, nickname: str, run: Callable[[ModuleType], None]
    ) -> None:
        """Take the paths of the bot's folder and its main file, which `run` runs in a module.

        The `nickname` is the author's name for that module.
        """
        self._root = root
        self._main = main
        self._run = run
        self._module: ModuleType | None = None
        self._last_resort = _Nicknames((nickname, "bot"), self._alias_main)
        # Those between too, since in src/kit/bot.py, `kit` is likely to be a package.
        self._folders = [main.rpartition(os.sep)[0]]
        while len(self._folders[-1]) > len(root):
            self._folders.append(self._folders[-1].rpartition(os.sep)[0])
        entries = [entry for folder in self._folders for entry in os.listdir(folder)]
        # Most bots are one file, and each page that a new process touches must be copied.
        self._is_alone = entries == ["bot.py"]
        self._names = {entry.partition(".")[0] for entry in entries}
        self._first_names: dict[str, str] = {}  # by file
        self._given = {ROOT}
        self._displaced: dict[str, ModuleType] = {}

    def install(self) -> None:
        sys.path[:0] = self._folders
        sys.meta_path.append(self._last_resort)
        if self._is_alone:
            return
        # Built-in and frozen modules come first, as they do for any script.
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        self._clear_names()

    def remove(self) -> None:
        """Forget the bot's modules, and bring back those that they displaced."""
        sys.path[:] = [folder for folder in sys.path if folder not in self._folders]
        sys.meta_path[:] = [one for one in sys.meta_path if one not in (self, self._last_resort)]
        self.take_out()

    def take_out(self) -> dict[str, ModuleType]:
        """Take the bot's modules out of `sys.modules`, and bring back those that they displaced."""
        own = {name: sys.modules.pop(name) for name in self._given if name in sys.modules}
        sys.modules.update(self._displaced)
        self._displaced.clear()
        return own

    def put_back(self, own: dict[str, ModuleType]) -> None:
        """Undo `take_out`, whatever the process has imported since."""
        if not self._is_alone:
            self._clear_names()
        for name in own:
            self._displace(name)
        sys.modules.update(own)

    def claim(self, name: str) -> None:
        """Count as the bot's a module that it found by changing `sys.path` itself."""
        self._given.add(name)

    def main(self, asked_as: str = "__main__") -> ModuleType:
        """Give the main file's module, and run the file if that has not begun."""
        if self._module is None:
            self._module = sys.modules[asked_as] = self._new_main()
            self._run(self._module)
        return self._module

    def package_of(self, file: str) -> str:
        return ROOT + file[len(self._root) : file.rindex(os.sep)].replace(os.sep, ".")

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if name == ROOT:
            return self._root_spec()
        if top != ROOT and top not in self._names:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or not (spec.origin or self._root).startswith(self._root):
            return spec
        self._given.add(name)
        if spec.origin == self._main:
            return self._alias_main(name)
        if not isinstance(spec.loader, SourceFileLoader):
            return spec
        file = spec.loader.path
        first = self._first_names.get(file, name)
        if first != name and first in sys.modules:
            return _alias(name, lambda _: sys.modules[first])
        self._first_names[file] = name
        folders = spec.submodule_search_locations
        depth = name.count(".") + (folders is not None)
        if top != ROOT and _climbs(file, depth):
            spec = self._spec_in_root(name, file)
            spec.submodule_search_locations = folders
        if name in self._displaced:
            spec.loader = _Displacing(name, file, self._displaced[name])
        return spec

    def _new_main(self) -> ModuleType:
        """Make the main file's module, which is `bot` unless another of its files has that name."""
        taken = not self._is_alone and self._is_other("bot")
        module = ModuleType("__bot__" if taken else "bot")
        module.__file__ = self._main
        if not self._is_alone:
            module.__spec__ = self._spec_in_root(module.__name__, self._main)
            module.__package__ = module.__spec__.parent
            # In bot/bot.py, `bot.helper` means a module of the folder.
            namesake = self._root + self._main[self._main.rindex(os.sep) : -len(".py")]
            if os.path.isdir(namesake):
                module.__path__ = [namesake]
        # A pickle that the file wrote as a script looks for its classes in `__main__`.
        for name in (module.__name__, "__main__"):
            self._displace(name)
            self._given.add(name)
            sys.modules[name] = module
        return module

    def _is_other(self, name: str) -> bool:
        """Say whether this name is that of one of the bot's modules, other than the main file."""
        if self._main.endswith(f"{os.sep}{name}.py"):  # Only a package comes before it.
            return os.access(f"{self._main[: -len('.py')]}{os.sep}__init__.py", os.F_OK)
        return PathFinder.find_spec(name, self._folders) is not None

    def _clear_names(self) -> None:
        for name in self._names:
            if name in sys.modules:
                self._make_way(name)

    def _make_way(self, name: str) -> None:
        theirs = getattr(sys.modules[name].__spec__, "origin", None)
        own = PathFinder.find_spec(name, self._folders)
        if not own or own.origin == self._main or theirs in ("built-in", "frozen"):
            return
        # A folder with no `__init__.py` comes after any module but another such folder.
        if not own.origin and (theirs or not hasattr(sys.modules[name], "__path__")):
            return
        is_package = own.submodule_search_locations is not None
        # Python itself needs its encodings, and a process can't hold a second copy of NumPy.
        if name == "encodings" or (name == "numpy" and is_package):
            return
        # A file that imports its own name means the library's, as the sample random.py does.
        own_name = rf"(?m)^(import (\w+, *)*|from ){re.escape(name)}\b".encode()
        if own.origin and not is_package and re.search(own_name, _read(own.origin)):
            return
        self._displace(name)
        if is_package and name != "arena":  # The host knows only the moves of its own kit.
            for inner in [inner for inner in sys.modules if inner.startswith(f"{name}.")]:
                self._displace(inner)

    def _displace(self, name: str) -> None:
        if name in sys.modules:
            self._displaced.setdefault(name, sys.modules.pop(name))

    def _alias_main(self, name: str) -> ModuleSpec:
        self._given.add(name)
        return _alias(name, self.main)

    def _root_spec(self) -> ModuleSpec:
        start = os.path.join(self._root, "__init__.py")
        runs = start != self._main and os.path.isfile(start)
        spec = ModuleSpec(ROOT, _Optional(ROOT, start) if runs else None)
        spec.origin, spec.has_location = (start, True) if runs else (None, False)
        spec.submodule_search_locations = [self._root]
        return spec

    def _spec_in_root(self, name: str, file: str) -> ModuleSpec:
        spec = _SpecInRoot(name, SourceFileLoader(name, file), origin=file)
        spec.has_location = True
        spec.package = self.package_of(file)
        return spec


class _SpecInRoot(ModuleSpec):
    """Describes a module that keeps its plain name, but whose relative imports start in `ROOT`."""

    package: str

    @property
    def parent(self) -> str:
        return self.package


class _Optional(SourceFileLoader):
    """Loads the entry's own `__init__.py`, which may import its folder by a name that is gone."""

    def exec_module(self, module: ModuleType) -> None:
        with suppress(ImportError):
            super().exec_module(module)


class _Displacing(SourceFileLoader):
    """Loads a module that has taken a name from the library, and lends it the names that it lacks.

    So the library and the host go on working beside a `random.py` or a `types.py`.
    """

    def __init__(self, name: str, file: str, displaced: ModuleType) -> None:
        super().__init__(name, file)
        self._displaced = displaced

    def exec_module(self, module: ModuleType) -> None:
        folders = vars(module).get("__path__")

        def lend(name: str) -> object:
            # `from package import name` loads a module of the package only if this fails.
            if name == "__all__" or (folders and PathFinder.find_spec(name, folders)):
                raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
            return getattr(self._displaced, name)

        vars(module)["__getattr__"] = lend
        super().exec_module(module)


class _Nicknames:
    """Finds the main file by these names, when nothing else answers to them."""

    def __init__(self, names: tuple[str, ...], alias: Callable[[str], ModuleSpec]) -> None:
        self._names = names
        self._alias = alias

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return self._alias(name) if name in self._names else None


class _Alias:
    """Answers an import with a module that has another name."""

    def __init__(self, get: Callable[[str], ModuleType]) -> None:
        self._get = get

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        name = placeholder.__name__
        sys.modules[name] = self._get(name)


def _alias(name: str, get: Callable[[str], ModuleType]) -> ModuleSpec:
    loader: Any = _Alias(get)
    return ModuleSpec(name, loader)


def _climbs(file: str, depth: int) -> bool:
    """Say whether a relative import in the file reaches above the `depth` packages around it."""
    return b"from " + b"." * (depth + 1) in _read(file)


def _read(file: str) -> bytes:
    with open(file, "rb") as source:
        return source.read()
