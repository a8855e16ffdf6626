"""What an organiser needs at the end: a row for each owner, and everyone's source."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from arena.errors import UsageError
from arena.languages import python
from arena.languages.registry import LANGUAGES, language_of
from arena.programs.program import digest_of, unpack, write_out
from arena.programs.samples import sample_paths
from arena.programs.starters import starter_path
from arena.programs.submission import read_source
from arena.results.leaderboard import Standings
from arena.store import bots, owners
from arena.store.database import Transaction
from arena.store.values import DamagedError

_FROM_THE_TABLE = ("rank", "rank_low", "rank_high", "rating", "games", "wins", "faults")
_ALSO_FROM_IT = ("win_rate_low", "win_rate_high", "strength", "stage")
COLUMNS = (
    *("owner", "status", "bot", "version", "uploaded_at", "by_organiser", *_FROM_THE_TABLE),
    *("win_rate", *_ALSO_FROM_IT),
)
# What a copy may differ in: comments and spacing. A comment that is never closed runs to the end.
_IN_PYTHON = rb'(?s:""".*?(?:"""|\Z))|#.*|\s'
_IN_THE_OTHERS = rb"(?s:/\*.*?(?:\*/|\Z))|//.*|\s"


def grades(tx: Transaction, table: Standings) -> Iterator[list[object]]:
    """Give a row for each owner, by `COLUMNS`, with the figures of their best bot."""
    best = {owners.name_stem(row.name): row for row in reversed(table.bots)}
    barred = [name for name, bot in bots.by_name(tx).items() if bot.disqualified]
    disqualified = set(map(owners.name_stem, [*table.disqualified, *barred]))
    uploads = owners.all_uploads(tx)
    for owner in owners.every(tx):
        row = best.get(owner)
        theirs = [upload for upload in uploads if upload.owner == owner]
        if row:
            theirs = [up for up in theirs if (up.bot, up.version) == (row.name, row.version)]
        cells: dict[str, object] = {"owner": owner, "status": "no entry"}
        if theirs:
            cells |= {
                name: getattr(theirs[-1], name) for name in ("bot", "version", "by_organiser")
            }
            cells["uploaded_at"] = theirs[-1].at
            cells["status"] = "disqualified" if owner in disqualified else "did not play"
        if row and row.games:
            cells |= {name: getattr(row, name) for name in (*_FROM_THE_TABLE, *_ALSO_FROM_IT)}
            cells |= {"status": "played", "win_rate": round(row.wins / row.games, 4)}
        yield [cells.get(name) for name in COLUMNS]


class Sources(Struct, frozen=True):
    written: dict[str, tuple[Path, list[str]]]  # by bot: where, and what else is the same as it
    damaged: list[DamagedError]


def write_sources(tx: Transaction, folder: Path) -> Sources:
    """Write each active bot, the samples aside. One that is damaged holds up no other."""
    if folder.exists() and any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty, and was left alone", "name a new folder.")
    starters = map(starter_path, LANGUAGES)
    alike: dict[bytes, list[tuple[str, str]]] = defaultdict(list)
    shipped = set()
    for path in (*sample_paths(), *starters):
        files = read_source(path).files
        shipped.add((path.stem, digest_of(files)))
        alike[_essence(files)].append(("", f"the sample {path.name}"))
    written, damaged = {}, []
    for name, bot in bots.by_name(tx).items():
        source, owned = bot.current.source, owners.exists(tx, owners.name_stem(name))
        if not bot.retired and (owned or (name, source) not in shipped):
            try:
                archive = bots.archive(tx, source)
            except DamagedError as error:
                error.add_note(f"So {name} was not written.")
                damaged.append(error)
                continue
            written[name] = (_new_folder(folder, name), _essence(unpack(archive)))
            write_out(archive, written[name][0])
            alike[written[name][1]].append((owners.name_stem(name), name))
    compared = {
        name: (path, [what for whose, what in alike[essence] if whose != owners.name_stem(name)])
        for name, (path, essence) in written.items()
    }
    return Sources(compared, damaged)


def _essence(files: Mapping[str, bytes]) -> bytes:
    """Give a hash that is the same for programs that differ only in comments and spacing."""
    digest = hashlib.sha256()
    for path, content in sorted(files.items()):
        if language := language_of(path):
            pattern = _IN_PYTHON if language is python.LANGUAGE else _IN_THE_OTHERS
            content = re.sub(pattern, b"", content)
        digest.update(hashlib.sha256(content).digest())
    return digest.digest()


def _new_folder(parent: Path, name: str) -> Path:
    plain = re.sub(r"[^\w .-]", "_", name)[:50].strip(". ") or "bot"
    path, number = parent / plain, 1
    while path.exists():
        number += 1
        path = parent / f"{plain}-{number}"
    path.mkdir(parents=True)
    return path
