"""The script that starts a template, in a Python that has only its standard library.

Usage: boot.py CONTROL_FD MODULE,MODULE... OFFERS PACKAGE_FOLDER...

OFFERS is 1 if the launcher will first send it further packages to offer, and otherwise 0.
"""

import importlib
import importlib.util
import os
import site
import sys
from importlib.machinery import ModuleSpec


class _PackageFinder:
    """Finds the given packages without putting the folders around them on `sys.path`."""

    def __init__(self, folders: list[str]) -> None:
        self._folders = {os.path.basename(folder): folder for folder in folders}

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self._folders:
            return None
        return importlib.util.spec_from_file_location(name, f"{self._folders[name]}/__init__.py")


if __name__ == "__main__":
    control, modules, offers, *packages = sys.argv[1:]
    sys.meta_path.append(_PackageFinder(packages))
    site.setquit()
    from arena.sandbox.linux import kernel, template

    # First, so that a Python which is unreadable without privileges fails here, not in a bot.
    kernel.drop_privileges()
    for module in filter(None, modules.split(",")):
        if rehearse := getattr(importlib.import_module(module), "rehearse", None):
            rehearse()
    if int(offers):
        from arena.sandbox.linux import preload

        preload.receive(int(control))
    template.serve(int(control))
