"""The `arena` command: arguments, rendering and exit statuses."""

import gc
import os
import sys

from arena import signals

INTERRUPTED = 130


def main() -> None:
    # The workers have the cores, and more threads would only spin as they waited for one.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        with signals.interrupting(), signals.unwrapped():
            gc.disable()  # What the imports make lasts to the end, so collecting only costs time.
            from arena.cli.app import arena  # here, so that Ctrl-C while it loads is quiet too

            gc.freeze()
            gc.enable()
            arena(prog_name="arena")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
