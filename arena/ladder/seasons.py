"""Changes from one ladder to another, so that the earlier one's table stands as it ended."""

import contextlib
from functools import partial

from arena.results import ratings
from arena.store import bots, competitions, matches, seasons
from arena.store.bots import Version
from arena.store.competitions import Competition, Setup
from arena.store.database import Database, Transaction
from arena.store.values import DamagedError


def begin(database: Database, setup: Setup, season: str | None) -> Competition:
    """Make the ladder with this setup and name the current one, and end any other."""
    with database.write() as tx:
        before = competitions.current_ladder(tx)
        ladder = competitions.choose_ladder(tx, setup, season)
        if before and before.id != ladder.id:
            # A disqualified bot is among them, so that undoing that gives it back its row.
            active = (bot.current for bot in bots.by_name(tx).values() if not bot.retired)
            seasons.close(tx, before, [_standing(tx, before, bot) for bot in active])
        seasons.reopen(tx, ladder)
    _finish_rating(database)
    return ladder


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
