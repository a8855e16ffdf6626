"""What can go wrong, other than a bot. Each message names the cause and the next step."""

import difflib
from collections.abc import Iterable


class ArenaError(Exception):
    """The arena cannot do what was asked."""


class UsageError(ArenaError):
    """A flag or a setting is wrong."""


class NotFoundError(ArenaError):
    """There is nothing of the kind yet."""


class MachineError(ArenaError):
    """The arena or its machine failed. This is never a bot's fault and never reaches a rating."""


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` most likely misspells, if any is close."""
    by_key = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(word.casefold(), by_key, n=1)
    return by_key[close[0]] if close else None


def unknown(kind: str, word: str, choices: Iterable[str]) -> str:
    """The sentence for a word that is not one of a few fixed choices."""
    choices = list(choices)
    guess = nearest(word, choices)
    advice = f"did you mean {guess!r}?" if guess else f"use one of {', '.join(choices)}."
    return f"There is no {kind} {word!r}; {advice}"
