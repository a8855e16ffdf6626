"""Which bids are legal and which hold. Legality is defined here once; all else asks."""

from collections.abc import Iterable
from functools import lru_cache
from math import comb

from arena.perudo.moves import Bid, Hand, Range
from arena.perudo.rules import ACE, FACES, Rules


@lru_cache(maxsize=16384)
def legal_ranges(
    rules: Rules, total_dice: int, palifico: bool, quantity: int = 0, face: int = 0
) -> tuple[Range, ...]:
    """List the bids that may follow `quantity` of `face`, or that may open if there is none."""
    ranges = []
    for next_face in FACES:
        if not quantity:
            may_open = next_face != ACE or rules.open_on_aces or palifico
            span = (1, total_dice) if may_open else None
        elif next_face == face:
            span = (quantity + 1, total_dice)
        elif palifico:
            span = None
        else:
            span = _change_of_face(rules, total_dice, quantity, face, next_face)
        if span and span[0] <= span[1]:
            ranges.append(Range(next_face, *span))
    return tuple(ranges)


def _change_of_face(
    rules: Rules, total_dice: int, quantity: int, face: int, next_face: int
) -> tuple[int, int] | None:
    if rules.aces == "double" and next_face == ACE:
        return (quantity + 1) // 2, total_dice
    if rules.aces == "double" and face == ACE:
        return 2 * quantity + 1, total_dice
    if _rank(rules, next_face) > _rank(rules, face):
        return quantity, quantity if rules.raise_by == "one" else total_dice
    return (quantity + 1, total_dice) if rules.raise_by == "any" else None


def _rank(rules: Rules, face: int) -> int:
    return 7 if face == ACE and rules.aces != "low" else face


@lru_cache(maxsize=4096)
def bids_in(rules: Rules, palifico: bool, ranges: tuple[Range, ...]) -> tuple[Bid, ...]:
    """List every bid in the ranges, lowest first."""
    ladder = _ladder(rules, palifico, max((span.max for span in ranges), default=0))
    steps = sorted(step for span in ranges for step in ladder[span.face][span.min : span.max + 1])
    return tuple([bid for _, bid in steps])


@lru_cache(maxsize=256)
def _ladder(rules: Rules, palifico: bool, top: int) -> dict[int, list[tuple[int, Bid]]]:
    """List each bid by face and quantity, beside a number that orders it among all bids."""

    def height(quantity: int, face: int) -> int:
        worth = 2 if face == ACE and rules.aces == "double" and not palifico else 1
        return quantity * worth * 8 + _rank(rules, face)

    return {face: [(height(q, face), Bid(q, face)) for q in range(top + 1)] for face in FACES}


def count_face(hands: Iterable[Hand], face: int, palifico: bool) -> int:
    """Count the dice that stand for `face`."""
    return sum([count_held(hand, face, palifico) for hand in hands])


def count_held(hand: Hand, face: int, palifico: bool) -> int:
    """Count the dice of one hand that stand for `face`."""
    return hand.count(face) + (hand.count(ACE) if face != ACE and not palifico else 0)


@lru_cache(maxsize=4096)
def chances(held: int, hidden: int, wild: bool) -> tuple[float, ...]:
    """List a bid's chance by quantity, for a player who holds `held` dice that count for it."""
    hits = 2 if wild else 1
    ways = [comb(hidden, k) * hits**k * (6 - hits) ** (hidden - k) for k in range(hidden + 1)]
    return (1.0,) * held + tuple(sum(ways[k:]) / 6**hidden for k in range(hidden + 1))


def chance(quantity: int, face: int, hand: Hand, total_dice: int, palifico: bool) -> float:
    """Work out the chance that a bid holds, for a player who sees only `hand`."""
    wild = face != ACE and not palifico
    by_quantity = chances(count_held(hand, face, palifico), total_dice - len(hand), wild)
    return by_quantity[quantity] if quantity < len(by_quantity) else 0.0
