"""Checks a stored competition against its seeds and the rules, and names what was altered."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from itertools import takewhile

from msgspec.structs import astuple

from arena import seeds
from arena.formats import stages
from arena.perudo import replay
from arena.perudo.deal import KeyedDeal
from arena.perudo.game import Game
from arena.perudo.moves import ForfeitEnd
from arena.rating.tally import Tally
from arena.records import unpack_play
from arena.results import ratings
from arena.results.seals import seal, seed_of
from arena.results.stages import StagedGames
from arena.store import bots, entrants, games, matches, reports, summaries
from arena.store.bots import PrunedError, Version
from arena.store.competitions import Competition
from arena.store.database import Transaction
from arena.store.entrants import Entrant
from arena.store.games import StoredGame
from arena.store.matches import StoredMatch
from arena.store.values import DamagedError


def problems(
    tx: Transaction, competition: Competition, progress: Callable[[int], None]
) -> Iterator[str]:
    """Give a sentence for each record that is not as it was played."""
    if not competition.is_ladder and seeds.seed_hash(competition.seed) != competition.seed_hash:
        yield f"The seed of {competition.label} does not match its hash."
        return  # Every deal would differ, which would say nothing more.
    field = entrants.of(tx, competition)
    for bot in dict.fromkeys(entrant.version for entrant in field.values()):
        if not _has_its_files(tx, competition, bot):
            yield f"The files of {bot.name} version {bot.number} are not those submitted."
    found: set[int] = set()
    planned = played = 0
    for match in matches.every(tx, competition):
        found.add(match.public_number if competition.is_batch else match.number)
        planned += match.games
        played += match.games * match.played
        yield from _match_problems(tx, competition, field, match)
        progress(played)
    stored = competition.matches
    plan = competition.plan
    if plan and plan.design and not competition.complete:  # Its rows are added as it goes.
        stored = max(plan.matches_before, *found, 0)
        planned += (competition.matches - stored) * plan.design.match_games
    missing = sorted(set(range(1, stored + 1)) - found)
    yield from (f"Match {number} is missing." for number in missing)
    if competition.dropped_games or competition.stages:  # Its rows and its games differ.
        planned = competition.games
    if not missing and (planned, played) != (competition.games, competition.played_games):
        yield f"{competition.title} miscounts its games: {played} of {planned} are played."
    yield from _stage_problems(tx, competition)
    yield from _rating_problems(tx, competition, field)


def _has_its_files(tx: Transaction, competition: Competition, bot: Version) -> bool:
    try:
        for digest in bot.digests:
            bots.archive(tx, digest)
    except PrunedError:  # Pruning leaves any other tournament its files.
        return competition.is_ladder or competition.is_batch or competition.cancelled
    except DamagedError:
        return False
    return True


def _match_problems(
    tx: Transaction, competition: Competition, field: Mapping[int, Entrant], match: StoredMatch
) -> Iterator[str]:
    if not _is_possible(competition, field.keys(), match):
        yield f"Match {match.number} has an impossible seating."
        return
    seated = [field[entrant].version for entrant in match.seating]
    stored = {game.id: game for game in games.of(tx, match)}
    faults = reports.faults_in(tx, match)
    for game_id in match.game_ids if match.played else ():
        if (game := stored.pop(game_id, None)) is None:
            yield f"Game {game_id} is missing."
            continue
        charged = {(f.seat, f.entrant, f.kind, f.message) for f in faults if f.game == game_id}
        if flaw := _flaw(competition, seated, game, charged):
            yield f"Game {game_id} was altered: {flaw}."
    yield from (f"Game {game_id} is not part of a played match." for game_id in stored)


def _is_possible(competition: Competition, field: Set[int], match: StoredMatch) -> bool:
    seated = sorted(match.seating)
    seats = len(seated) if competition.is_ladder else competition.setup.table_size
    if competition.stages:
        stage = competition.stages[competition.stage_of(match.number) - 1].stage
        field = field & set(stage.entrants)
        if stage.ties:  # A tie may be short of a full table.
            seats = len(seated) if seated in map(sorted, stage.ties) else 0
    return len(seated) == len(field & set(seated)) == seats > 1


def _stage_problems(tx: Transaction, tournament: Competition) -> Iterator[str]:
    """Draw each stage again from the games before it."""
    for count, plan in enumerate(tournament.stages):
        if count and not plan.stage.is_extension and plan.method == stages.METHOD:
            try:
                drawn = StagedGames(tx, tournament, count).next_stage(set(plan.disqualified))
            except DamagedError:
                return  # The game has been named.
            if drawn != plan.stage:
                yield f"Stage {count + 1} is not what the games before it give."


def _flaw(
    competition: Competition,
    seated: Sequence[Version],
    stored: StoredGame,
    charged: set[tuple[int, int, str, str]],
) -> str | None:
    match, setup = stored.match, competition.setup
    seed = seed_of(competition, match)
    try:
        bot_seeds, rounds = unpack_play(stored.play)
    except ValueError:
        return "its record can't be read"
    deal = KeyedDeal(seeds.deal_key(seed, match.public_deal_set, stored.number))
    try:
        game = Game(setup.rules, len(seated), deal, stored.number)
    except ValueError:
        return "its rules don't seat its players"
    if flaw := replay.flaw(game, rounds):
        return flaw
    if game.seeds != bot_seeds:
        return "its bots' seeds are not the deal's"
    if tuple(game.places) != stored.places:
        return "its places are not those that its play gives"
    forfeits = [one.end for one in rounds if isinstance(one.end, ForfeitEnd)]
    if charged != {(f.seat, match.seating[f.seat], f.fault, f.message) for f in forfeits}:
        return "its faults are not those that its play shows"
    if seal(seed, setup.limits, stored.id, seated, stored.play) != stored.seal:
        return "its play, players or limits don't match its seal"
    return None


def _rating_problems(
    tx: Transaction, competition: Competition, field: Mapping[int, Entrant]
) -> Iterator[str]:
    every = matches.every(tx, competition)
    rated = takewhile(lambda match: match.number <= competition.rated_matches, every)
    tallies: dict[int, Tally] = {}
    try:
        for _, after in ratings.tallies_after_each(tx, competition, rated, blank=True):
            tallies |= after
    except DamagedError:
        yield "The ratings can't be recomputed from damaged games."
        return
    for number, entrant in field.items():
        if not _alike(entrant.tally, tallies.get(number, Tally())):
            yield f"The stored rating of {entrant.version.name} is not what its games give."
    if not _summary_is_sound(tx, competition):
        yield "The stored intervals are not what the games give."


def _summary_is_sound(tx: Transaction, competition: Competition) -> bool:
    """Check the stored summary. One that is out of date is about to be replaced."""
    from arena.rating.fit import agree  # NumPy is slow to import.

    try:
        stored = summaries.get(tx, competition)
        if not stored or not ratings.is_up_to_date(tx, competition, stored, ()):
            return True
        fresh = ratings.summarise(tx, competition, list(stored.tallies))
        tallies = map(_alike, stored.tallies.values(), fresh.tallies.values())
        counts = (stored.ties, stored.stage_games) == (fresh.ties, fresh.stage_games)
        return agree(stored.estimate, fresh.estimate) and all(tallies) and counts
    except (DamagedError, ValueError, TypeError):
        return False


def _alike(stored: Tally, fresh: Tally) -> bool:
    # Another machine's maths library may round differently.
    pairs = zip(astuple(stored), astuple(fresh), strict=True)
    return all(isinstance(a, int | float) and math.isclose(a, b, abs_tol=1e-6) for a, b in pairs)
