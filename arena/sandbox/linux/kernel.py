"""The calls that confine a process, most of which Python's `os` lacks. Each raises `OSError`.

A Python that was built against an old C library, as conda's is, has none of the newer calls and
constants, whatever the kernel that it runs on. So these go to the kernel by number.
"""

import ctypes
import os
import resource
import struct

_libc = ctypes.CDLL(None, use_errno=True)
_libc.syscall.restype = ctypes.c_long

_CLOSE_RANGE = 436
_MFD_CLOEXEC = 1
_PR_SET_PDEATHSIG = 1
_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522
_SECCOMP_SET_MODE_FILTER = 1
_SECCOMP_FILTER_FLAG_NEW_LISTENER = 8
_BPF_INSTRUCTION_BYTES = 8


def syscall(number: int, *args: int | bytes | None) -> int:
    return _checked(_libc.syscall(*_words(number, *args)))


def close_range(first: int, last: int = 2**32 - 1) -> None:
    """Close these descriptors, both ends included. `os.closerange` may try each number in turn."""
    syscall(_CLOSE_RANGE, first, last, 0)


def file_in_memory(memfd_call: int) -> int:
    return syscall(memfd_call, b"arena", _MFD_CLOEXEC)


def signal_on_parent_death(signal_number: int) -> None:
    _checked(_libc.prctl(*_words(_PR_SET_PDEATHSIG, signal_number, 0, 0, 0)))


def drop_privileges() -> None:
    """Give up every capability, for good and for all descendants.

    Root keeps its uid, because a Python under root's home is unreadable to any other.
    """
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION_3, 0))
    _checked(_libc.capset(header, bytes(24)))
    _checked(_libc.prctl(*_words(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)))


def lower_limit(limit: int, value: int) -> None:
    """Set a resource limit for good, to `value` or to its hard limit if that is lower."""
    _, hard = resource.getrlimit(limit)
    if hard != resource.RLIM_INFINITY:
        value = min(value, hard)
    resource.setrlimit(limit, (value, value))


def load_filter(seccomp_call: int, program: bytes, listen: bool) -> int:
    """Install a seccomp filter. With `listen`, return the descriptor that its questions reach."""
    address = ctypes.cast(ctypes.c_char_p(program), ctypes.c_void_p).value
    header = struct.pack("HP", len(program) // _BPF_INSTRUCTION_BYTES, address)
    flags = _SECCOMP_FILTER_FLAG_NEW_LISTENER if listen else 0
    return syscall(seccomp_call, _SECCOMP_SET_MODE_FILTER, flags, header)


def _words(*args: int | bytes | None) -> list[object]:
    return [ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args]


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
