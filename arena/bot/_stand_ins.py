"""Adapts the few parts of the standard library that ask the sandbox for more than they need.

None of this grants anything: the kernel's rules are the same with it and without. Each module is
adapted as it is imported, so a bot that never uses it pays nothing.
"""

import os
import site
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from itertools import count
from types import ModuleType
from typing import Any

_USER, _HOME = "bot", "/nonexistent"  # The organiser's are none of a bot's business.
_WAL_VERSION = slice(18, 20), b"\2\2"  # in a database's header


def install() -> None:
    os.environ.update(HOME=_HOME, USER=_USER, LOGNAME=_USER)
    os.getlogin = lambda: _USER
    site.sethelper()
    site.setcopyright()
    for name, adapt in _ADAPTERS.items():
        if name in sys.modules:
            adapt(sys.modules[name])
    sys.meta_path.insert(0, _Finder())


def _adapt_mimetypes(mimetypes: Any) -> None:
    mimetypes.knownfiles.clear()  # They can be seen but not read.


def _adapt_tempfile(tempfile: Any) -> None:
    tempfile.tempdir = "/tmp"  # Otherwise it writes a file just to tell the folder's name.
    # The name shows in the refusal, and the same seed should give the same record.
    tempfile._name_sequence = map(str, count())


def _adapt_pwd(pwd: Any) -> None:
    def getpwuid(uid: int) -> object:
        return pwd.struct_passwd((_USER, "x", uid, os.getgid(), "", _HOME, "/bin/false"))

    pwd.getpwuid = getpwuid


def _adapt_mmap(module: Any) -> None:
    class mmap(module.mmap):  # type: ignore[misc]  # noqa: N801
        """Makes anonymous memory private, which is the same to a process that has no children.

        Shared memory would escape the memory limit.
        """

        def __new__(cls, fileno: int, length: int, *args: int, **options: int) -> Any:
            options.update(zip(("flags", "prot", "access", "offset"), args, strict=False))
            if fileno == -1:
                if options.pop("access", None) == module.ACCESS_READ:
                    options["prot"] = module.PROT_READ
                flags = options.get("flags", 0)
                options["flags"] = flags & ~module.MAP_SHARED | module.MAP_PRIVATE
            return super().__new__(cls, fileno, length, **options)

    module.mmap = mmap


def _adapt_sqlite(sqlite: Any) -> None:
    from urllib.parse import quote, unquote

    real_connect = sqlite.connect

    def connect(database: Any, *args: Any, **options: Any) -> Any:
        path = name = os.fsdecode(database)
        query = ""
        if options.get("uri") and name.startswith("file:"):
            path, _, query = name.removeprefix("file:").partition("?")
            path = unquote(path)
        # To read a database in WAL mode, SQLite would make a log and a shared index beside it.
        has_log = False
        if _is_in_wal_mode(path):
            has_log = os.path.exists(f"{path}-wal")  # `immutable` would ignore what it holds.
            how = "vfs=unix-none" if has_log else "immutable=1"
            database, options["uri"] = f"file:{quote(path)}?{query}&{how}", True
        connection = real_connect(database or ":memory:", *args, **options)
        execute = sqlite.Cursor(connection).execute
        if has_log:
            execute("PRAGMA locking_mode = EXCLUSIVE")  # which keeps the index in memory
        execute("PRAGMA temp_store = MEMORY")  # for large sorts and temporary tables
        return connection

    sqlite.connect = connect


def _is_in_wal_mode(path: str) -> bool:
    where, version = _WAL_VERSION
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(where.stop)[where] == version
    except OSError:
        return False


_ADAPTERS: dict[str, Callable[[Any], None]] = {
    "_sqlite3": _adapt_sqlite,
    "mimetypes": _adapt_mimetypes,
    "mmap": _adapt_mmap,
    "pwd": _adapt_pwd,
    "tempfile": _adapt_tempfile,
}


class _Finder:
    def __init__(self) -> None:
        self._library = ("built-in", *sys.path)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        if name not in _ADAPTERS:
            return None
        specs = (finder.find_spec(name, path) for finder in sys.meta_path if finder is not self)
        spec: Any = next(filter(None, specs), None)
        if spec and (spec.origin or "").startswith(self._library):  # and so not the bot's own
            spec.loader = _Loader(spec.loader)
        return spec  # type: ignore[no-any-return]


class _Loader:
    def __init__(self, real: Any) -> None:
        self._real = real

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def exec_module(self, module: ModuleType) -> None:
        self._real.exec_module(module)
        _ADAPTERS[module.__name__](module)
