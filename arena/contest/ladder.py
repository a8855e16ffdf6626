"""Keeps the active versions playing, a batch at a time.

A batch is stored as a small tournament with a seed of its own, before it is played. So the ladder
may be killed at any moment, and goes on from there.
"""

import contextlib
import time
from collections.abc import Callable, Iterator
from math import ceil, inf

from msgspec import Struct
from msgspec.structs import replace

from arena.contest import rungs
from arena.formats.ladder import Climber, next_turns, plan_turns
from arena.formats.round_robin import MATCH_GAMES
from arena.settings.model import Settings
from arena.store import ladders, matches, owners, tournaments
from arena.store.database import LADDER, Database, Transaction
from arena.store.ladders import Batch, Ladder
from arena.store.tournaments import Setup, Tournament
from arena.tournament import run, seeds, sizing
from arena.tournament.venue import Venue

_IDLE_SECONDS = 1
# The intervals take every game to work out, so they get at most this part of the time.
_ASSESSING_SHARE = 0.2


class Played(Struct, frozen=True):
    batch: Tournament
    bots: int


def climb(
    database: Database,
    settings: Settings,
    sandboxed: bool,
    open_venue: Callable[[], contextlib.AbstractContextManager[Venue]],
    turns_a_batch: int,
) -> Iterator[Played | None]:
    """Gives each batch once it is rated, and `None` each time that there is nothing to play."""
    rules = settings.game_rules
    if settings.table_size:
        sizing.seatable(settings.table_size, rules)
    conditions = ladders.Conditions(rules, settings.limits, settings.table_size, settings.rating)
    with database.running(LADDER):
        with database.write() as tx:
            ladder = ladders.choose(tx, conditions)
        rungs.rate(database, ladder)
        assessor = _Assessor(database, ladder)

        def step() -> Played | None:
            played = _play_one(database, ladder, settings, sandboxed, open_venue, turns_a_batch)
            assessor.keep_up(busy=played is not None)
            return played

        while True:
            played = database.patiently(step, seconds=inf)  # Nobody may be there to restart it.
            yield played
            if not played:
                time.sleep(_IDLE_SECONDS)


class _Assessor:
    """Works the intervals out again when they are stale, and the ladder can spare the time."""

    def __init__(self, database: Database, ladder: Ladder) -> None:
        self._database = database
        self._ladder = ladder
        self._assessed: object = None
        self._rest_until = 0.0

    def keep_up(self, busy: bool) -> None:
        with self._database.read() as tx:
            state = (rungs.active(tx), ladders.totals(tx, self._ladder.id))
        started = time.monotonic()
        if state != self._assessed and (not busy or started >= self._rest_until):
            rungs.assess(self._database, self._ladder)
            self._assessed = state
            self._rest_until = started + (time.monotonic() - started) / _ASSESSING_SHARE


def _play_one(
    database: Database,
    ladder: Ladder,
    settings: Settings,
    sandboxed: bool,
    open_venue: Callable[[], contextlib.AbstractContextManager[Venue]],
    turns: int,
) -> Played | None:
    with database.write() as tx:
        left = ladders.batches_of(tx, ladder.id, rated=False)
        number = left[-1].tournament if left else _add_batch(tx, ladder, settings, sandboxed, turns)
        if number is None:
            return None
        programs = [entrant.version.program for entrant in tournaments.entrants_of(tx, number)]
    with open_venue() as venue:
        venue.preflight(programs, settings.limits)
        run.play(database, number, sandboxed, venue.open_workers, lambda _: None)
    rungs.rate(database, ladder)
    with database.read() as tx:
        return Played(tournaments.get(tx, number), len(programs))


def _add_batch(
    tx: Transaction, ladder: Ladder, settings: Settings, sandboxed: bool, most_turns: int
) -> int | None:
    versions = rungs.active(tx)
    if len(versions) < 2:
        return None
    scores = ladders.tallies_of(tx, ladder.id, [version.id for version in versions]).values()
    climbers = [
        Climber(owners.name_stem(version.name), score.games, score.sigma)
        for version, score in zip(versions, scores, strict=True)
    ]
    this_round = ladders.batches_of(tx, ladder.id, latest_round=True)
    served = {owner for batch in this_round for owner in batch.served}
    turns, new_round = next_turns(climbers, settings.games, served, most_turns)
    if not turns:
        return None
    # Until enough have entered, the tables are smaller.
    wanted = settings.table_size and min(settings.table_size, len(versions))
    seats = sizing.table_size(replace(settings, table_size=wanted, against=None), len(versions))
    seed = seeds.new_seed()
    length = settings.match_games or min(MATCH_GAMES, ceil(settings.games / seats))
    # With more seats, neighbours matter more than dice, and duplicate deals would fix them.
    duplicate = seats == 2 and not settings.independent_deals
    planned = list(
        plan_turns(climbers, turns, seats, length, duplicate, seeds.schedule_random(seed))
    )
    playing = sorted({at for match in planned for at in match.seating})
    setup = Setup(settings.game_rules, settings.limits, seats, length, duplicate, settings.rating)
    field = [versions[at] for at in playing]
    number = tournaments.create(
        tx, "Ladder", setup, (seed, seeds.seed_hash(seed)), sandboxed, field
    )
    matches.add(
        tx, number, (replace(m, seating=tuple(map(playing.index, m.seating))) for m in planned)
    )
    its_round = this_round[0].round + new_round if this_round else 1
    whose = [climbers[turn].owner for turn in turns]
    ladders.add_batch(tx, ladder.id, Batch(number, its_round, whose, rated=False))
    return number
