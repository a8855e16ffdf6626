"""Finds the parts of this Python installation that a program gets."""

import importlib.util
import os
import sys
import sysconfig
from functools import cache
from pathlib import Path

from arena.errors import MachineError
from arena.sandbox.process import Command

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
        raise MachineError(f"The package {name} is missing", "install the arena again.")
    return Path(spec.origin).parent


def library_folder() -> Path:
    return Path(sysconfig.get_path("stdlib"))


@cache
def python_files() -> tuple[str, ...]:
    """List the paths of the standard library, the data that it reads, and NumPy.

    The library is listed entry by entry because other packages often sit inside its folder.
    """
    numpy = package_folder("numpy")
    paths = [path for path in library_folder().iterdir() if path.name not in _NOT_THE_LIBRARY]
    paths += [numpy, numpy.with_name("numpy.libs")]
    paths += [Path(entry) for entry in sys.path if entry.endswith("lib-dynload")]
    zones = (sysconfig.get_config_var("TZPATH") or "").split(os.pathsep)
    paths += map(Path, filter(None, (*zones, "/usr/lib/locale")))
    if sys.base_exec_prefix != "/usr":  # A Python of its own may bring shared libraries.
        paths += Path(sys.base_exec_prefix, "lib").glob("*.so*")
    return tuple(sorted(map(str, paths)))


def python_as_executable(source: str, home: Path) -> Command:
    """Make a command that runs `source` under the rules for executables, not for Python bots."""
    return Command(
        home=str(home),
        argv=(os.path.realpath(sys.executable), "-BISc", source),
        address_space_mb=2048,
        env=(("MALLOC_ARENA_MAX", "1"), *loader_env().items()),
        readable=(str(library_folder()), *python_files()),
    )


def loader_env() -> dict[str, str]:
    """Give the environment that this Python needs to start, if it finds its own library by path."""
    given = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    own = [path for path in given if os.path.isabs(path) and any(Path(path).glob("libpython3*"))]
    return {"LD_LIBRARY_PATH": os.pathsep.join(own)} if own else {}
