"""Checks a stored tournament against its seed and the rules, and names what was altered."""

import math
from collections.abc import Iterator, Sequence

from msgspec.structs import astuple

from arena.perudo import replay
from arena.perudo.deal import KeyedDeal
from arena.perudo.game import Game
from arena.perudo.moves import ForfeitEnd
from arena.rating.confidence import Confidence
from arena.rating.tally import Tally
from arena.records import unpack_play
from arena.store import bots, games, matches, tallies, tournaments
from arena.store.bots import Version
from arena.store.database import Transaction
from arena.store.games import StoredGame
from arena.store.matches import StoredMatch
from arena.store.tournaments import Entrant, Tournament
from arena.store.values import DamagedError
from arena.tournament import certainty, seeds
from arena.tournament.run import Progress
from arena.tournament.standings import tallied


def problems(tx: Transaction, tournament: Tournament, progress: Progress) -> Iterator[str]:
    """A sentence for each record that is not as it was played."""
    if seeds.seed_hash(tournament.seed) != tournament.seed_hash:
        yield f"The seed of tournament {tournament.id} does not match its hash."
        return  # Every deal would differ, which would say nothing more.
    entrants = tournaments.entrants_of(tx, tournament.id)
    field = [entrant.version for entrant in entrants]
    for bot in field:
        if not _has_its_files(tx, bot):
            yield f"The files of {bot.name} version {bot.number} are not those submitted."
    missing = set(range(1, tournament.matches + 1))
    planned = played = 0
    for match in matches.every(tx, tournament.id):
        missing.discard(match.number)
        planned += match.games
        played += match.games * match.played
        yield from _match_problems(tx, tournament, field, match)
        progress(played)
    yield from (f"Match {number} is missing." for number in sorted(missing))
    if not missing and (planned, played) != (tournament.games, tournament.played_games):
        yield f"Tournament {tournament.id} miscounts its games: {played} of {planned} are played."
    yield from _rating_problems(tx, tournament, entrants)


def _has_its_files(tx: Transaction, bot: Version) -> bool:
    try:
        bots.archive(tx, bot.program.digest)
    except DamagedError:
        return False
    return True


def _match_problems(
    tx: Transaction, tournament: Tournament, field: Sequence[Version], match: StoredMatch
) -> Iterator[str]:
    seating, size = match.seating, tournament.setup.table_size
    if len(seating) != size or len(set(seating) & set(range(len(field)))) != size:
        yield f"Match {match.number} has an impossible seating."
        return
    stored = {game.id: game for game in games.in_order(tx, tournament.id, match.number)}
    faults = games.faults_in(tx, match.game_ids)
    for game_id in match.game_ids if match.played else ():
        if (game := stored.pop(game_id, None)) is None:
            yield f"Game {game_id} is missing."
            continue
        charged = {(f.seat, f.entrant, f.kind, f.message) for f in faults if f.game == game_id}
        if flaw := _flaw(tournament, [field[entrant] for entrant in seating], game, charged):
            yield f"Game {game_id} was altered: {flaw}."
    yield from (f"Game {game_id} is not part of a played match." for game_id in stored)


def _flaw(
    tournament: Tournament,
    seated: Sequence[Version],
    stored: StoredGame,
    charged: set[tuple[int, int, str, str]],
) -> str | None:
    try:
        bot_seeds, rounds = unpack_play(stored.play)
    except ValueError:
        return "its record can't be read"
    deal = KeyedDeal(seeds.deal_key(tournament.seed, stored.deal_set, stored.number))
    try:
        game = Game(tournament.setup.rules, len(seated), deal, stored.number)
    except ValueError:
        return "its rules don't seat its players"
    if flaw := replay.flaw(game, rounds):
        return flaw
    if game.seeds != bot_seeds:
        return "its bots' seeds are not the deal's"
    if tuple(game.places) != stored.places:
        return "its places are not those that its play gives"
    forfeits = [one.end for one in rounds if isinstance(one.end, ForfeitEnd)]
    if charged != {(f.seat, stored.seating[f.seat], f.fault, f.message) for f in forfeits}:
        return "its faults are not those that its play shows"
    if seeds.seal(tournament, stored.id, seated, stored.play) != stored.seal:
        return "its play, players or limits don't match its seal"
    return None


def _rating_problems(
    tx: Transaction, tournament: Tournament, entrants: Sequence[Entrant]
) -> Iterator[str]:
    outcomes = tallies.outcomes(tx, tournament.id, len(entrants), 0, tournament.rated_matches)
    try:
        scores = tallied(tournament, entrants, [Tally()] * len(entrants), outcomes)
    except DamagedError:
        yield "The ratings can't be recomputed from damaged games."
        return
    for entrant, score in zip(entrants, scores, strict=True):
        if not alike(entrant.tally, score):
            yield f"The stored rating of {entrant.version.name} is not what its games give."
    try:
        stored = certainty.stored(tx, tournament, entrants)
        intact = not stored or _as_sure(stored, certainty.work_out(tx, tournament, entrants))
    except DamagedError:
        intact = False
    if not intact:
        yield "The stored intervals are not what the games give."


def alike(stored: Tally, fresh: Tally) -> bool:
    # Another machine's maths library may round differently.
    pairs = zip(astuple(stored), astuple(fresh), strict=True)
    return all(isinstance(a, int | float) and math.isclose(a, b, abs_tol=1e-6) for a, b in pairs)


def _as_sure(stored: Confidence, fresh: Confidence) -> bool:
    def figures(confidence: Confidence) -> list[float]:
        spreads = (x for bot, spread in confidence.spreads.items() for x in (bot, *astuple(spread)))
        return [confidence.games_factor or 0, *spreads]

    ours, theirs = figures(stored), figures(fresh)
    return (stored.ahead, stored.cycles, len(ours)) == (
        fresh.ahead,
        fresh.cycles,
        len(theirs),
    ) and all(
        math.isclose(a, b, rel_tol=0.01 * (at == 0), abs_tol=0.001)
        for at, (a, b) in enumerate(zip(ours, theirs, strict=True))
    )
