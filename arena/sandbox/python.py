"""The parts of this Python installation that a program gets."""

import importlib.util
import sys
import sysconfig
from functools import cache
from pathlib import Path

from arena.errors import MachineError

PYTHON_ENV = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}
_NOT_THE_LIBRARY = {"site-packages", "dist-packages", "test", "idlelib", "sitecustomize.py"}


@cache
def package_folder(name: str) -> Path:
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        raise MachineError(f"The package {name} is missing; install the arena again.")
    return Path(spec.origin).parent


def library_folder() -> Path:
    return Path(sysconfig.get_path("stdlib"))


@cache
def python_files() -> tuple[str, ...]:
    """The standard library and NumPy.

    The library is listed entry by entry because other packages often sit inside its folder.
    """
    numpy = package_folder("numpy")
    paths = [path for path in library_folder().iterdir() if path.name not in _NOT_THE_LIBRARY]
    paths += [numpy, numpy.with_name("numpy.libs")]
    paths += [Path(entry) for entry in sys.path if entry.endswith("lib-dynload")]
    if sys.base_exec_prefix != "/usr":  # A Python of its own may bring shared libraries.
        paths += Path(sys.base_exec_prefix, "lib").glob("*.so*")
    return tuple(sorted(map(str, paths)))
