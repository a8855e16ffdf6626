"""The script that confines itself and then becomes a step of a build.

Its input is a socket, which brings its order and takes back its gate's listener, or an error.
It imports little, because it runs for every step.
"""

import _socket
import marshal
import os
import struct
import sys
from typing import Any


def _confine(order: dict[str, Any], channel: _socket.socket) -> None:
    from arena.sandbox.linux import kernel, landlock

    os.chdir(order["cwd"])
    os.umask(0o077)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for limit, value in order["limits"].items():
        kernel.lower_limit(limit, value)
    kernel.drop_privileges()
    landlock.restrict_self(order["ruleset"])
    os.close(order["ruleset"])
    listener = kernel.load_filter(order["seccomp_call"], order["gate_program"], listen=True)
    channel.sendmsg([b"\0"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", listener))])
    os.close(listener)
    kernel.load_filter(order["seccomp_call"], order["program"], listen=False)


if __name__ == "__main__":
    sys.path.append(sys.argv[1])
    order = marshal.loads(sys.stdin.buffer.read())
    channel = _socket.socket(fileno=os.dup(0))
    try:
        _confine(order, channel)
    except Exception as error:
        os.write(channel.fileno(), repr(error).encode())
        raise
    try:
        os.execve(order["argv"][0], order["argv"], order["env"])
    except OSError as error:
        sys.exit(f"The compiler cannot be run: {error.strerror}.")
