"""Checks a tournament, or the whole ladder, and names what was altered."""

from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from arena.contest import board, rungs
from arena.rating.tally import Tally
from arena.store import ladders, tournaments
from arena.store.database import Transaction
from arena.store.tournaments import Tournament
from arena.store.values import DamagedError
from arena.tournament import verify
from arena.tournament.run import Progress


class Audit(Struct, frozen=True):
    parts: list[Tournament]
    of_ladder: bool

    @property
    def games(self) -> int:
        return sum(part.played_games for part in self.parts)

    def problems(self, tx: Transaction, progress: Progress) -> Iterator[str]:
        done = 0
        for part in self.parts:
            prefix = f"Batch {part.id}: " * self.of_ladder
            found = verify.problems(tx, part, partial(_after, progress, done))
            yield from (prefix + problem for problem in found)
            done += part.played_games
        try:
            yield from _rung_problems(tx) if self.of_ladder else ()
        except DamagedError:
            yield "The ladder's ratings can't be recomputed from damaged games."


def audit_of(tx: Transaction, number: int | None, ladder: bool) -> Audit:
    parts = [tournaments.get(tx, each) for each in board.numbers_of(tx, number, ladder)]
    return Audit(parts, board.means_ladder(tx, number, ladder))


def _rung_problems(tx: Transaction) -> Iterator[str]:
    ladder = board.the_ladder(tx)
    scores: dict[int, Tally] = {}

    def so_far(ids: list[int]) -> list[Tally]:
        return [scores.get(each, Tally()) for each in ids]

    for batch in ladders.batches_of(tx, ladder.id, rated=True):
        scores.update(rungs.after_batch(tx, batch.tournament, so_far))
    for bot in rungs.active(tx):
        stored = ladders.tallies_of(tx, ladder.id, [bot.id])[bot.id]
        if not verify.alike(stored, scores.get(bot.id, Tally())):
            yield f"The ladder's rating of {bot.name} is not what its games give."


def _after(progress: Progress, before: int, games: int) -> None:
    progress(before + games)
