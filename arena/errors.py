"""What can go wrong, other than a bot. An error has a cause and, apart from it, a hint."""

import difflib
from collections.abc import Iterable, Mapping
from enum import Enum, auto


class Remedy(Enum):
    """A hint that takes a command or a flag. The command line words it, and the site omits it."""

    SUBMIT_BOTS = auto()
    SUBMIT_OR_OTHER_DATABASE = auto()
    SUBMIT_IT = auto()
    SUBMIT_FOR_OWNER = auto()
    NAME_THE_BOT = auto()
    SKIP_THE_TRIAL = auto()
    LIST_BOTS = auto()
    LIST_GAMES = auto()
    LIST_TOURNAMENTS = auto()
    SHOW_RATINGS = auto()
    START_TOURNAMENT = auto()
    START_LADDER = auto()
    RESUME = auto()
    FINISH_IT = auto()
    REQUALIFY = auto()
    RESTORE_BACKUP = auto()
    OTHER_DATABASE = auto()
    SKIP_THE_SANDBOX = auto()
    CREATE_TOKEN = auto()
    ADD_ROSTER = auto()
    CHOOSE_COLUMNS = auto()
    CHOOSE_ENCODING = auto()
    CHOOSE_ENTRY = auto()
    CHOOSE_MEASURE = auto()
    CHOOSE_TOURNAMENT = auto()
    CHOOSE_SEAT = auto()
    USE_SAVED_GAMES = auto()
    USE_CLUSTER_TLS = auto()
    USE_SITE_TLS = auto()


Hint = str | Remedy | None


class ArenaError(Exception):
    """The arena cannot do what was asked.

    With no hint, `cause` is a whole sentence. With one, it is the half before a semicolon.
    """

    def __init__(self, cause: str, hint: Hint = None) -> None:
        super().__init__(cause, hint)
        self.cause = cause
        self.hint = hint

    def __str__(self) -> str:
        return self.sentence({})

    @property
    def without_hint(self) -> str:
        return self.cause if self.hint is None else f"{self.cause}."

    def sentence(self, remedies: Mapping[Remedy, str]) -> str:
        """Join the cause and the hint, with these words for a remedy."""
        hint = remedies.get(self.hint) if isinstance(self.hint, Remedy) else self.hint
        return f"{self.cause}; {hint}" if hint else self.without_hint


class UsageError(ArenaError):
    """A flag or a setting is wrong."""


class NotFoundError(ArenaError):
    """There is nothing of the kind yet."""


class MachineError(ArenaError):
    """The arena or its machine failed. This is never a bot's fault and never reaches a rating."""


def did_you_mean(word: str, choices: Iterable[str]) -> str | None:
    """Give a hint with the choice that `word` most likely misspells, if any is close."""
    by_key = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(word.casefold(), by_key, n=1)
    return f"did you mean {by_key[close[0]]!r}?" if close else None


def unknown(kind: str, word: str, choices: Iterable[str]) -> UsageError:
    """Make the error for a word that is not one of a few fixed choices."""
    choices = list(choices)
    hint = did_you_mean(word, choices) or f"use one of {', '.join(choices)}."
    return UsageError(f"There is no {kind} {word!r}", hint)
