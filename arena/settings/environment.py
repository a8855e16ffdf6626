"""What the environment's variables ask for."""

import os

from arena.errors import UsageError


def sandboxed() -> bool:
    """Say whether bots are to be confined, which they are unless someone clearly said not."""
    word = os.environ.get("ARENA_NO_SANDBOX", "").strip().casefold()
    if word not in ("", "0", "false", "no", "off", "1", "true", "yes", "on"):
        raise UsageError(f"ARENA_NO_SANDBOX cannot be {word!r}", "use 1, or unset it.")
    return word not in ("1", "true", "yes", "on")
