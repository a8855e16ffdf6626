"""How each student did: what they handed in, and where it came among the other students'."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from arena.classroom.gradebook import Scale
from arena.errors import Remedy, UsageError
from arena.people import Person, sort_key
from arena.results import ratings
from arena.results.choose import require_finished
from arena.results.leaderboard import Standing, leaderboard
from arena.store import bots, entrants, owners, people, uploads
from arena.store.competitions import Competition
from arena.store.database import Transaction
from arena.store.people import Member
from arena.store.uploads import Refusal, Upload

Status = Literal["played", "did not play", "disqualified", "refused", "not checked", "no entry"]
Measure = Literal["win-rate", "strength"]
_Owned = TypeVar("_Owned", Upload, Refusal, Member)

# A new column goes last, for the scripts that count them.
COLUMNS = (
    *("owner", "status", "bot", "version", "uploaded_at", "by_organiser"),
    *("rank", "rank_low", "rank_high", "rating", "games", "wins", "faults"),
    *("win_rate", "win_rate_low", "win_rate_high", "strength", "stage"),
    *(*Person.__struct_fields__, "late", "waiting", "refused_at", "refusal"),
)


class Grade(Struct, frozen=True, kw_only=True):
    """One owner's result."""

    owner: str
    people: list[Person]  # none unless it is from a roster
    status: Status
    upload: Upload | None  # the one that played, or else their latest
    waiting: bool  # Their current version has not played here.
    refusal: Refusal | None  # their latest, unless something was accepted after it
    standing: Standing | None  # of their best bot, with its ranks among owners

    @property
    def who(self) -> str:
        return self.people[0].handle if self.people else self.owner

    def measure(self, by: Measure) -> float | None:
        """Give the figure that a scale turns into points, if it played."""
        if not self.standing:
            return None
        its = self.standing
        return its.wins / its.games if by == "win-rate" else its.strength or 0.0


def grades(tx: Transaction, competition: Competition) -> list[Grade]:
    """Give each owner's result."""
    everyone, accepted = people.graded_owners(tx), _by_owner(uploads.accepted(tx))
    standings = _best_standings(tx, competition, set(everyone))
    refusals = {one.owner: one for one in uploads.refused(tx) if not one.mended}
    members, known = _by_owner(people.every(tx)), bots.by_name(tx).values()
    out = [one.version for one in entrants.of(tx, competition).values() if one.disqualified]
    out += [bot.current for bot in known if bot.disqualified]
    active = {bot.current for bot in known if not bot.retired}
    unranked = active - set(ratings.ranked(tx, competition).values())
    disqualified, waiting = (
        {owners.name_stem(bot.name) for bot in these} for these in (out, unranked)
    )
    found = []
    for owner in everyone:
        standing, refusal = standings.get(owner), refusals.get(owner)
        copies = _uploads_that_count(accepted[owner], standing)
        grade = Grade(
            owner=owner,
            people=[member.person for member in members[owner]],
            status="played" if standing else _excuse(copies, owner in disqualified, refusal),
            # A version is late only if it never came in time.
            upload=replace(copies[-1], late=all(one.late for one in copies)) if copies else None,
            waiting=owner in waiting - disqualified,
            refusal=refusal,
            standing=standing,
        )
        found.append(grade)
    return found


def rows(found: Sequence[Grade]) -> Iterator[list[object]]:
    """Give a row by `COLUMNS` for each person, and for each owner who is not from a roster."""
    pairs = [(person, grade) for grade in found for person in grade.people or [Person()]]
    for person, grade in sorted(pairs, key=lambda pair: sort_key(pair[0].name)):
        cells: dict[str, object] = {}
        if refusal := grade.refusal:
            cells |= {"refused_at": refusal.at, "refusal": refusal.reason, "late": refusal.late}
        if grade.upload:
            cells |= {**asdict(grade.upload), "uploaded_at": grade.upload.at}
            cells["waiting"] = grade.waiting
        if its := grade.standing:
            cells |= {**asdict(its), "win_rate": round(its.wins / its.games, 4)}
        cells |= {**asdict(person), "owner": grade.owner, "status": grade.status}
        yield [cells.get(name) for name in COLUMNS]


def points(
    found: Sequence[Grade], competition: Competition, scale: Scale, by: Measure | None
) -> list[tuple[Person, float | None]]:
    """Give each person's points. Those whom the arena has yet to try get none, and not 0."""
    if not competition.is_ladder:
        require_finished(competition)
    if by is None and (competition.is_ladder or len(competition.stages) > 1):
        cause = f"In {competition.label}, some won their games against stronger opponents"
        raise UsageError(cause, Remedy.CHOOSE_MEASURE)
    if not any(grade.people for grade in found):
        raise UsageError("The arena knows nobody's real name or id", Remedy.ADD_ROSTER)

    def points_of(grade: Grade) -> float | None:
        if (figure := grade.measure(by or "win-rate")) is not None:
            return scale.points(figure)
        return None if grade.status in ("did not play", "not checked") else 0

    return [(person, points_of(grade)) for grade in found for person in grade.people]


def _uploads_that_count(theirs: Sequence[Upload], standing: Standing | None) -> list[Upload]:
    """Give each upload of the version that played, or else of the latest."""
    played = [(standing.name, standing.version)] if standing else []
    version = played or [(one.bot, one.version) for one in theirs[-1:]]
    return [one for one in theirs if (one.bot, one.version) in version]


def _excuse(accepted: Sequence[Upload], disqualified: bool, refusal: Refusal | None) -> Status:
    if accepted:
        return "disqualified" if disqualified else "did not play"
    if refusal:
        return "not checked" if refusal.arena_failed else "refused"
    return "no entry"


def _best_standings(
    tx: Transaction, competition: Competition, everyone: set[str]
) -> dict[str, Standing]:
    """Give the row of each owner's best bot that played, ranked among those alone."""
    rows = reversed(leaderboard(tx, competition).standings.bots)
    best = {owners.name_stem(row.name): row for row in rows if row.games}
    best = {owner: row for owner, row in best.items() if owner in everyone}
    among = {(row.name, row.version) for row in best.values()}
    for row in leaderboard(tx, competition, among=among).standings.bots:
        ranks = {"rank": row.rank, "rank_low": row.rank_low, "rank_high": row.rank_high}
        owner = owners.name_stem(row.name)
        best[owner] = replace(best[owner], **ranks)
    return best


def _by_owner(items: Iterable[_Owned]) -> defaultdict[str, list[_Owned]]:
    grouped = defaultdict(list)
    for item in items:
        grouped[item.owner].append(item)
    return grouped
