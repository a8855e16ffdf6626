"""Seeded tournaments that measure how often `arena collusion` is right, and how quick it is."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count, takewhile
from math import sqrt
from random import Random
from statistics import fmean, stdev

from arena.analysis.collusion.matches import Sample
from arena.analysis.collusion.verdict import cases
from arena.formats.base import PlannedMatch
from arena.perudo.rules import PRESETS, Rules
from benchmarks import rig
from benchmarks.colluders import honest
from benchmarks.colluders.pairs import HELD_OUT, TUNING, Pair
from benchmarks.colluders.play import Played, play, schedule
from benchmarks.rig import Figure

_TOGETHER = 300  # games
# The method was tuned on other seeds than these.
_HONEST_SEED, _HELD_OUT_SEED, _TUNING_SEED, _CROWDED_SEED = 100_030, 200_000, 300_000, 400_000
# Each has its bots, seats, games for each bot and rules, and then how many tournaments are played.
_HONEST_FIELDS = (
    (6, 3, 400, "perudo", 10),
    (6, 2, 400, "perudo", 10),
    (7, 6, 300, "perudo", 10),
    (8, 4, 400, "calza", 10),
    (8, 4, 400, "simple", 10),
    (20, 4, 400, "perudo", 10),
    (60, 4, 400, "perudo", 7),
    (7, 4, 2000, "perudo", 3),
    (6, 4, 400, "perudo", 30),
)


def false_alarms() -> Iterator[Figure]:
    """Plays honest fields that have `reader` and `champion`. Every third has two champions."""
    seeds = count(_HONEST_SEED)
    for size, seats, games, preset, runs in _HONEST_FIELDS:
        alarms, rules = 0, PRESETS[preset]
        for run, seed in zip(range(runs), seeds, strict=False):
            bots = honest.field(size, Random(seed), champions=1 + (run % 3 == 2))
            played = play([*bots.values()], schedule(size, seats, games, seed), rules, seed)
            alarms += bool(flagged(played, size, rules))
        what = (
            f"honest tournaments with a flag: {size} bots, {seats} seats, {games} games, {preset}"
        )
        yield Figure(what, alarms, f"of {runs}")


def held_out_pairs(runs: int = 20) -> Iterator[Figure]:
    """Plays each pair that had no part in setting the thresholds."""
    for number, pair in enumerate(HELD_OUT):
        yield from _detection(pair, runs, _HELD_OUT_SEED + 1000 * number)


def tuning_pairs(runs: int = 10) -> Iterator[Figure]:
    """Plays each pair on which the thresholds were set, but in new fields and on new deals."""
    for number, pair in enumerate(TUNING):
        yield from _detection(pair, runs, _TUNING_SEED + 1000 * number)


def crowded_pairs(size: int = 60) -> Iterator[Figure]:
    """Plays one large field that holds every pair, until pairs have about 300 games together."""
    seed, rules = _CROWDED_SEED, Rules()
    pairs = [pair for pair in (*TUNING, *HELD_OUT) if pair.rules == rules]
    bots = [bot for key, pair in enumerate(pairs) for bot in pair.bots(key)]
    bots += honest.field(size - len(bots), Random(seed)).values()
    matches = schedule(size, 4, _TOGETHER * (size - 1) // 3, seed)
    found = flagged(play(bots, matches, rules, seed), size, rules)
    guilty = {(2 * key, 2 * key + 1): pair for key, pair in enumerate(pairs)}
    missed = ", ".join(pair.name for bots, pair in guilty.items() if bots not in found)
    caught = len(found & guilty.keys())
    yield Figure(f"pairs flagged among {size} bots", caught, f"of {len(pairs)}; missed: {missed}")
    yield Figure("innocent pairs flagged beside them", len(found) - caught, "in one tournament")


def collusion_time() -> Iterator[Figure]:
    """Times the real command, beside the tournament that it examines on every core."""
    for bots, games in ((None, 400), (None, 1600), (60, 400)):
        run = rig.tournament(bots, games, cores=len(rig.CORES))
        seconds, peak_mb, _ = rig.measured(run.database, "collusion")
        field = f"{bots} trivial bots" if bots else "the plain samples"
        basis = f"{seconds:.1f} s over {run.seconds:.1f} s, {run.games} games, {peak_mb:.0f} MB"
        yield Figure(f"collusion over its tournament, with {field}", seconds / run.seconds, basis)


def flagged(played: Iterable[Played], bots: int, rules: Rules) -> set[tuple[int, int]]:
    return {case.pair for case in cases(sample_of(played, bots), rules) if case.findings[0].flagged}


def sample_of(played: Iterable[Played], bots: int) -> Sample:
    sample = Sample(range(bots))
    for match, games in played:
        if sample.wants(match.seating):
            numbered = enumerate(games, sample.games + 1)
            sample.add(match.seating, [(at, game.places, game.rounds) for at, game in numbered])
    return sample


def _detection(pair: Pair, runs: int, first_seed: int) -> Iterator[Figure]:
    """Seats a pair with four honest bots, one of which is `champion` in every fourth field.

    The gain comes from playing the shared tables again, on the same deals and with no trick.
    """
    caught, wrongly, gains = 0, 0, []
    for seed in range(first_seed, first_seed + runs):
        others = [*honest.field(4, Random(seed), champions=int(seed % 4 == 0)).values()]
        matches = _until_enough(schedule(6, 4, 2 * _TOGETHER, seed))
        played = list(play(pair.bots(seed) + others, matches, pair.rules, seed))
        found = flagged(played, 6, pair.rules)
        caught += (0, 1) in found
        wrongly += bool(found - {(0, 1)})
        shared = filter(_is_shared, matches)
        fair = play(pair.bots(seed, cheating=False) + others, shared, pair.rules, seed)
        gains.append(100 * (_win_rate(pair, played) - _win_rate(pair, fair)))
    gain = f"{fmean(gains):.1f} ± {2 * stdev(gains) / sqrt(runs):.1f} points"
    basis = f"of {runs}; a gain of {gain}; {wrongly} with an innocent pair flagged"
    yield Figure(f"tournaments that flag the pair '{pair.name}'", caught, basis)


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
