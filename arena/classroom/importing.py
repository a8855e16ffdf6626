"""Enters a whole class's bots from a download. One that is broken holds up no other.

Each hand-in is remembered by a hash. So importing it again changes nothing, and an old download
never undoes a newer entry.
"""

import contextlib
import hashlib
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from arena import entries
from arena.classroom import download
from arena.classroom.download import Handin, Stray
from arena.classroom.placing import Placed, place
from arena.contest import uploads
from arena.contest.uploads import UndecidedError
from arena.entries import Entered
from arena.errors import ArenaError, Remedy, UsageError
from arena.programs.program import digest_of
from arena.programs.submission import CannotBuildError, RefusedError, read_source
from arena.referee.runner import BotRunner
from arena.settings.model import Settings
from arena.store import bots, people
from arena.store.database import Database
from arena.store.uploads import Arrival, imported

Skipped = Literal["imported before", "passed over"]


class Imported(Struct, frozen=True):
    """What became of one owner's hand-in."""

    placed: Placed
    result: Entered | ArenaError | Skipped
    warnings: tuple[str, ...] = ()  # with any of its files that were left out


class Absent(Struct, frozen=True):
    """Those of whom the download has nothing."""

    who: list[str]


def import_class(
    database: Database | None, path: Path, settings: Settings, sandboxed: bool, check: bool
) -> Iterator[Imported | Stray | Absent]:
    """Tell of each hand-in as it is stored, and then of what was left over."""
    members, everyone = [], []
    if database:
        with database.read() as tx:
            members, everyone = people.every(tx), people.graded_owners(tx)
    if not (database and everyone):
        raise UsageError("There is nobody to enter these for", Remedy.ADD_ROSTER)
    with contextlib.ExitStack() as stack:
        teams = {member.person.team for member in members if member.person.team}
        found = stack.enter_context(download.opened(path, settings.max_size, teams))
        runner = stack.enter_context(BotRunner(settings.limits, sandboxed)) if check else None
        placed, strays = place(found.handins, members, everyone)
        by_owner: dict[str, list[Placed]] = defaultdict(list)
        for one in placed:
            by_owner[one.owner].append(one)
        importer = _Importer(database, settings, sandboxed, runner)
        for theirs in by_owner.values():
            yield from importer.enter_all(theirs)
    yield from (*found.strays, *strays)
    named = {member.owner: member.person.handle for member in members}
    yield Absent([named.get(owner, owner) for owner in everyone if owner not in by_owner])


class _Importer(Struct, frozen=True):
    database: Database
    settings: Settings
    sandboxed: bool
    runner: BotRunner | None  # for the trial

    def enter_all(self, theirs: Sequence[Placed]) -> Iterator[Imported | Stray]:
        """Enter one owner's hand-ins, of which a team may have several, the oldest first."""
        orders = sorted({one.handin.order for one in theirs})
        for order in orders:
            level = [one for one in theirs if one.handin.order == order]
            digests = [self._program(one.handin) for one in level] if level[1:] else []
            distinct = {digest: one for digest, one in zip(digests, level, strict=False) if digest}
            chosen = next(iter(distinct.values()), level[0])
            done = self._undecided(chosen, distinct) if len(distinct) > 1 else self._enter(chosen)
            if done.result != "passed over" or order == orders[-1]:
                yield done
            for digest, one in zip(digests, level, strict=False):
                if not digest and one is not chosen:
                    why = f"It is no bot, and the team's entry is {chosen.handin.label}."
                    yield from (Stray(path, why) for path in one.handin.paths)

    def _program(self, handin: Handin) -> str | None:
        """Give a hash of the program in a hand-in, if it holds one."""
        with _scratch() as folder, contextlib.suppress(RefusedError):
            return digest_of(read_source(handin.write(folder).path, self.settings.max_size).files)
        return None

    def _undecided(self, placed: Placed, digests: Iterable[str]) -> Imported:
        arrival = _arrival(placed, sorted(digests))
        if known := self._known(arrival):
            return Imported(placed, known)
        error = UndecidedError("The team's members handed in different bots", Remedy.CHOOSE_ENTRY)
        uploads.refuse(self.database, arrival, error)
        return Imported(placed, error)

    def _enter(self, placed: Placed) -> Imported:
        arrival = None
        try:
            with _scratch() as folder:
                written = placed.handin.write(folder)
                arrival = _arrival(placed, written.digest)
                if known := self._known(arrival):
                    return Imported(placed, known)
                found = entries.read(
                    written.path, placed.owner, self.settings, self.sandboxed, written.shown_as
                )
            if self.runner:
                entries.try_out(found, self.settings, self.runner)
            with self.database.write() as tx:
                entered = uploads.accept(tx, found, arrival)
        except (RefusedError, CannotBuildError) as error:
            arrival = arrival or _arrival(placed, str(error))
            if known := self._known(arrival):
                return Imported(placed, known)
            uploads.refuse(self.database, arrival, error)
            return Imported(placed, error)
        left_out = (f"{one.path} is left out. {one.reason}" for one in written.left_out)
        return Imported(placed, entered, (*left_out, *found.warnings))

    def _known(self, arrival: Arrival) -> Skipped | None:
        """Say why a hand-in needs no entering, if it has been entered or overtaken."""
        with self.database.read() as tx:
            earlier = imported(tx, arrival.owner)
            current = {bot.current.id for bot in bots.by_name(tx, arrival.owner).values()}
        handin = str(arrival.handin)
        if earlier.get(handin) in current:
            return "imported before"
        # A mended one may have been too large to hash, so Canvas's number for it counts too.
        newest = max((_order(each) + (not version) for each, version in earlier.items()), default=0)
        return "passed over" if handin in earlier or 0 < _order(handin) < newest else None


@contextlib.contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="arena-") as folder:
        yield Path(folder)


def _arrival(placed: Placed, content: object) -> Arrival:
    handin = placed.handin
    digest = hashlib.sha256(repr((handin.late, content)).encode()).hexdigest()
    arrival = uploads.by_organiser(placed.owner)
    return replace(arrival, late=handin.late, handin=f"{handin.order} {digest}")


def _order(handin: str) -> int:
    return int(handin.split()[0])
