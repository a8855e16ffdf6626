"""The messages that the launcher, a template and a new child send to each other."""

import struct

from msgspec import Struct

# The filter is compiled once, with this in place of each child's process id.
OWN_PID = 0x7A5C_3E91

# To the template: 0 with the child's descriptors to fork, or a child's id to kill and reap it.
REQUEST = struct.Struct("i")
# From the template: a new id and 0, minus errno and 0, or a wait status and peak memory in KiB.
ANSWER = struct.Struct("iq")
CHILD_DESCRIPTORS = 5  # input, output, errors, the Landlock ruleset, the socket for the order
MAX_ORDER_BYTES = 128 * 1024
# From a child: an executable first sends its gate's listener. Any other words are an error's.
GATED, CONFINED = b"gated", b"confined"


class Order(Struct, frozen=True, array_like=True):
    """Tells a new child what to run and how to confine itself.

    It goes straight to the child, so that the template learns nothing that a later child sees.
    """

    home: str
    argv: tuple[str, ...]
    module: str | None
    env: dict[str, str]
    address_space: int
    seccomp_call: int
    seccomp_program: bytes
    gate_program: bytes | None  # for an executable
