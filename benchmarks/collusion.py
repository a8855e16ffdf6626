"""Seeded tournaments that measure how often `arena collusion` is right, and how quick it is."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from math import comb, sqrt
from random import Random
from statistics import fmean, stdev

from arena.analysis.collusion.matches import Sample
from arena.analysis.collusion.verdict import Case, bar, cases
from arena.formats.base import PlannedMatch
from arena.perudo.rules import PRESETS, Rules
from benchmarks import rig
from benchmarks.colluders import honest
from benchmarks.colluders.pairs import HELD_OUT, TUNING, Pair
from benchmarks.colluders.play import Played, play, schedule
from benchmarks.rig import Figure

_TOGETHER = 300  # games
# The method was tuned on other seeds than any in this file.
_HELD_OUT_SEED, _TUNING_SEED = 200_000, 300_000
# Each has its bots, seats, games for each bot and rules, and then a seed for each tournament.
_HONEST_FIELDS = (
    (6, 3, 400, "perudo", range(100_030, 100_040)),
    (6, 2, 400, "perudo", range(100_040, 100_050)),
    (7, 6, 300, "perudo", range(100_050, 100_060)),
    (8, 4, 400, "calza", range(100_060, 100_070)),
    (8, 4, 400, "simple", range(100_070, 100_080)),
    (20, 4, 400, "perudo", range(100_080, 100_090)),
    (60, 4, 400, "perudo", range(100_090, 100_097)),
    (7, 4, 2000, "perudo", range(100_097, 100_099)),
    (6, 4, 400, "perudo", range(100_100, 100_130)),
)


def false_alarms() -> Iterator[Figure]:
    """Plays honest fields that have `reader` and `champion1`. Every third has two of it."""
    for size, seats, games, preset, seeds in _HONEST_FIELDS:
        alarms, rules = 0, PRESETS[preset]
        for run, seed in enumerate(seeds):
            bots = honest.field(size, Random(seed), champions=1 + (run % 3 == 2))
            played = play([*bots.values()], schedule(size, seats, games, seed), rules, seed)
            alarms += bool(_flagged(played, size, rules))
        what = (
            f"honest tournaments with a flag: {size} bots, {seats} seats, {games} games, {preset}"
        )
        yield Figure(what, alarms, f"of {len(seeds)}")


def held_out_pairs(runs: int = 20) -> Iterator[Figure]:
    """Plays each pair that had no part in setting the thresholds."""
    for number, pair in enumerate(HELD_OUT):
        yield from _detection(pair, runs, _HELD_OUT_SEED + 1000 * number)


def tuning_pairs(runs: int = 10) -> Iterator[Figure]:
    """Plays each pair on which the thresholds were set, but in new fields and on new deals."""
    for number, pair in enumerate(TUNING):
        yield from _detection(pair, runs, _TUNING_SEED + 1000 * number)


def collusion_time() -> Iterator[Figure]:
    """Times the real command, beside the tournament that it examines on every core."""
    for bots, games in ((None, 400), (60, 100)):
        run = rig.tournament(bots, games, cores=len(rig.CORES))
        seconds, peak_mb, _ = rig.measured(run.database, "collusion")
        field = f"{bots} trivial bots" if bots else "the plain samples"
        basis = f"{seconds:.1f} s over {run.seconds:.1f} s, {run.games} games, {peak_mb:.0f} MB"
        yield Figure(f"collusion over its tournament, with {field}", seconds / run.seconds, basis)


def sample_of(played: Iterable[Played], bots: int) -> Sample:
    sample = Sample(range(bots))
    for match, games in played:
        if sample.wants(match.seating):
            numbered = enumerate(games, sample.games + 1)
            sample.add(match.seating, [(at, game.places, game.rounds) for at, game in numbered])
    return sample


def _flagged(played: Iterable[Played], bots: int, rules: Rules) -> list[Case]:
    return [case for case in cases(sample_of(played, bots), rules) if case.findings[0].flagged]


def _detection(pair: Pair, runs: int, first_seed: int) -> Iterator[Figure]:
    """Seats a pair with four honest bots, one of which is `champion1` in every fourth field.

    The gain comes from playing the shared tables again, on the same deals and with no trick.
    """
    scores, wrongly, gains = [], 0, []
    for seed in range(first_seed, first_seed + runs):
        others = [*honest.field(4, Random(seed), champions=int(seed % 4 == 0)).values()]
        matches = _until_enough(schedule(6, 4, 2 * _TOGETHER, seed))
        played = list(play(pair.bots(seed) + others, matches, pair.rules, seed))
        found = _flagged(played, 6, pair.rules)
        scores += [case.findings[0].score for case in found if case.pair == (0, 1)]
        wrongly += any(case.pair != (0, 1) for case in found)
        shared = filter(_is_shared, matches)
        fair = play(pair.bots(seed, cheating=False) + others, shared, pair.rules, seed)
        gains.append(100 * (_win_rate(pair, played) - _win_rate(pair, fair)))
    gain = f"{fmean(gains):.1f} ± {2 * stdev(gains) / sqrt(runs):.1f} points"
    among_sixty = sum(score >= bar(comb(60, 2)) for score in scores)
    basis = (
        f"of {runs}; {among_sixty} at the score that 60 bots need; a gain of {gain}; "
        f"{wrongly} with an innocent pair flagged"
    )
    yield Figure(f"tournaments that flag the pair '{pair.name}'", len(scores), basis)


def _is_shared(match: PlannedMatch) -> bool:
    return {0, 1} <= set(match.seating)


def _until_enough(matches: Sequence[PlannedMatch]) -> list[PlannedMatch]:
    """Cut a schedule short once the pair has its games together."""
    shared = [match for match in matches if _is_shared(match)]
    last = shared[_TOGETHER // shared[0].games - 1]
    return list(takewhile(lambda match: match.number <= last.number, matches))


def _win_rate(pair: Pair, played: Iterable[Played]) -> float:
    """Give the share of shared games that the pair won, or the receiver if only one bot cheats."""
    gainers = (0, 1) if pair.mutual else (1,)
    return fmean(
        match.seating[game.places.index(1)] in gainers
        for match, games in played
        if _is_shared(match)
        for game in games
    )
