"""Decides what the site's front page shows."""

from msgspec import Struct

from arena.store import announcement, competitions, entrants
from arena.store.competitions import Competition
from arena.store.database import Transaction

_ENOUGH_FINALISTS = 8  # however large another tournament is


class Front(Struct, frozen=True):
    announcement: str
    final: Competition | None  # Its result goes above the ladder.
    shown: Competition | None  # in full: the ladder, or a tournament if there is none
    latest: Competition | None  # any other tournament to mention


def front(tx: Transaction) -> Front:
    ladders = competitions.ladders(tx)
    played = [one for one in competitions.tournaments(tx) if not one.cancelled]
    final, shown = None, next((one for one in ladders if one.current), None)
    if shown:
        # A changed rule makes another ladder, but only another name leaves a final behind.
        began = next(one.id for one in ladders if one.name == shown.name)
        final = _main_event(tx, [one for one in played if one.complete and one.id > began])
    else:
        shown = _main_event(tx, played)
    latest = next((one for one in played[-1:] if one not in (final, shown)), None)
    return Front(announcement.get(tx), final, shown, latest)


def _main_event(tx: Transaction, played: list[Competition]) -> Competition | None:
    """Give the latest, unless it is a small one beside another, such as one for an appeal."""
    sizes = [entrants.competing(tx, one) for one in played]
    enough = min(max(sizes, default=0) // 2 + 1, _ENOUGH_FINALISTS)
    large = [one for one, size in zip(played, sizes, strict=True) if size >= enough]
    return large[-1] if large else None
