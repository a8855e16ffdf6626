"""All that anyone may know of one bot. The fields of these are public."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice, zip_longest
from typing import Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from arena.analysis.review.findings import Review
from arena.analysis.style import Stats
from arena.perudo.moves import ForfeitEnd
from arena.results import paging, ratings
from arena.results.game_list import in_order
from arena.results.history import RECENT_GAMES, Appearance, History, Sample
from arena.results.leaderboard import Standing, Standings
from arena.results.reviews import glance_at
from arena.store import bots, competitions, entrants, matches, owners
from arena.store.bots import Version
from arena.store.competitions import Competition, Origin
from arena.store.database import Transaction
from arena.store.entrants import Entrant, Point

Result = Literal["all", "won", "lost", "faults"]

_POINTS = 60
_T = TypeVar("_T")


class VersionFacts(Struct, frozen=True):
    version: int
    submitted_at: str
    # Where no competition is asked for: on the ladder, or failing that, in each tournament.
    ratings: list[Point]
    origins: list[Origin]  # of those: one for them all, or one for each


class Entered(Struct, frozen=True):
    """A bot's part in the competition that was asked for."""

    origin: Origin
    started_at: str
    version: int | None  # the one that stands for it there, if any took part
    disqualified: bool
    fixed: bool  # It was a fixed opponent.
    standings: list[Standing] = []  # its rows of the leaderboard, one for each ranked version
    ranked: int = 0  # all the rows
    partial: bool = False  # The tournament is unfinished, or was cancelled.


class Profile(Struct, frozen=True):
    name: str
    owner: str | None
    version: int
    retired: bool
    versions: list[VersionFacts]
    style: Stats | None  # of the latest games of the current version, or of that in `within`
    disqualified: bool
    style_origins: list[Origin]
    competitions: list[Origin]  # all that it entered: the ladder, and then the newest first
    within: Entered | None

    @property
    def version_in_view(self) -> int:
        return (self.within and self.within.version) or self.version


class GameLine(Struct, frozen=True):
    id: int
    tournament: int  # 0 on the ladder
    version: int
    place: int
    fault: str | None
    opponents: list[str]
    void: bool  # It counts for nobody, because a disqualified bot sat in it.
    origin: Origin


class GamePage(Struct, frozen=True):
    games: list[GameLine]
    next_before: int | None = None
    next_after: int | None = None
    origin: Origin | None = None  # if the games of only one competition were asked for


def profile(tx: Transaction, name: str, competition: Competition | None) -> Profile:
    """Give the figures from one competition. `with_standing` adds those of its leaderboard."""
    bot, numbered = _find(tx, name)
    name, history = bot.current.name, History(tx)
    versions = bots.versions_of(tx, name)
    shown, within = _in_view(tx, bot, numbered, competition)
    if competition:
        seats = _seats(tx, name, competition)
        facts = [_facts_in(tx, version, competition, seats) for version in versions]
    else:
        ladder = competitions.current_ladder(tx)
        facts = [_facts_anywhere(tx, version, ladder) for version in versions]
    style = history.habits(Sample(shown, competition)) if shown else None
    owner = owners.name_stem(name)
    return Profile(
        name=name,
        owner=owner if owners.exists(tx, owner) else None,
        version=bot.current.number,
        retired=bot.retired,
        versions=facts,
        style=style if style and style.bot.games else None,
        disqualified=bot.disqualified,
        style_origins=_studied(tx, history, shown, competition, style) if shown and style else [],
        competitions=[one.origin for one in _entered(tx, name)],
        within=within,
    )


def review(tx: Transaction, name: str, competition: Competition | None) -> Review | None:
    """Review the latest few of the games that a profile's style is from, if it made any move."""
    bot, numbered = _find(tx, name)
    shown, _ = _in_view(tx, bot, numbered, competition)
    return glance_at(History(tx), Sample(shown, competition)) if shown else None


