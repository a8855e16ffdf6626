"""The ladder's ratings. Each version has its own, from all the batches that it played in."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from arena.rating.confidence import Confidence, Spread
from arena.rating.tally import Outcome, Tally
from arena.store import bots, ladders, tallies, tournaments
from arena.store.bots import Version
from arena.store.database import Database, Transaction
from arena.store.ladders import Assessed, Ladder
from arena.tournament import certainty, standings
from arena.tournament.standings import Standings
from arena.tournament.table import Table


def active(tx: Transaction) -> list[Version]:
    return [bot.current for bot in bots.by_name(tx).values() if not bot.retired]


def rate(database: Database, ladder: Ladder) -> None:
    """Take in each finished batch, in order. One is rated whole or not at all."""
    while True:
        with database.write() as tx:
            batch = next(iter(ladders.batches_of(tx, ladder.id, rated=False)), None)
            if not batch or not tournaments.get(tx, batch.tournament).complete:
                return
            after = after_batch(
                tx,
                batch.tournament,
                lambda ids: list(ladders.tallies_of(tx, ladder.id, ids).values()),
            )
            ladders.rate_batch(tx, ladder.id, batch.tournament, after)


def after_batch(
    tx: Transaction, batch: int, before: Callable[[list[int]], list[Tally]]
) -> dict[int, Tally]:
    """The tallies of its versions, by their ids."""
    tournament, entrants = tournaments.get(tx, batch), tournaments.entrants_of(tx, batch)
    ids = [entrant.version.id for entrant in entrants]
    games = tallies.outcomes(tx, batch, len(ids), 0, tournament.matches)
    return dict(zip(ids, standings.tallied(tournament, entrants, before(ids), games), strict=True))


def assess(database: Database, ladder: Ladder) -> None:
    """Work out the intervals again, from every game."""
    from arena.rating.assess import assess  # NumPy is slow to import.

    with database.read() as tx:
        ranked = [version.id for version in active(tx)]
        batches = [batch.tournament for batch in ladders.batches_of(tx, ladder.id, rated=True)]
        numbers = {version: at for at, version in enumerate(ranked)}
        for version in tournaments.version_ids_in(tx, batches):
            numbers.setdefault(version, len(numbers))
        found = assess(_games(tx, batches, numbers), len(numbers), range(len(ranked)))
    ahead = [row[: len(ranked)] for row in found.ahead[: len(ranked)]]
    with database.write() as tx:
        ladders.save_assessed(tx, ladder.id, Assessed(ranked, replace(found, ahead=ahead)))


def disqualify(
    database: Database, name: str, number: int | None, undo: bool
) -> tuple[list[int], bool]:
    """The tournaments that changed, and whether the ladder did."""
    changed, on_ladder = standings.disqualify(database, name, number, undo)
    with database.read() as tx:
        ladder = ladders.current(tx)
    if ladder and on_ladder:
        rate(database, ladder)
        assess(database, ladder)
    return changed, on_ladder


def table_of(tx: Transaction, ladder: Ladder) -> Table:
    """The active versions. One that is newer than the assessment gets the widest ranges."""
    versions = active(tx)
    scores = ladders.tallies_of(tx, ladder.id, [version.id for version in versions])
    stored = ladders.assessed(tx, ladder.id) or Assessed([], Confidence({}, None, [], []))
    known = stored.confidence
    then = {version: at for at, version in enumerate(stored.versions)}
    now = {then[v.id]: at for at, v in enumerate(versions) if v.id in then}
    spreads = dict.fromkeys(range(len(versions)), Spread(0.0, 1.0, 1, len(versions), 0.0))
    ahead = [[0] * len(versions) for _ in versions]
    for old, at in now.items():
        spread = known.spreads[old]
        low, high = (min(rank, len(versions)) for rank in (spread.rank_low, spread.rank_high))
        spreads[at] = replace(spread, rank_low=low, rank_high=high)
        for other, to in now.items():
            ahead[at][to] = known.ahead[old][other]
    cycles = [[now[bot] for bot in cycle] for cycle in known.cycles if now.keys() >= set(cycle)]
    ranked = {at: (version, scores[version.id]) for at, version in enumerate(versions)}
    return Table(ranked, Confidence(spreads, known.games_factor, ahead, cycles))


def standings_of(tx: Transaction, ladder: Ladder, table: Table) -> Standings:
    games, sandboxed = ladders.totals(tx, ladder.id)
    return Standings(
        tournament=None,
        complete=False,
        played_games=games,
        planned_games=games,
        sandboxed=sandboxed,
        seed_hash=None,
        seed=None,
        disqualified=[],
        rating_system=ladder.conditions.rating,
        against=[],
        first_place=table.first_place(),
        bots=table.rows,
    )


def _games(tx: Transaction, batches: list[int], numbers: dict[int, int]) -> Iterator[Outcome]:
    """Tables are drawn by lot, so all that one played counts as a single deal."""
    dealt = 0
    for batch in batches:
        tournament, entrants = tournaments.get(tx, batch), tournaments.entrants_of(tx, batch)
        out = certainty.disqualified_among(entrants)
        ours = [numbers[entrant.version.id] for entrant in entrants]
        for game in tallies.outcomes(tx, batch, len(entrants), 0, tournament.matches):
            if out.isdisjoint(game.seating):
                seating = tuple([ours[at] for at in game.seating])
                yield Outcome(seating, game.places, (), dealt + game.deal_set)
        dealt += tournament.matches
