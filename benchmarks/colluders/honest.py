"""Honest bots in many styles. Several learn, some of them badly, and so treat opponents unalike."""

import random
import runpy
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from arena.bot import Action, Bid, Dudo, View
from arena.lab import Strategy
from arena.perudo.bidding import count_face
from sample_bots.retired.champion1.mind.player import Champion

Maker = Callable[[], Strategy]  # makes a bot afresh, as each match does

_ROOT = Path(__file__).parents[2]
_FILES = {
    path.stem: path
    for folder in ("sample_bots", "training/styles")
    for path in sorted((_ROOT / folder).glob("*.py"))
}


def sample(name: str) -> Maker:
    """Find a sample, or one of four other styles. The champion is the first one."""
    if name == "champion":
        return lambda: Champion.load(_ROOT / "sample_bots/retired/champion1/data").play
    return lambda: runpy.run_path(str(_FILES[name]))["play"]


def field(size: int, chance: random.Random, champions: int = 1) -> dict[str, Maker]:
    """Draw a field that has `reader` and so many champions. A third of the rest are samples."""
    bots = {f"champion{number or ''}": sample("champion") for number in range(champions)}
    bots["reader"] = sample("reader")
    while len(bots) < size:
        if chance.random() < 1 / 3:
            name = chance.choice(list(_FILES))
            bots[f"{name}{len(bots)}"] = sample(name)
        else:
            kind = chance.choice([Steady, Steady, Believer, Grudger, Bully, Flaky])
            constants = (chance.uniform(0.2, 0.5), chance.random())
            bots[f"{kind.__name__.lower()}{len(bots)}"] = partial(kind, *constants)
    return bots


class Steady:
    """Doubts below fixed odds, and bluffs now and then. `temper` runs from 0 to 1."""

    def __init__(self, doubt: float, temper: float) -> None:
        self.doubt = doubt
        self.temper = temper

    def __call__(self, view: View) -> Action:
        self.learn(view)
        if view.bid and (not view.legal or self.doubts(view, Bid(*view.bid), view.bid.seat)):
            return Dudo()
        raises = [Bid(span.min, span.face) for span in view.legal]
        plausible = [bid for bid in raises if view.chance(bid) > 0.3]
        if plausible and random.random() < self.bluffing(view):
            return random.choice(plausible)
        return max(raises, key=lambda bid: (self.belief(view, bid), view.dice.count(bid.face)))

    def learn(self, view: View) -> None:
        pass

    def belief(self, view: View, bid: Bid) -> float:
        return view.chance(bid)

    def doubts(self, view: View, bid: Bid, bidder: int) -> bool:
        return self.belief(view, bid) < self.doubt

    def bluffing(self, view: View) -> float:
        return 0.4 * self.temper**2


class Flaky(Steady):
    """Has a bug, which shows only when few dice are left."""

    def __call__(self, view: View) -> Action:
        if view.total_dice < 7 and random.random() < 0.1 * self.temper:
            return Bid(view.total_dice + 1, 6)
        return super().__call__(view)


class Believer(Steady):
    """Learns how many dice stand behind each seat's bids, and may make too much of it."""

    def __init__(self, doubt: float, temper: float) -> None:
        super().__init__(doubt, temper)
        self._surplus: dict[int, float] = defaultdict(float)

    def learn(self, view: View) -> None:
        for past in view.finished:
            for bid in past.bids:
                hand = past.hands[bid.seat]
                usual = len(hand) / (6 if past.palifico or bid.face == 1 else 3)
                surplus = count_face([hand], bid.face, past.palifico) - usual
                self._surplus[bid.seat] += 0.05 * (surplus - self._surplus[bid.seat])

    def belief(self, view: View, bid: Bid) -> float:
        backers = {made.seat for made in view.bids if made.face == bid.face} - {view.seat}
        extra = (0.6 + self.temper) * sum(self._surplus[seat] for seat in backers)
        needed, part = bid.quantity - int(extra // 1), extra % 1
        sure, likely = (view.chance((needed - less, bid.face)) for less in (0, 1))
        return (1 - part) * sure + part * likely

    def bluffing(self, view: View) -> float:
        return 0


class Grudger(Steady):
    """Is quicker to doubt a seat whose bids it has seen fail."""

    def __init__(self, doubt: float, temper: float) -> None:
        super().__init__(doubt, temper)
        self._lies: dict[int, float] = defaultdict(lambda: 0.2)

    def learn(self, view: View) -> None:
        for past in view.finished:
            for bid in past.bids:
                lied = count_face(past.hands, bid.face, past.palifico) < bid.quantity
                self._lies[bid.seat] += 0.04 * (lied - self._lies[bid.seat])

    def doubts(self, view: View, bid: Bid, bidder: int) -> bool:
        return view.chance(bid) < self.doubt + (0.5 + self.temper) * (self._lies[bidder] - 0.2)


class Bully(Steady):
    """Bluffs more when the next seat is slow to doubt."""

    def __init__(self, doubt: float, temper: float) -> None:
        super().__init__(doubt, temper)
        self._calls: dict[int, float] = defaultdict(lambda: 0.15)

    def learn(self, view: View) -> None:
        for past in view.finished:
            for bid in past.bids[1:]:
                self._calls[bid.seat] *= 0.97
            self._calls[past.end.seat] += 0.03 * (1 - self._calls[past.end.seat])

    def bluffing(self, view: View) -> float:
        seats = (seat % view.players for seat in range(view.seat + 1, view.seat + view.players))
        after = next(seat for seat in seats if view.dice_counts[seat])
        return (0.2 - self._calls[after]) * 5 * self.temper
