"""What `compare` gains by taking out the luck, and whether its verdicts stay right."""

import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from random import Random
from statistics import fmean, median, stdev
from time import process_time
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from arena import lab
from arena.formats.compare import NEW, OLD, StoppingRule
from arena.programs.samples import samples_folder
from arena.rating.luck import Luck, PlayedDeal, Side
from arena.rating.sequential import MOST_LUCK, SequentialTest, Verdict
from benchmarks.rig import Figure


class Bot(NamedTuple):
    """A sample, with one piece of its source changed."""

    sample: str
    old: str = ""
    new: str = ""

    def __str__(self) -> str:
        return f"{self.sample} with {self.new!r}" if self.new else self.sample


class _Lap(NamedTuple):
    scores: list[float]
    deals: list[PlayedDeal]


_Measured = tuple[list[float], list[float]]  # a lap's scores and lucks

ODDS, READER, BLUFFER, HONEST, CAUTIOUS = map(
    Bot, ("odds", "reader", "bluffer", "honest", "cautious")
)
# Each sample and a near twin, and every two samples that win 35% to 65% against each other.
PAIRS = (
    (ODDS, Bot("odds", "BELOW = 0.4", "BELOW = 0.3")),
    (READER, Bot("reader", "lambda: 3.0", "lambda: 1.0")),
    (BLUFFER, Bot("bluffer", "RATE = 0.35", "RATE = 0.1")),
    (HONEST, Bot("honest", "< 0.5", "< 0.4")),
    (CAUTIOUS, Bot("cautious", "+ 0.5", "+ 0.8")),
    *((ODDS, READER), (ODDS, BLUFFER), (ODDS, HONEST)),
    *((READER, BLUFFER), (READER, HONEST), (BLUFFER, HONEST)),
)
_RULE = StoppingRule()
_MATCH_GAMES = 10
_LEARNING_GAMES = 400  # by when the imitations have seen all the moves that they take in
_CLOSE = 0.1


def fewer_games(games: int = 8000, orders: int = 40) -> Iterator[Figure]:
    yield from _savings(PAIRS, (), games, orders)


def fewer_games_at_four(games: int = 4000, orders: int = 10) -> Iterator[Figure]:
    pairs = (PAIRS[0], PAIRS[2], *PAIRS[5:8])
    yield from _savings(pairs, (READER, BLUFFER, HONEST), games, orders)


