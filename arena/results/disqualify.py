"""Takes a bot out of the results, or puts it back. No game is deleted."""

from collections import defaultdict

from msgspec import Struct

from arena import text
from arena.errors import ArenaError, Remedy
from arena.results import ratings
from arena.results.choose import named
from arena.results.history import History
from arena.store import bots, competitions, entrants
from arena.store.database import Database, Transaction


class Changed(Struct, frozen=True):
    tournaments: list[int]
    ladder: bool
    future: bool  # later tournaments
    seasons: list[int]  # the past ones


def disqualify(
    database: Database, name: str, number: int | None, undo: bool, season: str | None = None
) -> Changed:
    """Act on that tournament or season, or else on every tournament and the ladder, now and later.

    So a season that has ended changes only if it is named.
    """
    with database.write() as tx:
        bot = bots.find(tx, name)
        name = bot.current.name
        if only := named(tx, number, season or False):
            History(tx).locate(name, only)  # It raises unless the bot played there.
        entries = defaultdict(list)
        for entry in entrants.entries_of(tx, name):
            entries[entry.competition_id].append(entry)
        has_ladder = competitions.current_ladder(tx) is not None
        is_contest = competitions.is_contest(tx)  # So its final leaves such a bot out.
        if not entries and not is_contest:
            raise ArenaError(f"{name} has played no tournament yet", Remedy.START_TOURNAMENT)
        # A batch stands for its ladder here.
        from_ladder = only is None or only.is_batch or only.current
        competed, changed = [], []
        for competition in (competitions.by_id(tx, each) for each in entries):
            is_named = competition.id == only.id if only else not competition.is_ladder
            if is_named or (from_ladder and competition.current):
                fixed = entrants.fixed(tx, competition)
                its = [one for one in entries[competition.id] if one.entrant not in fixed]
                competed += [competition] * bool(its)
                if any(one.disqualified == undo for one in its):
                    numbers = [one.entrant for one in its]
                    entrants.set_disqualified(tx, competition.id, numbers, not undo)
                    changed.append(competition)
        if not competed and not (from_ladder and is_contest):
            raise ArenaError(f"{name} was only a fixed opponent, so it has no result to take away.")
        barred = from_ladder and bot.disqualified == undo
        if undo and not (changed or barred):
            if only is None and (ended := _seasons_out_of(tx, name)):
                cause = f"{name} is disqualified only from {text.listed(ended)}"
                raise ArenaError(cause, "name a season that has ended to change it.")
            raise ArenaError(f"{name} is not disqualified, so there is nothing to undo.")
        if barred:
            bots.set_disqualified(tx, name, not undo)
    for competition in competed:  # All, in case an earlier command was stopped at this point.
        ratings.catch_up(database, competition.id)
    past = [one.season for one in changed if one.is_ladder and not one.current]
    numbers = [one.number for one in changed if one.number]
    return Changed(numbers, barred and has_ladder, barred and is_contest, past)


def _seasons_out_of(tx: Transaction, name: str) -> list[str]:
    out = {entry.competition_id for entry in entrants.entries_of(tx, name) if entry.disqualified}
    return [ladder.label for ladder in competitions.ladders(tx) if ladder.id in out]
