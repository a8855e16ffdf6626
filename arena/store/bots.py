"""Bots, their versions and their files."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import Row, and_, delete, func, insert, or_, select, update

from arena.errors import ArenaError, Remedy, UsageError, did_you_mean
from arena.programs.program import Program, digest_of, is_intact, pack
from arena.programs.samples import is_sample, sample_paths
from arena.programs.submission import RefusedError, Submission
from arena.store import names, owners, storage
from arena.store.database import Transaction
from arena.store.schema import bots, contents, versions
from arena.store.values import DamagedError, now

Change = Literal["new", "unchanged", "restored"]
# The columns of `bots` that `version_from` reads.
OF_A_VERSION = (bots.c.name, bots.c.erased)


class ErasedError(ArenaError):
    """A bot's files are wanted, and are gone for good."""


class PrunedError(ErasedError):
    """A version's files are wanted, and are gone until they are submitted again."""

    def __init__(self, name: str, number: int) -> None:
        cause = f"The files of {name} version {number} were pruned"
        super().__init__(cause, "submit the same file again to bring it back.")


class Version(Struct, frozen=True):
    id: int
    name: str
    number: int
    program: Program
    submitted_at: str
    source: str  # the digest of what its author wrote, which is the program's unless that was built
    erased: bool = False  # Only its games are left.
    pruned: bool = False  # Its owner no longer has its files; see `storage`.

    @property
    def digests(self) -> set[str]:
        return {self.program.digest, self.source}

    def require_unpruned(self) -> None:
        """Raise unless its owner may have its files. The organiser goes by `require_files`."""
        if self.pruned:
            raise PrunedError(self.name, self.number)


class Bot(Struct, frozen=True):
    current: Version
    retired: bool
    disqualified: bool  # from every ladder, whatever it uploads


def version_from(row: Row[*tuple[Any, ...]]) -> Version:
    """Read a row with the columns of `versions` and those in `OF_A_VERSION`."""
    program = Program(row.digest, row.entry, row.filename, row.other_main)
    source = row.source or row.digest
    marks = (row.erased, row.pruned)
    return Version(row.id, row.name, row.number, program, row.submitted_at, source, *marks)


def add(
    tx: Transaction, submission: Submission, owner: str | None = None
) -> tuple[Version, Change]:
    """Make this content the bot's current version, and bring the bot back if it was retired."""
    name, program = submission.name, submission.program
    if (stem := owners.name_stem(name)) != owner and owners.exists(tx, stem):
        raise UsageError(f"The name {name!r} is an entrant's", Remedy.SUBMIT_FOR_OWNER)
    if tx.scalar(select(bots.c.id).where(bots.c.name == name)) is None:
        # An owner's own name was judged when they got it, and no bot can keep a sample out.
        objection = None if name == owner else names.objection(tx, name)
        if objection and not is_sample(name, program):
            raise RefusedError(*objection)
        tx.execute(insert(bots).values(name=name, current_version=0, retired=False))
    bot = tx.execute(select(bots).where(bots.c.name == name)).one()
    if bot.erased:
        raise RefusedError(f"The name {name!r} stands for an erased bot", "use another.")
    _keep_files(tx, program.digest, submission.archive)
    if source := submission.source:
        _keep_files(tx, source.digest, source.archive)
    its = versions.c.bot_id == bot.id
    number = tx.scalar(select(versions.c.number).where(its, versions.c.digest == program.digest))
    change: Change = (
        "unchanged" if number == bot.current_version and not bot.retired else "restored"
    )
    if number is None:
        number, change = (tx.scalar(select(func.max(versions.c.number)).where(its)) or 0) + 1, "new"
        tx.execute(
            insert(versions).values(
                bot_id=bot.id,
                number=number,
                digest=program.digest,
                entry=program.entry,
                filename=program.filename,
                submitted_at=now(),
                other_main=program.other_main,
                source=source and source.digest,
            )
        )
    tx.execute(update(versions).where(its, versions.c.number == number).values(pruned=False))
    tx.execute(
        update(bots).where(bots.c.id == bot.id).values(current_version=number, retired=False)
    )
    return version(tx, name, number), change


def _keep_files(tx: Transaction, digest: str, archive: bytes) -> None:
    """Store them unless they are there already. This also mends a damaged or pruned copy."""
    stored = tx.scalar(select(contents.c.archive).where(contents.c.digest == digest))
    if stored is None:
        tx.execute(insert(contents).values(digest=digest, archive=archive))
    elif stored != archive:
        its = update(contents).where(contents.c.digest == digest)
        tx.execute(its.values(archive=archive))


def version(tx: Transaction, name: str, number: int) -> Version:
    query = select(versions, *OF_A_VERSION).join(bots)
    row = tx.execute(query.where(bots.c.name == name, versions.c.number == number)).first()
    if row is None:
        raise UsageError(f"The bot {name!r} has no version {number}", Remedy.LIST_BOTS)
    return version_from(row)


