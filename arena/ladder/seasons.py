"""Changes from one ladder to another, so that the earlier one's table stands as it ended."""

import contextlib
from collections.abc import Callable
from functools import partial

from arena import text
from arena.results import ratings
from arena.store import bots, competitions, entrants, matches, seasons
from arena.store.bots import Version
from arena.store.competitions import Competition, Setup
from arena.store.database import Database, Transaction
from arena.store.values import DamagedError


def begin(
    database: Database, setup: Setup, season: str | None, warn: Callable[[str], None]
) -> Competition:
    """Make the ladder with this setup and name the current one, and end any other."""
    with database.write() as tx:
        before = competitions.current_ladder(tx)
        ladder = competitions.choose_ladder(tx, setup, season)
        ended = competitions.by_id(tx, before.id) if before and before.id != ladder.id else None
        left_out = _retired_from(tx, ended) if ended else []
        if ended:
            _close(tx, ended)
            _reopen(tx, ladder)
            ladder = competitions.by_id(tx, ladder.id)
    if ended:  # It may be an accident, such as a forgotten file.
        what = "rules or limits are" if ended.name == season else "season is"
        warn(f"The {what} not as before. {ended.title} has ended, and its table is kept.")
    if left_out:
        warn(f"That table has no row for what is retired: {text.listed(left_out)}.")
    _finish_rating(database)
    return ladder


def _retired_from(tx: Transaction, ladder: Competition) -> list[str]:
    entered = {entrant.version.name for entrant in entrants.of(tx, ladder).values()}
    retired = (bot.current for bot in bots.by_name(tx).values() if bot.retired)
    return [bot.name for bot in retired if bot.name in entered and not bot.erased]


def _close(tx: Transaction, ladder: Competition) -> None:
    # A disqualified bot is among them, so that undoing that gives it back its row.
    active = (bot.current for bot in bots.by_name(tx).values() if not bot.retired)
    seasons.close(tx, ladder, [_standing(tx, ladder, bot) for bot in active])


def _reopen(tx: Transaction, ladder: Competition) -> None:
    """Have it count the games of just those bots that may play now."""
    seasons.reopen(tx, ladder)
    barred = {name for name, bot in bots.by_name(tx).items() if bot.disqualified}
    entered = entrants.of(tx, ladder)
    out = {number for number, entrant in entered.items() if entrant.version.name in barred}
    were_out = entrants.disqualified(tx, ladder.id)
    if out != were_out:
        entrants.set_disqualified(tx, ladder.id, were_out - out, False)
        entrants.set_disqualified(tx, ladder.id, out - were_out, True)


def _standing(tx: Transaction, ladder: Competition, current: Version) -> int:
    """Give the entrant that stands for a bot. An upload that came too late costs it no row."""
    for version in (current.number, None):
        for _, entrant in matches.latest_of(tx, current.name, version=version, competition=ladder):
            return entrant
    return current.id


def _finish_rating(database: Database) -> None:
    """A ladder may have been stopped ahead of its ratings, which every reader would then redo."""
    for ladder in database.read_patiently(competitions.ladders):
        if not ladder.current:
            with contextlib.suppress(DamagedError):  # Whoever reads what is damaged will be told.
                database.patiently(partial(ratings.catch_up, database, ladder.id))
