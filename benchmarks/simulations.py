"""Seeded simulations that hold the statistics to what they claim."""

import runpy
from collections import Counter
from collections.abc import Iterator
from math import erf, sqrt
from random import Random
from statistics import pvariance

import numpy as np

from arena import lab
from arena.formats.round_robin import PlannedMatch, plan, shape_for
from arena.programs.samples import samples_folder
from arena.rating.assess import assess
from arena.rating.results import Ints
from arena.rating.sequential import SequentialTest, Verdict
from arena.rating.systems import SYSTEMS
from arena.rating.tally import Outcome, Tally, add_games, by_table
from benchmarks.rig import Figure

# In standard deviations of one game's showing: some close, and some far apart. Best first.
STRENGTHS = np.array([0.5, 0.45, 0.3, 0.1, 0.05, 0.0, -0.4, -1.0])
_LUCK = 0.5  # the part of a game's variance that comes with the seat's dice
_SHOWINGS = np.linspace(-7, 7, 701)


def coverage(tournaments: int = 2000) -> Iterator[Figure]:
    """The real schedule at 400 games a bot, with games in which the best showing wins."""
    bots = len(STRENGTHS)
    for seats in (2, 4):
        matches = list(plan(shape_for(bots, seats, 400), True, Random(seats)))
        truth = _true_win_rates(matches)
        random = np.random.RandomState(seats)
        rates = ranks = 0
        for _ in range(tournaments):
            for bot, got in assess(_play(matches, random), bots, range(bots)).spreads.items():
                rates += got.win_rate_low <= truth[bot] <= got.win_rate_high
                ranks += got.rank_low <= bot + 1 <= got.rank_high
        for what, held in (("win rates", rates), ("ranks", ranks)):
            basis = f"{tournaments:,} tournaments of {bots} bots"
            yield Figure(
                f"% of {what} covered at {seats} seats", 100 * held / tournaments / bots, basis
            )


def sampled_coverage(tournaments: int = 300) -> Iterator[Figure]:
    """30 bots at four seats, whose showing also depends on whom they follow. The truth is over all
    tables, of which each tournament plays a fresh sample."""
    bots, random = 30, np.random.RandomState(0)
    showing = random.normal(0, 0.4, (bots, 1)) + random.normal(0, 0.4, (bots, bots))

    def places(seating: Ints) -> Ints:
        shown = showing[seating, np.roll(seating, 1, axis=1)] + random.standard_normal(
            seating.shape
        )
        return (-shown).argsort(axis=1).argsort(axis=1) + 1

    seated = np.array([random.permutation(bots)[:4] for _ in range(300_000)])
    games, placed = np.bincount(seated.ravel()), places(seated).ravel()
    true_rates = np.bincount(seated.ravel(), placed == 1) / games
    true_ranks = (np.bincount(seated.ravel(), placed) / games).argsort().argsort() + 1
    held: Counter[str] = Counter()
    for number in range(tournaments):
        outcomes = [
            Outcome(match.seating, tuple(row), (), match.deal_set, game)
            for match in plan(shape_for(bots, 4, 400), True, Random(number))
            for game, row in enumerate(places(np.tile(match.seating, (match.games, 1))).tolist())
        ]
        for unit, observed in (("table", by_table(outcomes)), ("deal", outcomes)):
            for bot, got in assess(observed, bots, range(bots)).spreads.items():
                held[f"win rates covered, by {unit}"] += (
                    got.win_rate_low <= true_rates[bot] <= got.win_rate_high
                )
                held[f"ranks covered, by {unit}"] += (
                    got.rank_low <= true_ranks[bot] <= got.rank_high
                )
    for what, count in held.items():
        yield Figure(f"% of {what}", 100 * count / tournaments / bots, f"{tournaments} tournaments")


