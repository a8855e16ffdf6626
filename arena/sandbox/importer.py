"""Lets a bare Python import chosen packages, and nothing else that is installed beside them.

This runs in a program's own process, or in the template that it is forked from.
"""

import contextlib
import importlib
import importlib.util
import os
import sys
import traceback
from collections.abc import Iterable, Iterator, Mapping
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import Any, NoReturn

from arena.sandbox.adapters import ADAPTERS
from arena.sandbox.packages import normalised

# Stands on `sys.path` where site-packages would, so that names are resolved in the usual order.
_ENTRY = "/<packages>"


def offer(modules: Mapping[str, str], metadata: Mapping[str, str]) -> None:
    """Make these modules importable from their files, and these distributions' metadata known."""
    finder = _ModuleFinder(modules)

    def path_hook(entry: str) -> Any:
        if entry != _ENTRY:
            raise ImportError
        return finder

    sys.path_hooks.insert(0, path_hook)
    sys.path.append(_ENTRY)
    sys.meta_path.append(_MetadataFinder(metadata))


def import_early(*modules: str) -> None:
    """Import what can be. If the program needs one that can't, its own import will say why."""
    for module in modules:
        with contextlib.suppress(Exception):
            importlib.import_module(module)


def main(*modules: str) -> NoReturn:
    """Show by the exit status whether these modules can be imported."""
    try:
        for module in modules:
            importlib.import_module(module)
    except BaseException:
        traceback.print_exc()
        sys.stderr.flush()
        os._exit(1)
    os._exit(0)


class _ModuleFinder:
    def __init__(self, modules: Mapping[str, str]) -> None:
        self._files = modules
        self._namespaces = {name[:at] for name in modules for at in _dots(name)}

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if file := self._files.get(name):
            loader = _AdaptingLoader(name, file) if name in ADAPTERS else None
            return importlib.util.spec_from_file_location(name, file, loader=loader)
        if name not in self._namespaces:
            return None
        portion = ModuleSpec(name, None)
        portion.submodule_search_locations = [_ENTRY]
        return portion


class _AdaptingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        ADAPTERS[self.name](module)


class _MetadataFinder:
    """Answers `importlib.metadata`, which could not list the folder that packages are in."""

    def __init__(self, folders: Mapping[str, str]) -> None:
        self._folders = folders

    def find_spec(self, *_: object) -> None:
        return None

    def find_distributions(self, context: Any = None) -> Iterator[object]:
        from importlib.metadata import PathDistribution
        from pathlib import Path

        wanted = getattr(context, "name", None)
        for name, folder in self._folders.items():
            if not wanted or normalised(wanted) == name:
                yield PathDistribution(Path(folder))


def _dots(name: str) -> Iterable[int]:
    return (at for at, letter in enumerate(name) if letter == ".")
