"""The `arena` command: arguments, rendering and exit statuses."""

import gc
import signal
import sys
from typing import NoReturn

INTERRUPTED = 130


def main() -> None:
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt)
    try:
        gc.disable()  # What the imports make lasts to the end, so collecting it only costs time.
        from arena.cli.app import arena  # here, so that Ctrl-C while it loads is quiet too

        gc.freeze()
        gc.enable()
        arena(prog_name="arena")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _interrupt(*_: object) -> NoReturn:
    raise KeyboardInterrupt