def with_standing(found: Profile, table: Standings) -> Profile:
    """Add a bot's rows from the leaderboard of the competition that its profile is of."""
    assert found.within
    rows = [row for row in table.bots if row.name == found.name]
    part = replace(found.within, standings=rows, ranked=len(table.bots), partial=table.partial)
    # A tournament's stored tallies stop at its first unplayed match, and its rows do not.
    rated = {row.version: row for row in rows if row.games and table.tournament}

    def agreeing(facts: VersionFacts) -> VersionFacts:
        if not (row := rated.get(facts.version)):
            return facts
        point = Point(part.started_at, row.games, row.rating, row.mu, row.sigma)
        return replace(facts, ratings=[point], origins=[part.origin])

    return replace(found, within=part, versions=list(map(agreeing, found.versions)))


def foremost(tx: Transaction, name: str) -> Competition | None:
    """Give the competition that a bot's page shows unless it is asked for another."""
    entered = _entered(tx, _find(tx, name)[0].current.name)
    standing = (one for one in entered if not one.cancelled)
    return next(standing, entered[0] if entered else None)


def game_page(
    tx: Transaction, name: str, competition: Competition | None, result: Result, key: paging.Key
) -> GamePage:
    """Give a page of a bot's games in one competition or in all, newest first."""
    history, name = History(tx), _find(tx, name)[0].current.name
    key.require_game(tx)
    found = history.appearances(
        name,
        competition=competition,
        before=key.before,
        after=key.after,
        with_faults=result == "faults",
    )
    page = paging.cut(
        _by_game(found, newest_first=not key.after),
        key,
        lambda one: result not in ("won", "lost") or one.won == (result == "won"),
    )
    lines = [_line(history, one) for one in page.items]
    origin = competition.origin if competition else None
    return GamePage(lines, page.next_before, page.next_after, origin)


def highlights(
    history: History,
    competition: Competition,
    bots: Mapping[str, int],
    most: int,
    taken: Iterable[int] = (),
) -> dict[str, list[GameLine]]:
    """Pick games for these versions, by name: a win for each, a loss, and so on.

    With those that are `taken` already, they come to `most` at most.
    """
    picks = {}
    for name, version in bots.items():
        latest = history.appearances(name, version=version, competition=competition)
        counted = list(islice((one for one in latest if not one.void), RECENT_GAMES))
        picks[name] = wins_and_losses(counted, lambda one: one.won)
    chosen = in_turn(([one.game.id for one in its] for its in picks.values()), most, taken)
    return {
        name: [_line(history, one) for one in its if one.game.id in chosen]
        for name, its in picks.items()
    }


