"""A waiting Python process that forks and confines children, far faster than starting Python.

A child can read all that it inherits, so the template is started by exec and never sees a seed,
a message or a bot's files. It has one thread. It reaps a child only when asked, so that the id
stays the launcher's to signal. When the launcher goes, it exits, and the kernel kills the children.
"""

import gc
import os
import resource
import signal
import socket
import struct
import sys
from typing import NoReturn

import msgspec

from arena.sandbox.linux import kernel, landlock
from arena.sandbox.linux.order import (
    ANSWER,
    CHILD_DESCRIPTORS,
    CONFINED,
    GATED,
    MAX_ORDER_BYTES,
    OWN_PID,
    REQUEST,
    Order,
)

_LIMITS = {
    resource.RLIMIT_CORE: 0,
    resource.RLIMIT_FSIZE: 0,
    resource.RLIMIT_MEMLOCK: 0,
    resource.RLIMIT_NOFILE: 64,
    resource.RLIMIT_SIGPENDING: 1024,
}
_STACK_BYTES = 8 * 1024 * 1024
_OWN_PID = struct.pack("I", OWN_PID)
_decode_order = msgspec.msgpack.Decoder(Order).decode


def serve(control_descriptor: int) -> NoReturn:
    control = socket.socket(fileno=control_descriptor)
    template = os.getpid()
    for limit, value in _LIMITS.items():
        kernel.lower_limit(limit, value)
    # A bot may raise this one, since its stack counts as memory like any other.
    _, most = resource.getrlimit(resource.RLIMIT_STACK)
    usual = _STACK_BYTES if most == resource.RLIM_INFINITY else min(_STACK_BYTES, most)
    resource.setrlimit(resource.RLIMIT_STACK, (usual, most))
    # How the arena itself was started must not change how a bot behaves.
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    sys.dont_write_bytecode = True
    gc.freeze()  # Otherwise each child's collector would copy every inherited page.
    while True:
        request, descriptors, _, _ = socket.recv_fds(control, REQUEST.size, CHILD_DESCRIPTORS)
        if not request:
            os._exit(0)
        (pid,) = REQUEST.unpack(request)
        control.send(_reap(pid) if pid else _fork(template, descriptors))


def _reap(pid: int) -> bytes:
    os.kill(pid, signal.SIGKILL)
    _, status, usage = os.wait4(pid, 0)
    return ANSWER.pack(status, usage.ru_maxrss)


def _fork(template: int, descriptors: list[int]) -> bytes:
    try:
        pid = os.fork()
    except OSError as error:
        pid = -(error.errno or 1)
    if pid == 0:
        try:
            _run(_confine(template, descriptors))
        finally:
            os._exit(127)
    for descriptor in descriptors:
        os.close(descriptor)
    return ANSWER.pack(pid, 0)


def _confine(template: int, descriptors: list[int]) -> Order:
    # A child copies each page that it touches, so this keeps to the plainest calls.
    *pipes, ruleset, channel = descriptors
    try:
        order = _decode_order(os.read(channel, MAX_ORDER_BYTES))
        os.setsid()
        kernel.signal_on_parent_death(signal.SIGKILL)
        if os.getppid() != template:
            os._exit(1)
        os.chdir(order.home)
        for standard, pipe in enumerate(pipes):
            os.dup2(pipe, standard)
        kernel.lower_limit(resource.RLIMIT_AS, order.address_space)
        landlock.restrict_self(ruleset)
        kernel.close_range(3, channel - 1)
        kernel.close_range(channel + 1)
        if order.gate_program:
            listener = kernel.load_filter(order.seccomp_call, order.gate_program, listen=True)
            _hand_over(listener, channel)
        program = order.seccomp_program.replace(_OWN_PID, struct.pack("I", os.getpid()))
        kernel.load_filter(order.seccomp_call, program, listen=False)
    except Exception as error:
        os.write(channel, repr(error).encode())
        raise
    os.write(channel, CONFINED)
    os.close(channel)
    return order


def _hand_over(listener: int, channel: int) -> None:
    with socket.socket(fileno=os.dup(channel)) as sender:
        socket.send_fds(sender, [GATED], [listener])
    os.close(listener)


def _run(order: Order) -> None:
    if order.module:
        sys.modules[order.module].main(*order.argv)
        return
    try:
        os.execve(order.argv[0], order.argv, order.env)
    except OSError as error:
        os.write(2, f"The program cannot be run: {error.strerror}.\n".encode())
