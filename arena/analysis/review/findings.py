"""What a review finds. The fields of these structs are public."""

from typing import Literal

from msgspec import Struct

from arena import text
from arena.perudo import words
from arena.perudo.moves import Hand, PlacedBid

Kind = Literal["wrong_bid", "missed_dudo", "bad_dudo", "missed_calza", "bad_calza"]


class Choice(Struct, frozen=True, omit_defaults=True):
    """A move, as a bot would send it."""

    action: Literal["bid", "dudo", "calza"]
    quantity: int = 0
    face: int = 0

    def __str__(self) -> str:
        return words.bid(self.quantity, self.face) if self.action == "bid" else self.action


class CostlyMove(Struct, frozen=True):
    game: int
    round: int
    move: int  # within the round, from 0
    played: Choice
    better: Choice
    cost: float  # the chance of winning the game that it gave up
    kind: Kind
    reason: str
    seat: int
    dice: Hand
    dice_counts: tuple[int, ...]
    palifico: bool
    facing: PlacedBid | None

    @property
    def price(self) -> str:
        return points(self.cost)

    @property
    def position(self) -> str:
        hand = " ".join(map(str, sorted(self.dice)))
        hidden = sum(self.dice_counts) - len(self.dice)
        others = "1 other die" if hidden == 1 else f"{hidden} other dice"
        facing = f"after {words.told(self.facing)}" if self.facing else "to open"
        return f"Holding {hand} against {others}{' in palifico' * self.palifico}, {facing}"


class Totals(Struct):
    moves: int = 0
    cost: float = 0.0
    by_kind: dict[Kind, float] = {}  # that cost, in parts


class Review(Struct, frozen=True, kw_only=True):
    """All of `arena review --format json`."""

    name: str
    games: int
    forfeits: int  # They are no moves, and have no price.
    moves: int
    mistakes: int
    mean_cost: float
    by_kind: dict[Kind, float]  # the costliest kind first
    by_dice: dict[int, Totals]  # by the dice that it had left, the most first
    worst: list[CostlyMove]
    caveats: list[str]

    @property
    def headline(self) -> str:
        return (
            f"Over {text.counted(self.moves, 'move')} in {text.counted(self.games, 'game')}, it "
            f"gave up {100 * self.mean_cost:.2f} points of winning chance a move, and made "
            f"{text.counted(self.mistakes, 'clear mistake')}."
        )

    def table(self) -> tuple[list[str], list[list[str]]]:
        """Give headings and rows to show people: each kind's share of the cost, by dice left."""
        whole = Totals(self.moves, sum(self.by_kind.values()), self.by_kind)
        rows = [
            [
                str(dice),
                f"{part.moves:,}",
                f"{100 * part.cost / part.moves:.2f}",
                *(f"{part.by_kind.get(kind, 0) / whole.cost:.0%}" for kind in self.by_kind),
            ]
            for dice, part in [*self.by_dice.items(), ("any", whole)]
            if part.moves
        ]
        kinds = [kind.replace("_", " ") for kind in self.by_kind]
        return ["dice left", "moves", "points a move", *kinds], rows


class Mark(Struct, frozen=True):
    """A replay's comment on one move."""

    move: int  # within the round, from 0
    seat: int
    kind: Literal["mistake", "lucky", "unlucky"]
    reason: str


def points(cost: float) -> str:
    return f"{100 * cost:.1f} points"
