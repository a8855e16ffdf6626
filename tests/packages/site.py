"""A site-packages folder, with tiny distributions that are laid out as pip lays them out."""

import importlib
import shutil
import textwrap
from pathlib import Path


class Site:
    def __init__(self, folder):
        self.folder = Path(folder).absolute()
        self.folder.mkdir(parents=True)

    def install(self, name, files=None, version="1.0", needs=()):
        """Install it, in place of any other version. By default it is one package, of its name."""
        self.remove(name)
        stem = name.replace("-", "_")
        files = dict(files or {f"{stem}/__init__.py": f"VERSION = {version!r}"})
        info = f"{stem}-{version}.dist-info"
        fields = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {n}" for n in needs)]
        files[f"{info}/METADATA"] = "\n".join(["Metadata-Version: 2.1", *fields, ""])
        files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
        for path, content in files.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_text(textwrap.dedent(content))
        _forget_listings()
        return self.folder / info

    def module(self, name, source, **options):
        return self.install(name, {f"{name}.py": source}, **options)

    def remove(self, name):
        for info in self.folder.glob(f"{name.replace('-', '_')}-*.dist-info"):
            for line in (info / "RECORD").read_text().splitlines():
                (self.folder / line.removesuffix(",,")).unlink()
            shutil.rmtree(info)
        _forget_listings()


def _forget_listings():
    """A folder's listing is cached by its time, which is too coarse for a test."""
    importlib.import_module("importlib.metadata").FastPath.__new__.cache_clear()