def versions_of(tx: Transaction, name: str) -> list[Version]:
    query = select(versions, *OF_A_VERSION).join(bots).where(bots.c.name == name)
    return [version_from(row) for row in tx.execute(query.order_by(versions.c.number))]


def by_name(tx: Transaction, only: str | None = None) -> dict[str, Bot]:
    """Give every bot, or `only` the one of that name, in the order of their names."""
    is_current = and_(versions.c.bot_id == bots.c.id, versions.c.number == bots.c.current_version)
    query = select(versions, *OF_A_VERSION, bots.c.retired, bots.c.disqualified)
    query = query.select_from(bots.join(versions, is_current))
    rows = tx.execute(query if only is None else query.where(bots.c.name == only))
    # Sorted here, because databases differ on the order of text.
    return {
        row.name: Bot(version_from(row), row.retired, row.disqualified)
        for row in sorted(rows, key=lambda row: row.name)
    }


def find(tx: Transaction, name: str) -> Bot:
    exact = by_name(tx, only=name) if name.isprintable() else {}  # PostgreSQL refuses a NUL.
    return exact.get(name) or pick(by_name(tx), name)


def set_disqualified(tx: Transaction, name: str, disqualified: bool) -> None:
    tx.execute(update(bots).where(bots.c.name == name).values(disqualified=disqualified))


def pick(known: dict[str, Bot], name: str) -> Bot:
    if bot := known.get(unicodedata.normalize("NFC", name).strip()):
        return bot
    is_a_sample = name in (path.stem for path in sample_paths())
    hint = Remedy.SUBMIT_BOTS if is_a_sample else did_you_mean(name, known) or Remedy.LIST_BOTS
    raise UsageError(f"There is no bot {name!r}", hint)


def numbered(tx: Transaction, word: str) -> Version | None:
    """Give the version that a word such as `mybot@2` means, unless it is a name in itself."""
    word = unicodedata.normalize("NFC", word).strip()
    name, _, number = word.rpartition("@")
    if not (word.isprintable() and number.isdecimal() and len(number) < 9):
        return None
    return version(tx, name, int(number)) if by_name(tx, name) and not by_name(tx, word) else None


def labels(field: Mapping[int, Version]) -> dict[int, str]:
    """Give each its name, with @VERSION where the field has more than one version of a bot."""
    times = Counter(bot.name for bot in field.values())
    return {at: bot.name + f"@{bot.number}" * (times[bot.name] > 1) for at, bot in field.items()}


def rename(tx: Transaction, name: str, new: str) -> None:
    tx.execute(update(bots).where(bots.c.name == name).values(name=new))


def erase(tx: Transaction, name: str, anonymous: str) -> None:
    """Leave an anonymous bot with as many versions. Files that another bot also has are kept."""
    for old in versions_of(tx, name):
        files = {"erased": str(old.id).encode()}  # Each version needs a digest of its own.
        _keep_files(tx, digest_of(files), pack(files))
        blank = {"filename": old.program.entry, "other_main": None, "source": None, "pruned": False}
        its = update(versions).where(versions.c.id == old.id)
        tx.execute(its.values(digest=digest_of(files), **blank))
    tx.execute(
        update(bots).where(bots.c.name == name).values(name=anonymous, retired=True, erased=True)
    )
    sources = select(versions.c.source).where(versions.c.source.is_not(None))
    unused = (contents.c.digest.not_in(used) for used in (select(versions.c.digest), sources))
    tx.execute(delete(contents).where(*unused))
    storage.release(tx)  # Another bot may have had them, and pruned them.


def retire(tx: Transaction, name: str) -> Bot:
    bot = find(tx, name)
    tx.execute(update(bots).where(bots.c.name == bot.current.name).values(retired=True))
    return bot


def require_files(tx: Transaction, bot: Version) -> None:
    if bot.erased:
        raise ErasedError(f"{bot.name} was erased, so it can't play.")
    if bot.pruned and not storage.is_stored(tx, bot.program.digest):
        raise PrunedError(bot.name, bot.number)


def archive(tx: Transaction, digest: str) -> bytes:
    """Give a program's files, or a source's. Raises `DamagedError` if they have changed."""
    stored = tx.scalar(select(contents.c.archive).where(contents.c.digest == digest))
    if isinstance(stored, bytes) and is_intact(stored, digest):
        return stored
    holds_it = or_(versions.c.digest == digest, versions.c.source == digest)
    whose = select(bots.c.name, versions.c.number, versions.c.pruned).join(bots).where(holds_it)
    for name, number, pruned in tx.execute(whose.order_by("pruned", versions.c.id).limit(1)).all():
        if pruned and not stored:
            raise PrunedError(name, number)
        raise DamagedError(f"The stored copy of {name} version {number}", "submit its file again.")
    raise ErasedError("A bot was erased just as it was about to play.")
