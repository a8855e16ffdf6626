"""Turns the arena's errors into Python's own."""

from arena import text
from arena.errors import ArenaError, Remedy, UsageError

_REMEDIES = {
    Remedy.SKIP_THE_SANDBOX: "to run bots that you trust without it, set ARENA_NO_SANDBOX=1.",
    Remedy.SUBMIT_BOTS: "list more.",
    Remedy.NAME_THE_BOT: "rename it.",
    Remedy.OTHER_DATABASE: "give db the path of another file.",
}


def plain(error: ArenaError) -> Exception:
    """Give a `ValueError` for what the caller gave, or else a `RuntimeError`."""
    from arena.programs.submission import RefusedError

    given = isinstance(error, UsageError | RefusedError) or error.hint is Remedy.SUBMIT_BOTS
    made = (ValueError if given else RuntimeError)(error.sentence(_REMEDIES))
    if isinstance(error, RefusedError) and error.detail:
        made.add_note(text.lines(error.detail))
    return made
