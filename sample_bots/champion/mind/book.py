"""Sound play between two players: a solved page for each pair of dice counts."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import combinations_with_replacement
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from arena.bot import Action, Bid, Dudo, PlacedBid, Rules, View

from .network import Array
from .odds import counting

MOST_DICE = 5
MEMORY = 4  # A page tells positions apart by so many of the last bids.
CODES = 6 * (2 * MOST_DICE + 1)  # A bid's code is `quantity * 6 + face - 1`, and dudo's is 0.
LINES: int = CODES**MEMORY


class Duel(NamedTuple):
    """A round between two players, before the dice are rolled."""

    opener: int  # its dice
    other: int
    palifico: bool

    @property
    def name(self) -> str:
        return f"{self.opener}v{self.other}" + "-palifico" * self.palifico

    @property
    def floor(self) -> int:
        """The book bids no fewer, aces aside. That costs little, and keeps the rounds short."""
        return 1 if self.palifico else max((self.opener + self.other) // 3, 1)


DUELS = [
    Duel(opener, other, palifico)
    for opener in range(1, MOST_DICE + 1)
    for other in range(1, MOST_DICE + 1)
    for palifico in (False, True)[: 1 + (opener == 1)]
]


class Page(NamedTuple):
    """A line is the last bids and whose turn it is. A hand with no entry in a line calls dudo."""

    lines: Array  # in order
    starts: Array  # by line, its first entry; and last, the number of entries
    hands: Array  # by entry
    codes: Array
    weights: Array

    def packed(self) -> dict[str, Array]:
        """The steps between rising numbers compress far better than the numbers do."""
        steps = np.diff(self.lines, prepend=0).astype(np.int32)
        sizes = np.diff(self.starts, prepend=0).astype(np.uint16)
        return self._replace(lines=steps, starts=sizes)._asdict()

    @classmethod
    def unpacked(cls, stored: Mapping[str, Array]) -> Self:
        page = cls(*(stored[field] for field in cls._fields))
        return page._replace(lines=page.lines.cumsum(), starts=page.starts.cumsum(dtype=np.int64))


class Book:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._pages: dict[Duel, Page] = {}
        with np.load(folder / "values.npz") as stored:
            self._sure = dict(zip(DUELS, stored["sure"].tolist(), strict=True))

    def page(self, duel: Duel) -> Page:
        if duel not in self._pages:  # Reading them all would slow the start of a match.
            with np.load(self._folder / f"{duel.name}.npz") as stored:
                self._pages[duel] = Page.unpacked(stored)
        return self._pages[duel]

    def sure(self, duel: Duel, opens: bool) -> float:
        """Its chance of winning the round against the best opponent that a search could find."""
        return float(self._sure[duel][not opens])

    def moves(self, duel: Duel, view: View) -> dict[Action, float]:
        """Each move that it makes here, and its weight."""
        if weights := self.weights(duel, [*map(code_of, view.bids)], view.dice):
            return {move_of(code): weight for code, weight in weights.items()}
        held = counting(view.dice, view.palifico)
        if view.legal and view.bid and held[view.bid.face - 1] >= view.bid.quantity:
            # The solver may never have met this bid, but a dudo would surely lose.
            nearest = min(view.legal, key=lambda span: span.min - held[span.face - 1])
            return {Bid(nearest.min, nearest.face): 1}
        return {Dudo(): 1}

    def weights(self, duel: Duel, codes: Sequence[int], hand: tuple[int, ...]) -> dict[int, float]:
        """By code, the page's entries for this hand after these bids."""
        page, wanted = self.page(duel), line(duel, codes)
        at = int(page.lines.searchsorted(wanted))
        if at == len(page.lines) or page.lines[at] != wanted:
            return {}
        first, last = page.starts[at : at + 2]
        mine = first + np.flatnonzero(page.hands[first:last] == hand_number(hand))
        return dict(zip(page.codes[mine].tolist(), page.weights[mine].tolist(), strict=True))


def code_of(bid: PlacedBid) -> int:
    return bid.quantity * 6 + bid.face - 1


def move_of(code: int) -> Action:
    return Bid(code // 6, code % 6 + 1) if code else Dudo()


def covers(rules: Rules) -> bool:
    """Whether the bidding is that of `perudo`, which the book is solved for."""
    return (rules.aces, rules.raise_by, rules.open_on_aces) == ("double", "up", True)


def duel_in(rules: Rules, dice: Iterable[int], opener: int, palifico: bool) -> Duel | None:
    """The page for a round with these dice counts by seat, if the book has one."""
    held = {seat: count for seat, count in enumerate(dice) if count}
    if len(held) != 2 or max(held.values()) > MOST_DICE or not covers(rules):
        return None
    return Duel(held.pop(opener), held.popitem()[1], palifico)


def duel_of(view: View) -> Duel | None:
    return duel_in(view.rules, view.dice_counts, opener_of(view), view.palifico)


def opener_of(view: View) -> int:
    return view.bids[0].seat if view.bids else view.seat


def line(duel: Duel, codes: Iterable[int]) -> int:
    last = turn = 0
    for code in codes:
        # Any bid below the floor leaves the book the same choices as the one just below it.
        raised = max(code, (duel.floor - 1) * 6 + code % 6) if code % 6 else code
        last, turn = (last * CODES + raised) % LINES, 1 - turn
    return turn * LINES + last


@cache
def all_hands(dice: int) -> dict[tuple[int, ...], int]:
    hands = combinations_with_replacement(range(1, 7), dice)
    return {hand: number for number, hand in enumerate(hands)}


def hand_number(hand: tuple[int, ...]) -> int:
    return all_hands(len(hand))[tuple(sorted(hand))]
