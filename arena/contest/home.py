"""An owner's own bots at a glance. The fields are public."""

from collections.abc import Sequence

from msgspec import Struct

from arena.contest import slots, storage
from arena.contest.moderation import bots_of
from arena.contest.uploads import closed
from arena.rating.tally import Tally
from arena.results.leaderboard import Leaderboard, Standing
from arena.settings.model import Settings
from arena.store import bots, competitions, entrants
from arena.store.competitions import Competition, Origin
from arena.store.database import Transaction
from arena.store.storage import sizes, tournaments_needing


class OwnVersion(Struct, frozen=True):
    version: int
    filename: str
    submitted_at: str
    file_bytes: int
    pruned: bool
    kept_for: list[int]  # the tournaments that need it, so that it can't be pruned
    # On the present ladder.
    games: int
    wins: int
    faults: int


class Placing(Struct, frozen=True):
    competition: Origin
    standing: Standing
    field: int  # how many are ranked
    partial: bool


class OwnBot(Struct, frozen=True):
    name: str
    version: int
    retired: bool
    disqualified: bool
    set_aside: str | None  # why the ladder can't run it just now
    has_slot: bool  # It is in one, or could come back to one.
    placings: list[Placing]
    versions: list[OwnVersion]  # the newest first


class Home(Struct, frozen=True):
    owner: str
    bots: list[OwnBot]  # the retired ones last
    free_slots: int
    used_bytes: int
    quota_bytes: int
    closed: str | None  # why no bot can be changed any more


def competitions_of(tx: Transaction, owner: str) -> list[Competition]:
    """Give the ladder, and the latest tournament that any of an owner's bots entered."""
    entries = (entry for name in bots_of(tx, owner) for entry in entrants.entries_of(tx, name))
    entered = {entry.competition_id for entry in entries}
    played = [t for t in competitions.tournaments(tx) if t.id in entered and not t.cancelled]
    return [one for one in (competitions.current_ladder(tx), *played[-1:]) if one]


def home(tx: Transaction, owner: str, settings: Settings, boards: Sequence[Leaderboard]) -> Home:
    """`boards` are those of `competitions_of`, which the caller may have to hand."""
    ladder = competitions.current_ladder(tx)

    def own(bot: bots.Bot) -> OwnBot:
        name = bot.current.name
        aside = (one for each in boards for one in each.standings.set_aside if one.name == name)
        return OwnBot(
            name=name,
            version=bot.current.number,
            retired=bot.retired,
            disqualified=bot.disqualified,
            set_aside=next((one.reason for one in aside), None),
            has_slot=not slots.objection(tx, name, settings.bots_per_owner),
            placings=[placing for each in boards for placing in _placings(each, name)],
            versions=_versions(tx, name, ladder),
        )

    theirs = (own(bots.find(tx, name)) for name in bots_of(tx, owner))
    return Home(
        owner=owner,
        bots=sorted(theirs, key=lambda bot: bot.retired),
        free_slots=max(settings.bots_per_owner - len(slots.taken(tx, owner)), 0),
        used_bytes=storage.used(tx, owner),
        quota_bytes=storage.quota(settings),
        closed=closed(settings),
    )


def _placings(board: Leaderboard, name: str) -> list[Placing]:
    table, origin = board.standings, board.competition.origin
    rows = (row for row in table.bots if row.name == name)
    return [Placing(origin, row, len(table.bots), table.partial) for row in rows]


def _versions(tx: Transaction, name: str, ladder: Competition | None) -> list[OwnVersion]:
    every, size = bots.versions_of(tx, name), sizes(tx, [name])
    needed = tournaments_needing(tx, name)
    entered = entrants.of(tx, ladder, [one.id for one in every]) if ladder else {}
    found = []
    for one in reversed(every):
        tally = entered[one.id].tally if one.id in entered else Tally()
        version = OwnVersion(
            version=one.number,
            filename=one.program.filename,
            submitted_at=one.submitted_at,
            file_bytes=0 if one.pruned else sum(size[digest] for digest in one.digests),
            pruned=one.pruned,
            kept_for=[] if one.pruned else needed.get(one.id, []),
            games=tally.games,
            wins=tally.wins,
            faults=tally.faults,
        )
        found.append(version)
    return found
