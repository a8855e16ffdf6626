"""Decides what the site's front page shows."""

from msgspec import Struct

from arena.results import ratings
from arena.store import announcement, competitions, entrants
from arena.store.competitions import Competition
from arena.store.database import Transaction

_ENOUGH_FINALISTS = 8  # however large the ladder is
_NEARLY_ALL = 0.75


class Front(Struct, frozen=True):
    announcement: str
    final: Competition | None  # Its result goes above the ladder.
    shown: Competition | None  # in full: the ladder, or a tournament if there is none
    latest: Competition | None  # any other tournament to mention


def front(tx: Transaction) -> Front:
    ladder = competitions.current_ladder(tx)
    played = [one for one in competitions.tournaments(tx) if not one.cancelled]
    if ladder:
        played = [one for one in played if one.id > ladder.id]  # This season's.
        fewest = min(len(ratings.ranked(tx, ladder)) // 2 + 1, _ENOUGH_FINALISTS)
        final = _main_event(tx, [one for one in played if one.complete], fewest)
        shown: Competition | None = ladder
    else:
        final, shown = None, _main_event(tx, played, 0)
    latest = next((one for one in played[-1:] if one not in (final, shown)), None)
    return Front(announcement.get(tx), final, shown, latest)


def _main_event(tx: Transaction, played: list[Competition], fewest: int) -> Competition | None:
    """Give the latest with about as many bots as any, and so never a small one for an appeal."""
    sizes = [entrants.competing(tx, one) for one in played]
    enough = max(fewest, _NEARLY_ALL * max(sizes, default=0))
    large = [one for one, size in zip(played, sizes, strict=True) if size >= enough]
    return large[-1] if large else None
