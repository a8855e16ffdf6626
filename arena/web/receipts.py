"""What came of the form's latest uploads, for the page that the form leads to."""

import secrets

from msgspec import Struct

from arena import text
from arena.contest.remote import Problem
from arena.contest.uploads import Taken
from arena.store.values import now

_MOST_HOLDERS, _MOST_EACH = 300, 10  # Nobody's own uploads can push out another's.
_MAX_ERROR, _MAX_DETAIL = 2000, 16_000


class Outcome(Struct, frozen=True):
    id: str
    at: str
    taken: Taken | None
    problem: Problem | None


class Receipts:
    """One thread may keep them while others find them."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[Outcome, ...]] = {}  # Whoever uploaded last comes last.

    def keep(self, holder: str, result: Taken | Problem) -> str:
        """Give the id by which this holder, and no other, can find it."""
        taken, problem = (result, None) if isinstance(result, Taken) else (None, _cut(result))
        outcome = Outcome(secrets.token_urlsafe(9), now(), taken, problem)
        others = [each for each in self._kept.items() if each[0] != holder]
        theirs = (*self._kept.get(holder, ()), outcome)[-_MOST_EACH:]
        self._kept = dict([*others, (holder, theirs)][-_MOST_HOLDERS:])
        return outcome.id

    def find(self, holder: str, wanted: str) -> Outcome | None:
        return next((each for each in self._kept.get(holder, ()) if each.id == wanted), None)


def _cut(problem: Problem) -> Problem:
    """Keep both ends: a compiler's first words matter most, and a traceback's last."""
    detail, half = problem.detail, _MAX_DETAIL // 2
    if len(detail) > _MAX_DETAIL:
        detail = f"{detail[:half]}\n…\n{detail[-half:]}"
    return Problem(text.one_line(problem.error, _MAX_ERROR), detail)