def equal_bots(short_runs: int = 100, games: int = 300, long_runs: int = 200) -> Iterator[Figure]:
    """Compares `bluffer` with a copy that differs only in which random numbers it gets."""
    bots = (BLUFFER, Bot("bluffer", "random.random() <", "1 - random.random() <"))
    runs = [list(_measured(_record(bots, games, f"equal {run}"), 2)) for run in range(short_runs)]
    found = Counter(_with_luck(run)[0] for run in runs)
    yield _wrong(found, f"in fresh runs of up to {games} games")
    deals = np.concatenate([np.array(lap).T for run in runs for lap in run])
    lucks = deals[:, 1].tolist()
    doubt = f"{len(lucks):,} deals; standard error {100 * stdev(lucks) / len(lucks) ** 0.5:.2f}"
    yield Figure("points of luck a deal", 100 * fmean(lucks), doubt)
    # A coin says which bot is which on each deal, so that they are exactly equal in this pool too.
    random, shape = np.random.RandomState(0), (_RULE.max_games // 2 // _MATCH_GAMES, _MATCH_GAMES)
    found = Counter()
    for _ in range(long_runs):
        drawn = deals[random.randint(len(deals), size=shape)] * random.choice((-1, 1), (*shape, 1))
        found[_with_luck(lap.T.tolist() for lap in drawn)[0]] += 1
    yield _wrong(found, "in full runs drawn from those deals")


def cost_of_luck(games: int = 800) -> Iterator[Figure]:
    """Sets the CPU time that judging takes beside that of the whole command, bots included."""
    for field in ((), (READER, BLUFFER, HONEST)):
        laps, seats = _record((ODDS, READER, *field), games, "cost"), max(len(field) + 1, 2)
        test, started = SequentialTest(_RULE.error, _RULE.margin), process_time()
        for lap in _measured(laps, 2 + len(field)):
            test.add(*lap)
        judging, before = process_time() - started, sum(os.times()[2:4])
        against = [f"--field={bot}" for bot in field]
        command = [sys.executable, "-m", "arena", "compare", "odds", "reader", *against]
        subprocess.run([*command, f"--games={games}"], check=True, capture_output=True)
        whole = 1000 * (sum(os.times()[2:4]) - before) / games
        basis = f"{games} games; the whole command takes {whole:.1f}"
        yield Figure(f"ms of CPU to judge a game at {seats} seats", 1000 * judging / games, basis)


def _wrong(found: Counter[Verdict], where: str) -> Figure:
    wrong = 100 * (found["better"] + found["worse"]) / found.total()
    return Figure(f"% of verdicts wrong {where}", wrong, str(dict(found)))


def _savings(
    pairs: Iterable[tuple[Bot, Bot]], field: Sequence[Bot], games: int, orders: int
) -> Iterator[Figure]:
    """Plays each pair's games once, and gives both tests the same runs of laps drawn from them."""
    savings, gaps = [], []
    for new, old in pairs:
        laps = _record((new, old, *field), games, f"{new} {old}")
        gap = fmean(score for lap in laps for score in lap.scores)
        lap_games = 2 * len(laps[0].scores)
        learning = _LEARNING_GAMES // lap_games
        learned = _centred(list(_measured(laps, 2 + len(field)))[learning:])
        plain, adjusted = [], []
        for order in range(orders):
            # Each run learns its imitations afresh, and then has laps that learned ones measured.
            random = Random(order)
            first = random.sample(laps, learning)
            rest = random.choices(learned, k=_RULE.max_games // lap_games - learning)
            plain.append(_without_luck([lap.scores for lap in first] + [one for one, _ in rest]))
            adjusted.append(_with_luck(chain(_measured(first, 2 + len(field)), rest)))
        before, after = (fmean(games for _, games in runs) for runs in (plain, adjusted))
        was, now = (dict(Counter(verdict for verdict, _ in runs)) for runs in (plain, adjusted))
        savings.append(before / after)
        gaps.append(abs(gap))
        yield Figure(
            f"times fewer games for {new} and {old}",
            before / after,
            f"{100 * gap:+.1f} points; {before:,.0f} games {was}, then {after:,.0f} {now}",
        )
    yield Figure("times fewer games, as the median", median(savings), f"{len(savings)} pairs")
    close = [saving for saving, gap in zip(savings, gaps, strict=True) if gap <= _CLOSE]
    yield Figure("the same for close bots", median(close), f"{len(close)} pairs")


def _centred(laps: Sequence[_Measured]) -> list[_Measured]:
    """Give a pool's luck the mean of zero that fresh deals have, so both tests face one gap."""
    lucks = np.array([luck for _, luck in laps])
    centred = (lucks - lucks.mean()).clip(-MOST_LUCK, MOST_LUCK).tolist()
    return [(scores, luck) for (scores, _), luck in zip(laps, centred, strict=True)]


def _without_luck(laps: Sequence[list[float]]) -> tuple[Verdict, int]:
    """Keeps to the bets that the test opens with, and looks only at the means that decide."""
    scores = np.array(laps)
    means = np.array([0.001, -0.001, _RULE.margin, -_RULE.margin])
    at_risk = 0.9 / 2.0 ** np.arange(7)[:, None]
    bets = np.vstack([at_risk / (1 + means), -at_risk / (1 - means)])
    log_wealth = np.log1p(bets * (scores[..., None, None] - means)).sum(axis=1).cumsum(axis=0)
    ruled_out = np.exp(log_wealth.clip(max=100)).mean(axis=1) >= 1 / _RULE.error
    deals = scores.shape[1] * np.arange(1, len(laps) + 1)
    so_far = scores.sum(axis=1).cumsum() / deals
    for dealt, mean, out in zip(deals.tolist(), so_far, ruled_out, strict=True):
        if out[0] and mean > 0:
            return "better", 2 * dealt
        if out[1] and mean < 0:
            return "worse", 2 * dealt
        if out[2] and out[3] and abs(mean) < _RULE.margin:
            return "same", 2 * dealt
    return "undecided", 2 * scores.size


def _with_luck(laps: Iterable[Sequence[list[float]]]) -> tuple[Verdict, int]:
    test, games = SequentialTest(_RULE.error, _RULE.margin), 0
    for scores, lucks in laps:
        test.add(scores, lucks)
        games += 2 * len(scores)
        if test.verdict != "undecided":
            break
    return test.verdict, games


def _measured(laps: Sequence[_Lap], bots: int) -> Iterator[_Measured]:
    # Keyed by the first game, so that no two runs have the same fresh rolls.
    key = Random(str(laps[0].deals[0].games[0].rounds[0].hands)).randbytes(16)
    luck = Luck(lab.rules(), max(bots - 1, 2), bots, key)
    return ((lap.scores, luck.measure(lap.deals).tolist()) for lap in laps)


def _record(bots: Sequence[Bot], games: int, seed: str) -> list[_Lap]:
    """Plays laps in this process, seated as `compare` seats them."""
    random, field = Random(seed), range(2, len(bots))
    laps = [_Lap([], []) for _ in range(games // (2 * _MATCH_GAMES * (len(field) + 1)))]
    for lap in laps:
        for seat in range(len(field) + 1):
            others, dice = random.sample(field, len(field)), random.getrandbits(64)
            seatings = [
                (*others[:seat], bot, *others[seat:]) if others else (bot, 1 - bot)
                for bot in (NEW, OLD)
            ]
            matches = [
                lab.play_match([_load(bots[bot]) for bot in seating], _MATCH_GAMES, seed=dice)
                for seating in seatings
            ]
            for first, second in zip(*matches, strict=True):
                lap.scores.append((first.places[seat] == 1) - (second.places[seat] == 1))
                sides = Side(seatings[0], first.rounds), Side(seatings[1], second.rounds)
                lap.deals.append(PlayedDeal(seat, sides))
    return laps


def _load(bot: Bot) -> lab.Strategy:
    names: dict[str, Any] = {}
    exec(_compiled(bot), names)
    play: lab.Strategy = names["play"]
    return play


@cache
def _compiled(bot: Bot) -> CodeType:
    source = (samples_folder() / f"{bot.sample}.py").read_text()
    if bot.old and source.count(bot.old) != 1:
        raise ValueError(f"{bot.sample} does not have {bot.old!r} exactly once.")
    return compile(source.replace(bot.old, bot.new), bot.sample, "exec")
