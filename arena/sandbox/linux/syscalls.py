"""The seccomp allowlist. Any call not named here fails with EPERM.

Arguments are matched by listing what is allowed, never by "not equal": the kernel ignores the
high half of an `int`, so a denied value could be dressed up as another.
"""

import errno
import fcntl
import mmap
import os
import resource
import signal
import socket
import termios
from collections.abc import Iterator
from functools import cache, partial

import pyseccomp as seccomp
from pyseccomp import EQ, LT, MASKED_EQ, Arg

from arena.sandbox.linux import kernel
from arena.sandbox.linux.order import OWN_PID


def number_of(name: str) -> int:
    """Give a call's number, which is negative if this CPU has no such call."""
    return int(seccomp.resolve_syscall(seccomp.Arch.NATIVE, name))


SECCOMP_CALL = number_of("seccomp")
EXECVE_CALL = number_of("execve")
_MEMFD_CALL = number_of("memfd_create")

HARMLESS = """
    read write readv writev pread64 lseek close close_range dup dup2 dup3
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents64 getcwd chdir fchdir
    brk munmap mremap mprotect
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack
    alarm setitimer getitimer pause restart_syscall
    poll ppoll select pselect6 futex nanosleep sched_yield
    time gettimeofday times getrusage getrlimit getrandom uname sysinfo getcpu
    getpid getppid gettid getuid geteuid getgid getegid getresuid getresgid umask
    preadv preadv2 rt_sigpending
    exit exit_group
"""
_FOR_EVENT_LOOPS = """
    pipe pipe2 eventfd2 epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
"""
# What a loader, a threads library and an event loop need.
FOR_EXECUTABLES = f"""
    arch_prctl set_tid_address set_robust_list rseq sched_getaffinity {_FOR_EVENT_LOOPS}
"""
_FCNTLS = (
    *(fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC),
    *(fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL),
)
_F_OFD_SETLK, _F_OFD_SETLKW = 37, 38  # which not every Python names
_LOCKS = (fcntl.F_SETLK, fcntl.F_SETLKW, _F_OFD_SETLK, _F_OFD_SETLKW)
_IOCTLS = (
    *(termios.TCGETS, termios.TIOCGWINSZ),
    *(termios.FIONREAD, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX),
)
# A process can't send itself KILL, TERM, STOP or CONT, so those always come from outside.
_SIGNALS = (
    *(signal.SIGUSR1, signal.SIGSEGV, signal.SIGUSR2, signal.SIGPIPE, signal.SIGALRM),
    signal.SIGURG,  # Go preempts with it
    *(32, 33),  # glibc's threads
)
# Not the CPU limit, which would be a way to have the kernel send KILL.
_OWN_LIMITS = (
    *(resource.RLIMIT_STACK, resource.RLIMIT_NOFILE, resource.RLIMIT_AS),
    *(resource.RLIMIT_DATA, resource.RLIMIT_CORE),
)
_ADVICE = (8, 14, 15)  # FREE, HUGEPAGE and NOHUGEPAGE, which not every Python names
_FIXED_CLOCKS = 16  # The clocks of other processes have negative ids.
_MAP_TYPE, _MAP_HUGETLB = 0xF, 0x40000
_CLONE_FILES, _CLONE_VFORK, _CLONE_THREAD = 0x400, 0x4000, 0x10000
_A_THREAD = Arg(
    0, MASKED_EQ, _CLONE_THREAD | _CLONE_FILES | _CLONE_VFORK, _CLONE_THREAD | _CLONE_FILES
)
SOCK_TYPE = 0xF


