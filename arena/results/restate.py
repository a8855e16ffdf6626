"""Keeps stored games true to their seals when a bot is renamed or erased.

A seal covers the players' names and files, and a forfeit's message opens with a name. So the
games are written again. One whose seal was broken already keeps it, and still fails `verify`.
"""

import contextlib
from collections.abc import Collection, Iterator, Mapping

from msgspec.structs import replace

from arena import text
from arena.perudo.moves import ForfeitEnd
from arena.records import pack_play, unpack_play, without_remarks
from arena.results.seals import seal, seed_of
from arena.store import competitions, entrants, games, matches, reports
from arena.store.bots import Version
from arena.store.competitions import Competition
from arena.store.database import Transaction
from arena.store.games import StoredGame

_Field = Mapping[int, Version]  # by entrant


@contextlib.contextmanager
def restating(tx: Transaction, names: Collection[str]) -> Iterator[None]:
    """Let these bots be renamed or erased, and then bring all their games into line."""
    entered = {entry.competition_id for name in names for entry in entrants.entries_of(tx, name)}
    played = [competitions.by_id(tx, each) for each in sorted(entered)]
    fields = [entrants.versions_in(tx, competition) for competition in played]
    yield
    for competition, before in zip(played, fields, strict=True):
        _restate(tx, competition, before, entrants.versions_in(tx, competition))


def _restate(tx: Transaction, competition: Competition, before: _Field, after: _Field) -> None:
    changed = [entrant for entrant, bot in after.items() if bot != before[entrant]]
    for entrant in changed:
        old, new = before[entrant], after[entrant]
        entrants.set_aside(tx, competition.id, entrant, None)  # A reason may name the bot.
        for fault in reports.faults_of(tx, competition, entrant):
            message, detail = _reworded(fault.message, old, new), "" if new.erased else fault.detail
            reports.rewrite_fault(tx, replace(fault, message=message, detail=detail))
        if new.erased:
            reports.drop_output(tx, competition.id, entrant)
    for match in matches.numbered(tx, competition, matches.played_by(tx, competition, changed)):
        old_seats, new_seats = ([field[at] for at in match.seating] for field in (before, after))
        stored = games.of(tx, match)
        games.rewrite(tx, (_game(competition, game, old_seats, new_seats) for game in stored))


def _game(
    competition: Competition, game: StoredGame, old: list[Version], new: list[Version]
) -> StoredGame:
    erased = [seat for seat, bot in enumerate(new) if bot.erased]
    try:
        bot_seeds, rounds = unpack_play(game.play)
    except ValueError:  # It is of no more use, but may still hold remarks.
        return replace(game, play=b"") if erased else game
    reworded = []
    for one in without_remarks(rounds, erased):
        if isinstance(end := one.end, ForfeitEnd) and end.message:
            message = _reworded(end.message, old[end.seat], new[end.seat])
            one = replace(one, end=replace(end, message=message))
        reworded.append(one)
    play = pack_play(bot_seeds, reworded)
    key = (seed_of(competition, game.match), competition.setup.limits, game.id)
    was_intact = seal(*key, old, game.play) == game.seal
    return replace(game, play=play, seal=seal(*key, new, play) if was_intact else game.seal)


def _reworded(message: str, old: Version, new: Version) -> str:
    if new.erased:
        return f"{new.name} had a fault, whose details were erased."
    return text.with_subject(message, old.name, new.name)
