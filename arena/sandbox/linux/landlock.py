"""Landlock rulesets: which files a process may open. ABI 1 is enough; later ones add depth."""

import os
import stat
import struct
from collections.abc import Iterable

from arena.sandbox.linux import kernel

EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1, 2, 4, 8
READ = READ_FILE | READ_DIR
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_MOVE_BETWEEN_FOLDERS, _TRUNCATE = 1 << 13, 1 << 14  # from ABI 2 and 3

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = 1
_PATH_BENEATH = 1
_FILE_RIGHTS_BY_ABI = {1: 13, 2: 14, 3: 15, 4: 15, 5: 16, 6: 16}
_ALL_TCP = 0b11  # from ABI 4
_ALL_SCOPES = 0b11  # signals and abstract sockets, from ABI 6


def abi() -> int:
    """Give the Landlock version to use, or 0 where there is no Landlock."""
    try:
        offered = kernel.syscall(_CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return 0
    # The variable lets the tests stand in for an older kernel.
    return min(offered, max(_FILE_RIGHTS_BY_ABI), int(os.environ.get("_ARENA_MAX_ABI", offered)))


def writing() -> int:
    """Give the rights to make, change and remove files and folders, but no links or devices."""
    rights = WRITE_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE
    return (rights | _MOVE_BETWEEN_FOLDERS | _TRUNCATE) & ((1 << _FILE_RIGHTS_BY_ABI[abi()]) - 1)


def ruleset(grants: Iterable[tuple[str, int]]) -> int:
    """Make a ruleset that allows only these rights beneath these paths, and give its descriptor."""
    version = abi()
    handled = struct.pack(
        "QQQ",
        (1 << _FILE_RIGHTS_BY_ABI[version]) - 1,
        _ALL_TCP if version >= 4 else 0,
        _ALL_SCOPES if version >= 6 else 0,
    )
    rules = kernel.syscall(_CREATE_RULESET, handled, len(handled), 0)
    try:
        for path, rights in grants:
            _grant_path(rules, path, rights)
    except OSError:
        os.close(rules)
        raise
    return rules


def restrict_self(rules: int) -> None:
    kernel.syscall(_RESTRICT_SELF, rules, 0)


def grant(rules: int, target: int, rights: int) -> None:
    """Add to a ruleset these rights beneath the file or folder that `target` has open."""
    kernel.syscall(_ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", rights, target), 0)


def _grant_path(rules: int, path: str, rights: int) -> None:
    try:
        target = os.open(path, os.O_PATH | os.O_CLOEXEC)
    except (FileNotFoundError, PermissionError):  # Systems differ in which of these they have.
        return
    try:
        if not stat.S_ISDIR(os.fstat(target).st_mode):
            rights &= ~READ_DIR
        grant(rules, target, rights)
    finally:
        os.close(target)
