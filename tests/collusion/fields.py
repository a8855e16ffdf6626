"""Small tournaments, played in this process. The first two bots are the pair."""

from arena.analysis.collusion.report import report
from arena.perudo.rules import Rules
from benchmarks.colluders import honest
from benchmarks.colluders.pairs import Pair
from benchmarks.colluders.play import play, schedule
from benchmarks.collusion import sample_of

NAMES = ("giver", "taker", "third", "fourth", "fifth", "sixth", "seventh")


def samples(*names):
    return [honest.sample(name) for name in names]


def with_pair(trick, mutual=False):
    return [*Pair("", "odds", trick, 1, mutual).bots(), *samples("reader", "bluffer")]


def played(bots, seats, games, rules=None):
    return list(play(bots, schedule(len(bots), seats, games, seed=1), rules or Rules(), seed=1))


def examined(bots, seats, games, rules=None):
    sample = sample_of(played(bots, seats, games, rules), len(bots))
    return report(sample, dict(enumerate(NAMES)), rules or Rules())


def flags(found):
    return [pair.bots for pair in found.pairs if pair.flagged]
