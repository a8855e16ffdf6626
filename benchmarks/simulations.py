"""Seeded simulations that hold the statistics to what they claim."""

import itertools
import runpy
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import erf, sqrt
from random import Random
from statistics import fmean, pvariance

import numpy as np

from arena import lab
from arena.formats.base import PlannedMatch
from arena.formats.round_robin import RoundRobin
from arena.programs.samples import samples_folder
from arena.rating.estimate import SETTLED, Ranked, Score
from arena.rating.fit import fit
from arena.rating.games import Floats, Ints
from arena.rating.ranking import rank
from arena.rating.sequential import FixedTest, SequentialTest, Verdict
from arena.rating.systems import SYSTEMS
from arena.rating.tally import Outcome, add_games, by_table
from benchmarks.rig import Figure

# In standard deviations of one game's showing: some close, and some far apart. Best first.
STRENGTHS = np.array([0.5, 0.45, 0.3, 0.1, 0.05, 0.0, -0.4, -1.0])
_LUCK = 0.5  # the part of a game's variance that comes with the seat's dice
_SHOWINGS = np.linspace(-7, 7, 701)
# How much bots drawn at random differ in showing, and how much it depends on whom they follow.
_OWN = _NEIGHBOURS = 0.4
_RUNS_A_FIELD = 10
_MATCH_GAMES = 10


def coverage(tournaments: int = 2000) -> Iterator[Figure]:
    """Plays the real schedule at 400 games a bot, with games in which the best showing wins."""
    bots = range(len(STRENGTHS))
    for seats in (2, 4):
        matches = list(RoundRobin.sized(len(bots), seats, 400).draw(True, Random(seats)))
        win_rates = _true_win_rates(matches)
        random = np.random.RandomState(seats)
        whole = _Check(f"at {seats} seats")
        retired = _Check(f"at {seats} seats after the best retires")
        for _ in range(tournaments):
            estimate = fit(_play(matches, random), bots)
            whole.add(rank(estimate, bots).rows, _true_strengths(bots), win_rates)
            retired.add(rank(estimate, bots[1:]).rows, _true_strengths(bots[1:]))
        yield from whole.figures()
        yield from retired.figures()


