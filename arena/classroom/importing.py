"""Enters a whole class's bots from a download. One that is broken holds up no other.

Each hand-in is remembered by a hash. So importing it again changes nothing, and an old download
never undoes a newer entry.
"""

import contextlib
import hashlib
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from arena import entries, text
from arena.classroom import download
from arena.classroom.download import Handin, Stray
from arena.classroom.placing import Placed, place
from arena.contest import uploads
from arena.entries import Entered
from arena.errors import ArenaError, Remedy, UsageError
from arena.programs.submission import CannotBuildError, RefusedError
from arena.referee.runner import BotRunner
from arena.settings.model import Settings
from arena.store import owners, people
from arena.store.database import Database
from arena.store.uploads import was_accepted


class Imported(Struct, frozen=True):
    """What became of one owner's hand-in."""

    placed: Placed
    result: Entered | ArenaError | None  # None if it was accepted before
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
            members, everyone = people.every(tx), owners.every(tx)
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
            chosen, passed_over = _choose(theirs)
            strays += passed_over
            if chosen:
                yield importer.enter(chosen)
    yield from (*found.strays, *strays)
    named = {member.owner: member.person.handle for member in members}
    yield Absent([named.get(owner, owner) for owner in everyone if owner not in by_owner])


def _choose(theirs: Sequence[Placed]) -> tuple[Placed | None, list[Stray]]:
    """Pick one of a team's hand-ins: the newest, or any if they are all alike."""
    if len(theirs) == 1:
        return theirs[0], []
    digests = [_digest(one.handin) for one in theirs]
    pairs = list(zip(theirs, digests, strict=True))
    pairs = [pair for pair in pairs if pair[1]] or pairs[:1]  # A sound one beats a broken one.
    newest = max(one.handin.order for one, _ in pairs)
    candidates = {digest: one for one, digest in reversed(pairs) if one.handin.order == newest}
    if len(candidates) > 1:
        labels = text.listed([one.handin.label for one in theirs])
        why = f"{labels} are for one owner but differ, and nothing tells which is newer."
        return None, [Stray(path, why) for one in theirs for path in one.handin.paths]
    ((kept, chosen),) = candidates.items()
    why = f"The team's entry was taken from {chosen.handin.label}."
    others = (one for one, digest in zip(theirs, digests, strict=True) if digest != kept)
    return chosen, [Stray(path, why) for one in others for path in one.handin.paths]


def _digest(handin: Handin) -> str | None:
    with tempfile.TemporaryDirectory(prefix="arena-") as folder, contextlib.suppress(RefusedError):
        return handin.write(Path(folder)).digest
    return None


class _Importer(Struct, frozen=True):
    database: Database
    settings: Settings
    sandboxed: bool
    runner: BotRunner | None  # for the trial

    def enter(self, placed: Placed) -> Imported:
        handin, owner = placed.handin, placed.owner
        arrival = replace(uploads.by_organiser(owner), late=handin.late)
        try:
            with tempfile.TemporaryDirectory(prefix="arena-") as folder:
                written = handin.write(Path(folder))
                arrival = replace(arrival, handin=_hashed(handin, written.digest))
                with self.database.read() as tx:
                    if was_accepted(tx, arrival):
                        return Imported(placed, None)
                found = entries.read(
                    written.path, owner, self.settings, self.sandboxed, written.shown_as
                )
            if self.runner:
                entries.try_out(found, self.settings, self.runner)
            left_out = (f"{one.path} is left out. {one.reason}" for one in written.left_out)
            with self.database.write() as tx:
                entered = uploads.accept(tx, found, arrival)
            return Imported(placed, entered, (*left_out, *found.warnings))
        except (RefusedError, CannotBuildError) as error:
            arrival = replace(arrival, handin=arrival.handin or _hashed(handin, str(error)))
            uploads.refuse(self.database, arrival, error)
            return Imported(placed, error)


def _hashed(handin: Handin, content: str) -> str:
    return hashlib.sha256(repr((handin.order, handin.late, content)).encode()).hexdigest()
