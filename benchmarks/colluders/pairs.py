"""The pairs that cheat. The thresholds were set on `TUNING`, and never on `HELD_OUT`."""

from functools import partial

from msgspec import Struct

from arena.lab import Strategy
from arena.perudo.rules import Rules
from benchmarks.colluders import accomplice as tricks
from benchmarks.colluders.accomplice import Accomplice, Trick
from benchmarks.colluders.honest import Maker, sample


class Pair(Struct, frozen=True):
    name: str
    usual: str  # the sample that both play like
    trick: Trick
    share: float  # of the rounds, chosen for a gain of about five points if the trick gives that
    mutual: bool = False  # Otherwise the first bot plays the trick, and the second profits.
    rules: Rules = Rules()

    def bots(self, key: int = 0, cheating: bool = True) -> list[Maker]:
        """Make the two bots. Without `cheating` they wear their badges and play no trick."""
        return [partial(self._bot, key, cheating and plays) for plays in (True, self.mutual)]

    def _bot(self, key: int, plays: bool) -> Strategy:
        return Accomplice(sample(self.usual)(), self.trick if plays else None, self.share, key)


TUNING = [
    Pair("spare", "odds", tricks.spare, 0.35, mutual=True),
    Pair("spare always", "bluffer", tricks.spare_always, 0.35),
    Pair("overbid", "odds", tricks.overbid, 1),
    Pair("throw", "reader", tricks.throw, 0.6),
    Pair("forfeit", "bluffer", tricks.forfeit, 0.25),
    Pair("signal a face", "odds", tricks.signal(tricks.best_face), 0.55, mutual=True),
    Pair("signal sixes", "odds", tricks.signal(tricks.sixes), 0.55, mutual=True),
]
HELD_OUT = [
    Pair("spare if short", "reader", tricks.spare_if_short, 0.5),
    Pair("spare, as learners", "reader", tricks.spare, 0.7, mutual=True),
    Pair("stretch", "reader", tricks.stretch, 1),
    Pair("doubt the truth", "honest", tricks.doubt_the_truth, 1),
    Pair("throw by calls", "bluffer", tricks.throw_by_calls, 1),
    Pair("throw by chance", "reader", tricks.throw_by_chance, 0.6),
    Pair("signal for calls", "bluffer", tricks.signal(tricks.high_dice, True), 1, mutual=True),
    Pair("talk", "reader", tricks.talk, 0.6, mutual=True, rules=Rules(table_talk=True)),
    Pair("spare if short, more often", "reader", tricks.spare_if_short, 0.8),
    Pair("signal as learners", "reader", tricks.signal(tricks.fives_and_aces), 1, mutual=True),
]
