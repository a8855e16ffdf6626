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
    FOR_EXECUTABLES,
    HARMLESS,
    SOCK_TYPE,
    add_rule,
    compiled,
    conditional,
    number_of,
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


START_CALLS = frozenset(map(number_of, _STARTS))
RENAME_CALL = number_of("rename")


@cache
def program() -> bytes:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    rules.set_attr(seccomp.Attr.ACT_BADARCH, seccomp.KILL_PROCESS)
    for name in (*f"{HARMLESS} {FOR_EXECUTABLES} {_FOR_BUILDS}".split(), *_RENAMES):
        add_rule(rules, seccomp.ALLOW, name)
    for name, args in conditional():
        add_rule(rules, seccomp.ALLOW, name, *args)
    for name in _PRETENDED.split():
        add_rule(rules, seccomp.ERRNO(0), name)
    for name in _ABSENT.split():
        add_rule(rules, seccomp.ERRNO(errno.ENOSYS), name)
    # It could take disk space that no file's size shows. Go's linker accepts only this refusal.
    add_rule(rules, seccomp.ERRNO(errno.EOPNOTSUPP), "fallocate")
    # A thread must share its process's descriptors, which are all that the arena looks at.
    judged = _CLONE_NAMESPACES | _CLONE_PARENT | _CLONE_FILES | _CLONE_THREAD
    for flags in (0, _CLONE_FILES | _CLONE_THREAD):
        add_rule(rules, seccomp.ALLOW, "clone", Arg(0, MASKED_EQ, judged, flags))
    # No folder may be closed to the arena, which has to measure it.
    for name, mode in (("mkdir", 1), ("mkdirat", 2)):
        add_rule(rules, seccomp.ALLOW, name, Arg(mode, MASKED_EQ, stat.S_IRWXU, stat.S_IRWXU))
    # Java and Node.js use the first kind as a pipe, and Rust the second. Neither can be redirected.
    for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):
        pair = Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, SOCK_TYPE, kind)
        add_rule(rules, seccomp.ALLOW, "socketpair", *pair)
    add_rule(rules, seccomp.ALLOW, "recvfrom")
    return compiled(rules)


@cache
def gate_program(with_renames: bool) -> bytes:
    """Compile the filter that makes a build ask the arena for each process and thread."""
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for name in _STARTS + (_RENAMES[:2] if with_renames else ()):
        add_rule(rules, seccomp.NOTIFY, name)
    return compiled(rules)
