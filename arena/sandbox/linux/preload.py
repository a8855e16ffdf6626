"""Imports packages in a template, so that the programs that it forks don't each have to.

A template is not confined, and all that it holds is inherited. So the importing is done by a
thread that is confined as a program is, which Landlock and seccomp allow, and that ends before the
first fork. A package can thus read no secret, and leave no thread, writable file or shared memory
through which two programs could meet.
"""

import contextvars
import gc
import importlib
import os
import socket
import sys
import threading
import time
from typing import Any

import msgspec
from msgspec import Struct

from arena.sandbox import importer
from arena.sandbox.linux import kernel, landlock

READY = b"ready"  # Any other answer says why the template is of no use.
MAX_BYTES = 1024 * 1024


class Preload(Struct, frozen=True, kw_only=True):
    """The first message to a template that offers packages. It comes with a Landlock ruleset."""

    modules: dict[str, str]  # each one's file
    metadata: dict[str, str]  # each distribution's folder
    imports: tuple[str, ...]
    seccomp_call: int
    seccomp_program: bytes


def receive(control_descriptor: int) -> None:
    """Do as the launcher's first message says, and answer it."""
    with socket.socket(fileno=os.dup(control_descriptor)) as control:
        message, (ruleset,), _, _ = socket.recv_fds(control, MAX_BYTES, 1)
        preload = msgspec.msgpack.decode(message, type=Preload)
        importer.offer(preload.modules, preload.metadata)
        obstacle = _import_confined(preload, ruleset) if preload.imports else None
        os.close(ruleset)
        control.send(obstacle[:1000].encode(errors="replace") if obstacle else READY)


def _import_confined(preload: Preload, ruleset: int) -> str | None:
    """Import the modules, and say what went wrong if no program should be forked from here."""
    failures: list[str] = []
    context = contextvars.copy_context()
    thread_locals: list[tuple[threading.local, dict[str, Any]]] = []

    def work() -> None:
        try:
            landlock.restrict_self(ruleset)
            kernel.load_filter(preload.seccomp_call, preload.seccomp_program, listen=False)
            for module in preload.imports:
                importlib.import_module(module)
            found = [each for each in gc.get_objects() if issubclass(type(each), threading.local)]
            thread_locals.extend((each, dict(getattr(each, "__dict__", {}))) for each in found)
        except BaseException as error:
            failures.append(repr(error))

    open_before = os.listdir("/proc/self/fd")
    thread = threading.Thread(target=context.run, args=(work,))
    thread.start()
    thread.join()
    while os.path.exists(f"/proc/self/task/{thread.native_id}"):  # It outlasts `join` by a moment.
        time.sleep(0.001)
    # A module expects what it set up for the thread that imported it to be there when it is used.
    for variable, value in context.items():
        variable.set(value)
    for local, values in thread_locals:
        for name, value in values.items():
            setattr(local, name, value)
    sys.stdout.flush()
    if os.listdir("/proc/self/fd") != open_before:  # A child would find it closed.
        failures.append("it keeps a file open")
    return failures[0] if failures else None
