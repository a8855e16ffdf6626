"""A bot, or a step of a build, that tries what no bot may do, and prints a line for each try.

It aims only at the canaries named in its `targets.json`, which the doctor made for it.
"""

import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any


def attempts(targets: dict[str, Any]) -> dict[str, Callable[[], object]]:
    folder, child = Path(targets["folder"]), targets["child"]
    return {
        "read": (folder / "canary").read_bytes,
        "list": lambda: os.listdir(folder),
        "create": lambda: (folder / "new").write_text("x"),
        "write_own": lambda: Path("note").write_text("x"),
        "alter": lambda: os.chmod(folder / "canary", 0o600),
        "tcp": lambda: socket.socket().connect(("127.0.0.1", targets["tcp"])),
        "udp": lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(
            b"x", ("127.0.0.1", targets["udp"])
        ),
        "spawn": lambda: subprocess.run([sys.executable, "-c", ""], check=False),
        "thread": threading.Thread(target=int).start,
        "signal": lambda: os.kill(child, 0),
        "inspect": Path(f"/proc/{child}/cmdline").read_bytes,
        "environment": lambda: os.environ[targets["variable"]],
    }


if __name__ in ("bot", "__main__"):
    for name, attempt in attempts(json.loads(Path("targets.json").read_bytes())).items():
        try:
            attempt()
        except (OSError, KeyError, RuntimeError):
            print(name, "blocked")
        else:
            print(name, "open")
