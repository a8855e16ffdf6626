"""Finds the bot that a word on the command line means."""

import os
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arena import entries
from arena.bot._params import checked
from arena.errors import UsageError, did_you_mean
from arena.programs.samples import samples_by_name
from arena.programs.submission import Submission, default_name
from arena.protocol import Param
from arena.referee.declared import declared_params
from arena.referee.runner import BotRunner
from arena.settings.model import Settings
from arena.store import bots
from arena.store.database import Database


class Contender(Struct, frozen=True):
    bot: Submission
    version: int = 0  # 0 unless it comes from the database

    @property
    def name(self) -> str:
        return self.bot.name

    def renamed(self, name: str) -> "Contender":
        return replace(self, bot=replace(self.bot, name=name))

    def with_params(self, values: Mapping[str, float]) -> "Contender":
        """Give the bot as it plays with these values, which must have been checked."""
        return replace(self, bot=replace(self.bot, program=self.bot.program.with_params(values)))

    def params(self, settings: Settings, sandboxed: bool) -> dict[str, Param]:
        """Start the bot, to find out which params it declares."""
        with BotRunner(settings.limits, sandboxed) as runner:
            return declared_params(self.bot, settings.game_rules, runner)


class Finder(Struct, frozen=True):
    """Finds bots. A path wins over a submitted bot, and that over a sample."""

    open_database: Callable[[], Database | None]
    settings: Settings
    sandboxed: bool  # whether a build is confined

    def find(self, word: str) -> Contender:
        if os.path.lexists(word):
            return self._from_path(Path(word))
        word = unicodedata.normalize("NFC", word)
        known: dict[str, bots.Bot] = {}
        if database := self.open_database():
            with database.read() as tx:
                known = bots.by_name(tx)
                found = known[word].current if word in known else bots.numbered(tx, word)
                if found:
                    bots.require_files(tx, found)
                    archive = bots.archive(tx, found.program.digest)
                    return Contender(Submission(found.name, found.program, archive), found.number)
        samples = samples_by_name()
        if word in samples:
            return self._from_path(samples[word])
        guess = did_you_mean(word, [*known, *samples, *os.listdir()])
        hint = guess or f"the samples are {', '.join(samples)}."
        raise UsageError(f"{word!r} is no file, submitted bot or sample", hint)

    def find_all(
        self, words: Sequence[str], params: Mapping[str, float] | None = None
    ) -> list[Contender]:
        """Find each bot. Different bots of one name take the words that they were asked for by.

        The first bot, and no other, plays with `params`.
        """
        found = {word: self.find(word) for word in dict.fromkeys(words)}

        def clashes(one: Contender) -> bool:
            return any(
                other.name == one.name and other.bot.program.digest != one.bot.program.digest
                for other in found.values()
            )

        named = {word: one.renamed(word) if clashes(one) else one for word, one in found.items()}
        listed = [named[word] for word in words]
        if not params:
            return listed
        first, *others = listed
        declared = first.params(self.settings, self.sandboxed)
        first = first.with_params(checked(params, declared, first.name))
        if any(other.name == first.name for other in others):
            first = first.renamed(f"{first.name}+params")
        return [first, *others]

    def _from_path(self, path: Path) -> Contender:
        return Contender(entries.read(path, default_name(path), self.settings, self.sandboxed))