@cache
def program(executable: bool) -> bytes:
    """Compile the filter, with `OWN_PID` where the process's id belongs."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    rules.set_attr(seccomp.Attr.ACT_BADARCH, seccomp.KILL_PROCESS)

    add = partial(add_rule, rules)
    for name in (HARMLESS + (FOR_EXECUTABLES if executable else _FOR_EVENT_LOOPS)).split():
        add(seccomp.ALLOW, name)
    for name, args in conditional():
        add(seccomp.ALLOW, name, *args)
    # Their flags are behind a pointer. ENOSYS makes libc fall back to calls that can be checked.
    add(seccomp.ERRNO(errno.ENOSYS), "clone3")
    add(seccomp.ERRNO(errno.ENOSYS), "openat2")
    # Where nobody writes, there is nothing to lock or flush, so these succeed and do nothing.
    # Another process could see a real lock, such as SQLite takes to read, or a change to the cache.
    for name in ("flock", "fsync", "fdatasync", "msync", "fadvise64"):
        add(seccomp.ERRNO(0), name)
    for command in _LOCKS:
        add(seccomp.ERRNO(0), "fcntl", Arg(1, EQ, command))
    # Java and asyncio each make a pair. A stream pair reaches only its own other end, and without
    # `sendmsg` it carries no descriptors, so it is no more than a pipe.
    stream = Arg(1, MASKED_EQ, SOCK_TYPE, socket.SOCK_STREAM)
    add(seccomp.ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX), stream)
    if executable:
        add(seccomp.ALLOW, "clone", _A_THREAD)  # These two must pass `gate_program` as well.
        add(seccomp.ALLOW, "execve")
    else:
        add(seccomp.ALLOW, "sched_getaffinity", Arg(0, EQ, 0))
        for name in ("sendto", "recvfrom"):  # With no flags and no address, they write and read.
            add(seccomp.ALLOW, name, Arg(3, EQ, 0), Arg(4, EQ, 0))
    return compiled(rules)


@cache
def gate_program() -> bytes:
    """Compile the filter that makes an executable ask the arena's `Gate` for each thread and exec.

    It is loaded first and by itself, because handing its listener to the arena takes `sendmsg`,
    which the allowlist forbids. Where two filters differ, the kernel takes the stricter answer.
    """
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    rules.add_rule(seccomp.NOTIFY, "clone")
    rules.add_rule(seccomp.NOTIFY, "execve")
    return compiled(rules)


def add_rule(rules: seccomp.SyscallFilter, action: int, name: str, *args: Arg) -> None:
    if number_of(name) >= 0:
        rules.add_rule(action, name, *args)


def compiled(rules: seccomp.SyscallFilter) -> bytes:
    with open(kernel.file_in_memory(_MEMFD_CALL), "w+b", buffering=0) as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.readall()


def conditional() -> Iterator[tuple[str, list[Arg]]]:
    for name, flags in (("open", 1), ("openat", 2)):
        # Landlock judges reading and writing. It misses the fourth access mode and, below
        # ABI 3, truncating a file that is opened to read.
        yield name, [Arg(flags, MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY)]
        yield name, [Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_WRONLY)]
        yield name, [Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_RDWR)]
    yield from (("fcntl", [Arg(1, EQ, command)]) for command in _FCNTLS)
    yield from (("ioctl", [Arg(1, EQ, command)]) for command in _IOCTLS)

    # Shared anonymous memory and huge pages would escape the memory limit.
    yield "mmap", [Arg(3, MASKED_EQ, _MAP_TYPE | _MAP_HUGETLB, mmap.MAP_PRIVATE)]
    yield "mmap", [Arg(3, MASKED_EQ, _MAP_TYPE | mmap.MAP_ANONYMOUS, mmap.MAP_SHARED)]
    yield "madvise", [Arg(2, LT, mmap.MADV_DONTNEED + 1)]
    yield from (("madvise", [Arg(2, EQ, advice)]) for advice in _ADVICE)

    for name, number in (("kill", 1), ("tkill", 1), ("tgkill", 2)):
        yield name, [Arg(0, EQ, OWN_PID), Arg(number, LT, signal.SIGKILL)]
        yield from ((name, [Arg(0, EQ, OWN_PID), Arg(number, EQ, sent)]) for sent in _SIGNALS)
    yield "prlimit64", [Arg(0, EQ, 0), Arg(2, EQ, 0)]
    yield from (("prlimit64", [Arg(0, EQ, 0), Arg(1, EQ, limit)]) for limit in _OWN_LIMITS)
    for name in ("clock_gettime", "clock_getres", "clock_nanosleep"):
        yield name, [Arg(0, LT, _FIXED_CLOCKS)]