def wins_coverage(tournaments: int = 2000) -> Iterator[Figure]:
    """Repeats `coverage` at four seats, scored by wins. The true strengths are those of one fit
    to a quarter as many tournaments again."""
    bots, random = range(len(STRENGTHS)), np.random.RandomState(0)
    matches = list(RoundRobin.sized(len(bots), 4, 400).draw(True, Random(4)))
    many = (game for _ in range(tournaments // 4) for game in _play(matches, random))
    strengths = {row.bot: row.strength or 0 for row in _rows(many, bots, "wins")}
    check = _Check("scored by wins")
    win_rates = _true_win_rates(matches)
    for _ in range(tournaments):
        check.add(_rows(_play(matches, random), bots, "wins"), strengths, win_rates)
    yield from check.figures()


def sampled_coverage(tournaments: int = 300) -> Iterator[Figure]:
    """Plays 30 bots with neighbour effects, on a fresh sample of tables in each tournament."""
    yield from _by_table_and_by_deal(tournaments, size=30, parts=[400])


def extended_coverage(tournaments: int = 500) -> Iterator[Figure]:
    """Plays 12 bots with neighbour effects at every table, and then at a sample of tables."""
    # A bot's 165 tables take 660 games, in their four rotations.
    yield from _by_table_and_by_deal(tournaments, size=12, parts=[660, 400])


def ladder_coverage(ladders: int = 1000) -> Iterator[Figure]:
    """Plays 300 matches among 20 bots with neighbour effects, at tables drawn by lot.

    The busiest bot is 20 times as likely as the idlest to fill the first seat, and the opponents
    are drawn evenly. Then, as a harder case, every seat is drawn with those uneven odds.
    """
    bots, random = range(20), np.random.RandomState(0)
    often = np.log(np.geomspace(1, 20, len(bots)))
    for case, uneven_seats in (("with opponents drawn evenly", 1), ("with every seat uneven", 4)):
        check = _Check(case)
        for field in _fields(ladders, len(bots), random):
            tables = (-often - random.gumbel(size=(300, len(bots)))).argsort(axis=1)
            for table in tables:
                random.shuffle(table[uneven_seats:])
                random.shuffle(table[:4])
            check.add(_rows(field.play_by_lot(tables[:, :4].tolist()), bots), field.strengths)
        yield from check.figures()


def few_matches(ladders: int = 1000) -> Iterator[Figure]:
    """Adds a newcomer to seven bots that have played 70 matches, and checks only its figures."""
    bots, new, random = range(8), 7, np.random.RandomState(0)
    for kind, neighbours in (("without", 0), ("with", _NEIGHBOURS)):
        checks = {
            count: _Check(f"for a newcomer at match {count}, {kind} neighbour effects", only=new)
            for count in (1, 2, 4, 10)
        }
        for field in _fields(ladders, len(bots), random, neighbours):
            tables = [random.permutation(new)[:4].tolist() for _ in range(80)]
            games = field.play_by_lot(tables[:70] + [[new, *table[1:]] for table in tables[70:]])
            for count, check in checks.items():
                check.add(_rows(games[: (70 + count) * _MATCH_GAMES], bots), field.strengths)
        for check in checks.values():
            yield from check.figures()


def newcomer(ladders: int = 400, counts: Sequence[int] = (10, 40, 400)) -> Iterator[Figure]:
    """Replaces one of four identical bots by a new version, after 1,000 games at four seats."""
    active, old, new, random = range(4), 4, 3, np.random.RandomState(0)
    field = _Field(np.zeros((5, 5)), random)
    ranks: Counter[tuple[int, str]] = Counter()
    for number in range(ladders):
        if number % _RUNS_A_FIELD == 0:  # Rating the history takes most of the time.
            history = field.play_by_lot([[0, 1, 2, old]] * (1000 // _MATCH_GAMES))
            before = add_games({}, history)
        later = field.play_by_lot([list(active)] * (max(counts) // _MATCH_GAMES))
        tallies = before
        for start, count in itertools.pairwise((0, *counts)):
            rows = rank(fit(history + later[:count], active, past=[old]), active).rows
            tallies = tallies | add_games(tallies, later[start:count])
            ranks[count, "strength"] += next(row.rank for row in rows if row.bot == new)
            ranks[count, "mu - 3 sigma"] += 1 + sum(
                tallies[bot].rating > tallies[new].rating for bot in active
            )
    for (count, order), total in ranks.items():
        what = f"mean rank after {count} games, by {order}"
        yield Figure(what, total / ladders, f"{ladders:,} new versions; 2.5 is fair")


def verdicts(comparisons: int = 100) -> Iterator[Figure]:
    """Equal bots heads-up, looked at after every 10 deals, with the defaults of `compare`."""
    random = np.random.RandomState(0)
    for uneven in (0.05, 0.4):  # the part of the deals on which one bot wins both games
        found = Counter(_verdict(random, uneven) for _ in range(comparisons))
        wrong = 100 * (found["better"] + found["worse"]) / comparisons
        yield Figure(
            f"% of verdicts wrong with {uneven:.0%} of deals uneven", wrong, str(dict(found))
        )


def fixed_runs(runs: int = 400) -> Iterator[Figure]:
    """Equal bots heads-up, with one winning both games of 40% of the deals."""
    random = np.random.RandomState(0)
    for deals in (100, 1000):
        fixed, free = [], []
        for run in range(runs):
            fixed.append(FixedTest(0.05, 0.02, deals))
            scores = random.choice((-1, 0, 1), (deals // 10, 10), p=(0.2, 0.6, 0.2)).tolist()
            tests: list[FixedTest | SequentialTest] = [fixed[-1]]
            if run % 10 == 0:  # Its width varies little, and it is slow.
                free.append(SequentialTest(0.05, 0.02))
                tests.append(free[-1])
            for test, lap in itertools.product(tests, scores):
                test.add(lap, [0] * len(lap))
        widths = [100 * fmean(test.high - test.low for test in kind) for kind in (fixed, free)]
        basis = f"{runs} runs; {widths[0]:.1f} points wide, and {widths[1]:.1f} if it could stop"
        held = fmean(test.low < 0 < test.high for test in fixed)
        yield Figure(f"% of intervals covered after {2 * deals:,} games", 100 * held, basis)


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
            best, *_, worst = add_games({}, outcomes, system=system).values()
            basis = f"{games:,} wins in a row and a loss, at {seats} seats"
            yield Figure(f"the gap in {system} ratings", best.rating - worst.rating, basis)


class _Check:
    """Counts how often leaderboards hold the truth, for every bot or `only` for one."""

    def __init__(self, case: str, only: int | None = None) -> None:
        self._case, self._only = case, only
        self._held: defaultdict[str, list[bool]] = defaultdict(list)
        self._runs = self._settled = self._wrong = 0

    def add(
        self, rows: list[Ranked], strengths: Mapping[int, float], win_rates: Sequence[float] = ()
    ) -> None:
        """Checks one leaderboard against the true figures, by bot."""
        self._runs += 1
        for row in (row for row in rows if self._only in (None, row.bot)):
            strength = strengths[row.bot]
            true_rank = 1 + sum(other > strength for other in strengths.values())
            low, high = row.strength_low or 0, row.strength_high or 0
            self._held["strengths"].append(low <= strength <= high)
            self._held["ranks"].append(row.rank_low <= true_rank <= row.rank_high)
            if win_rates:
                rate = win_rates[row.bot]
                self._held["win rates"].append(row.win_rate_low <= rate <= row.win_rate_high)
            self._settled += row.p_first >= SETTLED
            self._wrong += row.p_first >= SETTLED and true_rank > 1

    def figures(self) -> Iterator[Figure]:
        basis = f"{self._runs:,} runs"
        for what, held in self._held.items():
            yield Figure(f"% of {what} covered {self._case}", 100 * fmean(held), basis)
        yield Figure(
            f"% of runs settled wrongly {self._case}",
            100 * self._wrong / self._runs,
            f"{self._wrong} of the {self._settled} settled, in {basis}",
        )


class _Field:
    """Bots at four seats, whose mean showing is by bot and by the bot that it follows.

    The true `strengths` and `win_rates` are over all tables, from 20,000 games a bot.
    """

    def __init__(self, showing: Floats, random: np.random.RandomState) -> None:
        self._showing, self._random = showing, random
        self._deal_sets = itertools.count()
        bots = len(showing)
        seated = random.random_sample((5000 * bots, bots)).argsort(axis=1)[:, :4]
        bot, place = seated.ravel(), self._places(seated).ravel()
        games = np.bincount(bot)
        self.win_rates: list[float] = (np.bincount(bot, place == 1) / games).tolist()
        self.strengths = dict(enumerate((np.bincount(bot, (4 - place) / 3) / games).tolist()))

    def play(self, seating: Sequence[int], games: int, deal_set: int) -> list[Outcome]:
        """Plays one match."""
        rows = enumerate(self._places(np.tile(seating, (games, 1))).tolist())
        return [Outcome(tuple(seating), tuple(row), (), deal_set, game) for game, row in rows]

    def play_by_lot(self, tables: Iterable[Sequence[int]]) -> list[Outcome]:
        """Plays a match at each table, with each match as one deal."""
        return [
            Outcome(game.seating, game.places, deal_set=game.deal_set)
            for table in tables
            for game in self.play(table, _MATCH_GAMES, next(self._deal_sets))
        ]

    def _places(self, seating: Ints) -> Ints:
        mean = self._showing[seating, np.roll(seating, 1, axis=1)]
        shown = mean + self._random.standard_normal(seating.shape)
        return (-shown).argsort(axis=1).argsort(axis=1) + 1


def _fields(
    runs: int, bots: int, random: np.random.RandomState, neighbours: float = _NEIGHBOURS
) -> Iterator[_Field]:
    """Yields a field for each run, with new bots every few runs."""
    for run in range(runs):
        if run % _RUNS_A_FIELD == 0:
            own = random.normal(0, _OWN, (bots, 1))
            field = _Field(own + random.normal(0, neighbours, (bots, bots)), random)
        yield field


def _by_table_and_by_deal(tournaments: int, size: int, parts: Sequence[int]) -> Iterator[Figure]:
    """Plays one schedule for each of `parts`, which give the games for each bot."""
    bots, designs = range(size), [RoundRobin.sized(size, 4, games) for games in parts]
    tables, deals = _Check("by table"), _Check("by deal")
    for number, field in enumerate(_fields(tournaments, len(bots), np.random.RandomState(0))):
        games: list[Outcome] = []
        for design in designs:
            first_set = len(games)
            for match in design.draw(True, Random(number)):
                games += field.play(match.seating, match.games, first_set + match.deal_set)
        tables.add(_rows(by_table(games), bots), field.strengths, field.win_rates)
        deals.add(_rows(games, bots), field.strengths, field.win_rates)
    yield from tables.figures()
    yield from deals.figures()


def _rows(games: Iterable[Outcome], bots: Sequence[int], score: Score = "places") -> list[Ranked]:
    return rank(fit(games, bots, score=score), bots).rows


def _true_strengths(bots: Sequence[int]) -> dict[int, float]:
    """Gives each bot's chance of a better showing than another of these bots."""
    return {
        bot: fmean(
            (1 + erf((STRENGTHS[bot] - STRENGTHS[other]) / 2)) / 2 for other in bots if other != bot
        )
        for bot in bots
    }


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
        test.add(lap.tolist(), [0] * len(lap))
        if test.verdict != "undecided":
            break
    return test.verdict


def _sample(name: str, **constants: float) -> lab.Strategy:
    play: lab.Strategy = runpy.run_path(str(samples_folder() / f"{name}.py"))["play"]
    play.__globals__.update(constants)
    return play
