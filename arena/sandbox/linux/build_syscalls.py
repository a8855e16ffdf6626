"""The seccomp allowlist for a build: an executable's, with processes and files added.

A build can send no signal and can't leave its process group, by which the arena finds and ends it.
"""

import errno
import socket
import stat
from functools import cache

import pyseccomp as seccomp
from pyseccomp import EQ, MASKED_EQ, Arg

from arena.sandbox.linux.syscalls import (
    _FOR_EXECUTABLES,
    _HARMLESS,
    _SOCK_TYPE,
    _compiled,
    _conditional,
)

_STARTS = ("clone", "fork", "vfork")
_RENAMES = ("rename", "renameat", "renameat2")
# Landlock judges each of these that takes a path.
_FOR_BUILDS = "execve fork vfork wait4 waitid pwrite64 ftruncate unlink unlinkat rmdir"
# Compilers make these calls, and need nothing of them. Some could reach any file or process.
_PRETENDED = """
    chmod fchmod fchmodat utimensat flock fsync fdatasync msync sched_getparam sched_getscheduler
"""
# Callers fall back to others. The first two hide their flags behind a pointer.
_ABSENT = "clone3 openat2 copy_file_range sendfile"
_CLONE_NAMESPACES, _CLONE_PARENT, _CLONE_FILES, _CLONE_THREAD = 0x7E02_0000, 0x8000, 0x400, 0x10000


def _number(name: str) -> int:
    return int(seccomp.resolve_syscall(seccomp.Arch.NATIVE, name))


START_CALLS = frozenset(map(_number, _STARTS))
RENAME_CALL = _number("rename")


@cache
def program() -> bytes:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    rules.set_attr(seccomp.Attr.ACT_BADARCH, seccomp.KILL_PROCESS)
    for name in (*f"{_HARMLESS} {_FOR_EXECUTABLES} {_FOR_BUILDS}".split(), *_RENAMES):
        _add(rules, seccomp.ALLOW, name)
    for name, args in _conditional():
        _add(rules, seccomp.ALLOW, name, *args)
    for name in _PRETENDED.split():
        _add(rules, seccomp.ERRNO(0), name)
    for name in _ABSENT.split():
        _add(rules, seccomp.ERRNO(errno.ENOSYS), name)
    # It could take disk space that no file's size shows. Go's linker accepts only this refusal.
    _add(rules, seccomp.ERRNO(errno.EOPNOTSUPP), "fallocate")
    # A thread must share its process's descriptors, which are all that the arena looks at.
    judged = _CLONE_NAMESPACES | _CLONE_PARENT | _CLONE_FILES | _CLONE_THREAD
    for flags in (0, _CLONE_FILES | _CLONE_THREAD):
        _add(rules, seccomp.ALLOW, "clone", Arg(0, MASKED_EQ, judged, flags))
    # No folder may be closed to the arena, which has to measure it.
    for name, mode in (("mkdir", 1), ("mkdirat", 2)):
        _add(rules, seccomp.ALLOW, name, Arg(mode, MASKED_EQ, stat.S_IRWXU, stat.S_IRWXU))
    # Java and Node.js use the first kind as a pipe, and Rust the second. Neither can be redirected.
    for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):
        pair = Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, _SOCK_TYPE, kind)
        _add(rules, seccomp.ALLOW, "socketpair", *pair)
    _add(rules, seccomp.ALLOW, "recvfrom")
    return _compiled(rules)


@cache
def gate_program(with_renames: bool) -> bytes:
    """Compile the filter that makes a build ask the arena for each process and thread."""
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for name in _STARTS + (_RENAMES[:2] if with_renames else ()):
        _add(rules, seccomp.NOTIFY, name)
    return _compiled(rules)


def _add(rules: seccomp.SyscallFilter, action: int, name: str, *args: Arg) -> None:
    if _number(name) >= 0:  # Not every CPU has each.
        rules.add_rule(action, name, *args)