def wins_and_losses(games: Sequence[_T], is_won: Callable[[_T], bool]) -> list[_T]:
    """Give a win, a loss, a win and so on, up to half a page of each."""
    won, lost = ([one for one in games if is_won(one) == win] for win in (True, False))
    pairs = islice(zip_longest(won, lost), paging.PAGE // 2)
    return [one for pair in pairs for one in pair if one]


def in_turn(lists: Iterable[Iterable[int]], most: int, taken: Iterable[int] = ()) -> set[int]:
    """Add a game from each list in turn to those that are `taken`, until there are `most`."""
    games = (game for turn in zip_longest(*lists) for game in turn if game is not None)
    return set(islice(dict.fromkeys([*taken, *games]), most))


def _find(tx: Transaction, name: str) -> tuple[bots.Bot, Version | None]:
    numbered = bots.numbered(tx, name)  # as a bracket calls one of two versions
    return bots.find(tx, numbered.name if numbered else name), numbered


def _entered(tx: Transaction, name: str) -> list[Competition]:
    ids = {one.competition_id for one in entrants.entries_of(tx, name)}
    return in_order(competitions.with_ids(tx, ids))


def _seats(tx: Transaction, name: str, competition: Competition) -> dict[int, Entrant]:
    """Give the bot's entrants in a competition, by their numbers."""
    entries = entrants.entries_of(tx, name)
    its = [one.entrant for one in entries if one.competition_id == competition.id]
    seated = entrants.of(tx, competition, None if competition.is_batch else its)
    return {number: one for number, one in seated.items() if one.version.name == name}


def _in_view(
    tx: Transaction, bot: bots.Bot, numbered: Version | None, competition: Competition | None
) -> tuple[Version | None, Entered | None]:
    """Give the version whose games are to be studied, if they count, and the bot's part."""
    if competition is None:
        return None if bot.disqualified else bot.current, None
    seats = _seats(tx, bot.current.name, competition)
    ranked = [
        one for one in ratings.ranked(tx, competition).values() if one.name == bot.current.name
    ]
    played = [one.version for one in seats.values()]
    choices: Sequence[Version] = [numbered] if numbered and numbered in played else ranked or played
    shown = max(choices, key=lambda one: one.number, default=None)
    barred = competition.is_ladder and competition.current and bot.disqualified
    out = barred or any(one.disqualified for one in seats.values())
    fixed = not ranked and any(number in seats for number in entrants.fixed(tx, competition))
    number = shown.number if shown else None
    part = Entered(competition.origin, competition.started_at, number, out, fixed)
    return None if out else shown, part


def _facts_in(
    tx: Transaction, version: Version, competition: Competition, seats: Mapping[int, Entrant]
) -> VersionFacts:
    number = next((at for at, one in seats.items() if one.version.id == version.id), None)
    if number is None:
        points = []
    elif competition.is_ladder:
        points = _thinned(entrants.history_on(tx, competition, version.id))
    else:  # A fixed opponent's rating is set, and not estimated.
        tally = seats[number].tally
        rated = tally.games and number not in entrants.fixed(tx, competition)
        points = [Point.of(competition.started_at, tally)] if rated else []
    origins = [competition.origin] * bool(points)
    return VersionFacts(version.number, version.submitted_at, points, origins)


def _facts_anywhere(tx: Transaction, version: Version, ladder: Competition | None) -> VersionFacts:
    if ladder and (points := entrants.history_on(tx, ladder, version.id)):
        return VersionFacts(version.number, version.submitted_at, _thinned(points), [ladder.origin])
    rated = _thinned(entrants.history_in_tournaments(tx, version.id))
    origins = [competitions.by_id(tx, there).origin for there, _ in rated]
    return VersionFacts(version.number, version.submitted_at, [one for _, one in rated], origins)


def _thinned(points: list[_T]) -> list[_T]:
    return points[:: -max(len(points) // _POINTS, 1)][::-1]  # counted back from the latest


def _studied(
    tx: Transaction, history: History, bot: Version, competition: Competition | None, style: Stats
) -> list[Origin]:
    """Name the competitions that hold the games of a style, which are the latest that count."""
    left, found = style.bot.games, []
    if competition:
        return [competition.origin] * bool(left)
    for match, _ in matches.latest_of(tx, bot.name, version=bot.number):
        if left <= 0:
            break
        if not any(one.disqualified for one in history.seated(match)):
            left -= match.games
            found.append(history.competition_of(match).origin)
    return list(dict.fromkeys(found))


def _by_game(found: Iterator[Appearance], newest_first: bool) -> Iterator[tuple[int, Appearance]]:
    """Where two versions of a bot met, their match comes twice. Put its games in order."""
    for _, same in groupby(found, key=lambda one: one.game.match.first_game):
        for one in sorted(same, key=lambda one: one.game.id, reverse=newest_first):
            yield one.game.id, one


def _line(history: History, appearance: Appearance) -> GameLine:
    game = appearance.game
    record, seat = history.record(game), game.match.seating.index(appearance.entrant)
    ends = (one.end for one in record.rounds if isinstance(one.end, ForfeitEnd))
    return GameLine(
        id=game.id,
        tournament=record.tournament,
        version=record.versions[seat],
        place=game.places[seat],
        fault=next((end.fault for end in ends if end.seat == seat), None),
        opponents=[*record.bots[:seat], *record.bots[seat + 1 :]],
        void=appearance.void,
        origin=history.competition_of(game.match).origin,
    )
