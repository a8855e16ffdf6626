"""Turns the arena's errors into Python's own."""

import contextlib
from collections.abc import Iterator

from arena import text
from arena.errors import ArenaError, Remedy, UsageError

_REMEDIES = {
    Remedy.SKIP_THE_SANDBOX: "to run bots that you trust without it, set ARENA_NO_SANDBOX=1.",
    Remedy.SUBMIT_BOTS: "list more.",
    Remedy.NAME_THE_BOT: "rename it.",
}


@contextlib.contextmanager
def plain_errors() -> Iterator[None]:
    """Raise `ValueError` for what the caller gave, and `RuntimeError` for what the machine did."""
    from arena.programs.submission import RefusedError

    try:
        yield
    except ArenaError as error:
        given = isinstance(error, UsageError | RefusedError) or error.hint is Remedy.SUBMIT_BOTS
        kind = ValueError if given else RuntimeError
        plain = kind(error.sentence(_REMEDIES))
        if isinstance(error, RefusedError) and error.detail:
            plain.add_note(text.lines(error.detail))
        raise plain from None