def verdicts(comparisons: int = 1000) -> Iterator[Figure]:
    """Equal bots heads-up, looked at after every 10 deals, with the defaults of `compare`."""
    random = np.random.RandomState(0)
    for uneven in (0.05, 0.4):  # the part of the deals on which one bot wins both games
        found = Counter(_verdict(random, uneven) for _ in range(comparisons))
        wrong = 100 * (found["better"] + found["worse"]) / comparisons
        yield Figure(
            f"% of verdicts wrong with {uneven:.0%} of deals uneven", wrong, str(dict(found))
        )


def duplicate_deals(deals: int = 3000) -> Iterator[Figure]:
    """How many times fewer games give `compare` the same error, in real games heads-up."""
    sample = {name: _sample(name) for name in ("odds", "honest", "bluffer")}
    pairs = {
        "odds, and odds doubting below 0.41": (sample["odds"], _sample("odds", DOUBT_BELOW=0.41)),
        "odds, and odds doubting below 0.3": (sample["odds"], _sample("odds", DOUBT_BELOW=0.3)),
        "odds and honest": (sample["odds"], sample["honest"]),
        "odds and bluffer": (sample["odds"], sample["bluffer"]),
    }
    for what, (one, other) in pairs.items():
        first, second = (
            [lab.play_game(seated, seed=deal).places[seat] == 1 for deal in range(deals)]
            for seat, seated in enumerate(((one, other), (other, one)))
        )
        together = pvariance([a + b for a, b in zip(first, second, strict=True)])
        saved = (pvariance(first) + pvariance(second)) / together
        yield Figure(
            f"times fewer games for {what}",
            saved,
            f"{deals:,} deals; {sum(first) + sum(second):,} games won",
        )


def streaks(games: int = 100_000) -> Iterator[Figure]:
    """One bot wins every game and another loses every game, and then the loser wins one."""
    for system in SYSTEMS:
        for seats in (2, 4):
            seating, places = tuple(range(seats)), tuple(range(1, seats + 1))
            outcomes = [*[Outcome(seating, places)] * games, Outcome(seating, places[::-1])]
            best, *_, worst = add_games([Tally()] * seats, outcomes, system=system)
            basis = f"{games:,} wins in a row and a loss, at {seats} seats"
            yield Figure(f"the gap in {system} ratings", best.rating - worst.rating, basis)


def _play(matches: list[PlannedMatch], random: np.random.RandomState) -> Iterator[Outcome]:
    size = (matches[0].games, len(matches[0].seating))
    luck = random.standard_normal((len(matches) + 1, *size))
    for match in matches:
        noise = sqrt(_LUCK) * luck[match.deal_set] + sqrt(1 - _LUCK) * random.standard_normal(size)
        places = (-STRENGTHS[list(match.seating)] - noise).argsort(axis=1).argsort(axis=1) + 1
        for game, row in enumerate(places.tolist()):
            yield Outcome(match.seating, tuple(row), (), match.deal_set, game)


def _true_win_rates(matches: list[PlannedMatch]) -> list[float]:
    beyond = _SHOWINGS[None, :] - STRENGTHS[:, None]
    density = np.exp(-(beyond**2) / 2)
    density /= density.sum(axis=1, keepdims=True)
    below = (1 + np.vectorize(erf)(beyond / sqrt(2))) / 2
    chances: list[list[float]] = [[] for _ in STRENGTHS]
    for match in matches:
        for bot in match.seating:
            others = [other for other in match.seating if other != bot]
            chances[bot].append(density[bot] @ below[others].prod(axis=0))
    return [float(np.mean(each)) for each in chances]


def _verdict(random: np.random.RandomState, uneven: float) -> Verdict:
    test = SequentialTest(0.05, 0.02)
    for lap in random.choice((-1, 0, 1), (2000, 10), p=(uneven / 2, 1 - uneven, uneven / 2)):
        test.add(lap.tolist())
        if test.verdict != "undecided":
            break
    return test.verdict


def _sample(name: str, **constants: float) -> lab.Strategy:
    play: lab.Strategy = runpy.run_path(str(samples_folder() / f"{name}.py"))["play"]
    play.__globals__.update(constants)
    return play
