"""Finds the competition that a command or a request means. All else takes it from here."""

from arena.errors import ArenaError, NotFoundError, Remedy, UsageError, unknown
from arena.store import bots, competitions, entrants
from arena.store.competitions import Competition
from arena.store.database import Transaction

# Whether a ladder is meant: the current one, or that of the season with this number or name.
WhichLadder = bool | str


def choose(
    tx: Transaction, number: int | None, ladder: WhichLadder, entered_by: str | None = None
) -> Competition:
    """Give the tournament with this number, or the ladder, or else the default.

    That is the latest tournament, or the ladder while there is none. A cancelled tournament is
    the last resort, and with `entered_by`, so is one that this bot did not enter.
    """
    if ladder and number is not None:
        raise UsageError("Ask for the ladder or for a tournament, not for both.")
    if number is not None:
        return competitions.tournament(tx, number)
    if isinstance(ladder, str):
        return _season(tx, ladder)
    current = competitions.current_ladder(tx)
    found = [current] if current else []
    if ladder and not found:
        raise NotFoundError("The ladder has not run yet", Remedy.START_LADDER)
    found += [] if ladder else competitions.tournaments(tx)
    if not found:
        raise NotFoundError("No tournament has been played yet", Remedy.START_TOURNAMENT)
    entries = entrants.entries_of(tx, bots.find(tx, entered_by).current.name) if entered_by else []
    entered = {entry.competition_id for entry in entries}
    return max(found, key=lambda one: (one.id in entered, not one.cancelled, one.number or 0))


def _season(tx: Transaction, typed: str) -> Competition:
    """A number goes before a name. Of ladders that share a name, the current or last is meant."""
    ladders = competitions.ladders(tx)
    known = {one.name: one for one in sorted(ladders, key=lambda one: one.current) if one.name}
    known |= {str(one.season): one for one in ladders}
    if not known:
        raise NotFoundError("The ladder has not run yet", Remedy.START_LADDER)
    if typed not in known:
        raise unknown("season", typed, known)
    return known[typed]


def named(tx: Transaction, number: int | None, ladder: WhichLadder = False) -> Competition | None:
    """Give the competition that was asked for, where the default is not one competition."""
    return choose(tx, number, ladder) if ladder or number is not None else None


def choose_tournament(tx: Transaction, number: int | None) -> Competition:
    """Give a tournament that is to be changed: this one, or the latest."""
    found = choose(tx, number, ladder=False)
    if found.is_ladder:
        raise NotFoundError("No tournament has been played yet", Remedy.START_TOURNAMENT)
    if found.is_batch:
        raise NotFoundError(f"{number} is a batch of the ladder", Remedy.LIST_TOURNAMENTS)
    return found


def choose_whole_field(tx: Transaction, number: int | None, ladder: WhichLadder) -> Competition:
    """Do as `choose` does, but never default to a small tournament, such as one for an appeal."""
    found = choose(tx, number, ladder)
    if number is None and not found.is_ladder:
        played = [one for one in competitions.tournaments(tx) if not one.cancelled]
        largest = max([found, *played], key=lambda one: entrants.competing(tx, one))
        if largest.id != found.id:
            cause = f"{found.title} is the latest, but {largest.label} has more bots"
            raise UsageError(cause, Remedy.CHOOSE_TOURNAMENT)
    return found


def require_finished(tournament: Competition) -> None:
    if tournament.cancelled:
        raise ArenaError(f"{tournament.title} was cancelled", Remedy.START_TOURNAMENT)
    if not tournament.complete:
        raise ArenaError(f"{tournament.title} is unfinished", Remedy.RESUME)
