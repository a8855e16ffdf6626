"""What the hands shown so far in a match have told every seat about each player."""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy

from msgspec import Struct

from arena.analysis.review import REMEMBERED_GAMES
from arena.analysis.review.champion import habits
from arena.recorded.views import is_sound
from arena.records import GameRecord, comes_after


class InMatch(Struct, frozen=True):
    """A game, and what was known of each seat as it began."""

    record: GameRecord
    known: "list[habits.Habits] | None"  # None if the record breaks the rules


def last_of(match: Sequence[GameRecord]) -> InMatch:
    """Take a match's games in order, up to the one that is wanted."""
    return next(latest_first(reversed(match)))


def latest_first(games: Iterable[GameRecord]) -> Iterator[InMatch]:
    """Take games that come latest first, and read no further back than each one needs."""
    run: list[GameRecord] = []
    for record in games:
        if run and not (comes_after(record, run[-1]) and _stretch(record) == _stretch(run[-1])):
            yield from reversed(_in_order(run[::-1]))
            run = []
        run.append(record)
    yield from reversed(_in_order(run[::-1]))


def _stretch(record: GameRecord) -> int:
    return record.game // REMEMBERED_GAMES


def _in_order(run: Sequence[GameRecord]) -> list[InMatch]:
    known: list[habits.Habits] = []
    found = []
    for record in run:
        if not is_sound(record):
            found.append(InMatch(record, None))
            continue
        known = known or [habits.Habits() for _ in record.bots]
        found.append(InMatch(record, deepcopy(known)))
        for past in record.rounds:
            habits.learn(known, past)
    return found
