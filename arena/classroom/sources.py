"""Writes out the entries' source for the organiser to read, and has it checked for copies."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from arena.classroom.folders import new_folder, require_empty
from arena.languages.registry import LANGUAGES
from arena.programs.files import MOST_MB
from arena.programs.program import digest_of, unpack, write_out
from arena.programs.samples import samples_by_name, shipped_as
from arena.programs.starters import starter_path
from arena.programs.submission import read_source
from arena.store import bots, entrants, owners, people
from arena.store.bots import PrunedError, Version
from arena.store.competitions import Competition
from arena.store.database import Transaction
from arena.store.values import DamagedError

if TYPE_CHECKING:
    from arena.analysis.copies import Copies

_SHOWN_LINES = 4


class Written(Struct, frozen=True):
    """One bot's source on disk. Its fields are public."""

    name: str  # with @VERSION if another version of it is written too
    version: int
    people: list[str]
    folder: str


class Sources(Struct, frozen=True):
    written: list[Written]
    copies: "Copies"
    damaged: list[DamagedError | PrunedError]
    files: dict[str, Mapping[str, bytes]]  # by bot

    def first_lines(self, bot: str, file: str, lines: tuple[int, int]) -> list[str]:
        """Give the start of a passage, less its blank lines and its indent."""
        passage = (
            self.files[bot][file].decode(errors="replace").split("\n")[lines[0] - 1 : lines[1]]
        )
        return list(islice(filter(None, map(str.strip, passage)), _SHOWN_LINES))


def examine_sources(
    tx: Transaction, folder: Path | None, tournament: Competition | None, handouts: Sequence[Path]
) -> Sources:
    """Compare the versions that a tournament graded, or else the active ones, the samples aside.

    They are also written to any `folder`. One that is damaged or pruned holds up no other.
    """
    from arena.analysis.copies import Work, find_copies  # NumPy is slow to import.

    if folder:
        require_empty(folder)
    paths = (*samples_by_name().values(), *map(starter_path, LANGUAGES))
    shipped = {path: read_source(path).files for path in paths}
    given = [Work(f"the sample {path.name}", "", files) for path, files in shipped.items()]
    given += [
        Work(f"the handout {path.name}", "", read_source(path, MOST_MB).files) for path in handouts
    ]
    samples = {(name, digest_of(shipped[path])) for path in shipped for name in shipped_as(path)}
    wanted = [
        bot
        for bot in _versions(tx, tournament)
        if owners.exists(tx, owners.name_stem(bot.name)) or (bot.name, bot.source) not in samples
    ]
    members, labels = people.every(tx), bots.labels(dict(enumerate(wanted))).values()
    written, works, damaged = [], [], []
    for bot, name in zip(wanted, labels, strict=True):
        owner = owners.name_stem(bot.name)
        try:
            bots.require_files(tx, bot)
            archive = bots.archive(tx, bot.source)
        except (DamagedError, PrunedError) as error:
            error.add_note(f"So {name} was not written.")
            damaged.append(error)
            continue
        if folder:
            path = new_folder(folder, name)
            write_out(archive, path)
            theirs = [str(member.person) for member in members if member.owner == owner]
            written.append(Written(name, bot.number, theirs, str(path)))
        works.append(Work(name, owner, unpack(archive)))
    files = {work.name: work.files for work in works}
    return Sources(written, find_copies(works, given), damaged, files)


def _versions(tx: Transaction, tournament: Competition | None) -> Iterator[Version]:
    if tournament is None:
        yield from (bot.current for bot in bots.by_name(tx).values() if not bot.retired)
        return
    fixed = entrants.fixed(tx, tournament)
    for number, entrant in entrants.of(tx, tournament).items():
        if not (number in fixed or entrant.withdrawn or entrant.version.erased):
            yield entrant.version
