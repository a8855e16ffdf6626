"""All that anyone may know of one bot. The fields of these are public."""

from collections.abc import Mapping
from itertools import islice, zip_longest
from typing import Literal

from msgspec import Struct

from arena.analysis.style import Stats
from arena.perudo.moves import ForfeitEnd
from arena.results.history import RECENT_GAMES, Appearance, History
from arena.store import bots, competitions, entrants, owners
from arena.store.competitions import Competition
from arena.store.database import Transaction
from arena.store.entrants import Point

Result = Literal["all", "won", "lost", "faults"]

PAGE = 20
_LOOKED_AT = 2000  # games for one page, so that a filter which finds nothing is still quick
_POINTS = 60


class VersionFacts(Struct, frozen=True):
    version: int
    submitted_at: str
    ratings: list[Point]  # on the ladder, or if it never played there, in each tournament


class Profile(Struct, frozen=True):
    name: str
    owner: str | None
    version: int
    retired: bool
    versions: list[VersionFacts]
    style: Stats | None  # of the current version's latest games
    disqualified: bool


class GameLine(Struct, frozen=True):
    id: int
    tournament: int  # 0 on the ladder
    version: int
    place: int
    fault: str | None
    opponents: list[str]
    void: bool  # It counts for nobody, because a disqualified bot sat in it.


class GamePage(Struct, frozen=True):
    games: list[GameLine]
    next_before: int | None


def profile(tx: Transaction, name: str) -> Profile:
    numbered = bots.numbered(tx, name)  # as a bracket calls one of two versions
    bot = bots.find(tx, numbered.name if numbered else name)
    name, ladder = bot.current.name, competitions.current_ladder(tx)
    facts = []
    for version in bots.versions_of(tx, name):
        points = entrants.history_on(tx, ladder, version.id) if ladder else []
        points = points or entrants.history_in_tournaments(tx, version.id)
        kept = points[:: -max(len(points) // _POINTS, 1)][::-1]  # counted back from the latest
        facts.append(VersionFacts(version.number, version.submitted_at, kept))
    owner = owners.name_stem(name)
    style = None if bot.disqualified else History(tx).recent_stats(bot.current)
    return Profile(
        name=name,
        owner=owner if owners.exists(tx, owner) else None,
        version=bot.current.number,
        retired=bot.retired,
        versions=facts,
        style=style if style and style.bot.games else None,
        disqualified=bot.disqualified,
    )


def game_page(tx: Transaction, name: str, result: Result, before: int | None) -> GamePage:
    """Give a page of a bot's games, newest first. `before` is the last page's `next_before`."""
    history, name = History(tx), bots.find(tx, name).current.name
    lines: list[GameLine] = []
    found = history.appearances(name, before=before, with_faults=result == "faults")
    for looked_at, one in enumerate(found, 1):
        if result not in ("won", "lost") or one.won == (result == "won"):
            if len(lines) == PAGE:
                return GamePage(lines, lines[-1].id)
            lines.append(_line(history, one))
        if looked_at >= _LOOKED_AT:
            return GamePage(lines, one.game.id)
    return GamePage(lines, None)


def highlights(
    history: History, competition: Competition, bots: Mapping[str, int], most: int
) -> dict[str, list[GameLine]]:
    """Pick up to `most` games for these versions, by name: a win for each, a loss, and so on."""
    picks = {}
    for name, version in bots.items():
        latest = history.appearances(name, version=version, competition=competition)
        counted = list(islice((one for one in latest if not one.void), RECENT_GAMES))
        won, lost = ([one for one in counted if one.won == win] for win in (True, False))
        pairs = islice(zip_longest(won, lost), PAGE // 2)
        picks[name] = [one for pair in pairs for one in pair if one]
    in_turn = (one.game.id for turn in zip_longest(*picks.values()) for one in turn if one)
    chosen = set(list(dict.fromkeys(in_turn))[:most])
    return {
        name: [_line(history, one) for one in its if one.game.id in chosen]
        for name, its in picks.items()
    }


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
    )
