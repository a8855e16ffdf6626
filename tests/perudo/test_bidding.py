import operator
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.perudo.bidding import bids_in, chance, count_face, legal_ranges
from arena.perudo.moves import Bid, PlacedBid
from arena.perudo.rules import FACES, PRESETS
from tests.perudo.positions import any_rules


def pairs(bids):
    return [tuple(map(int, bid.split("x"))) for bid in bids.split()]


@pytest.mark.parametrize(
    ("preset", "palifico", "last", "legal", "illegal"),
    [
        ("perudo", False, "0x0", "1x1 1x2 15x6", "0x3 16x2 2x7"),
        ("perudo", False, "5x2", "6x2 5x3 6x3 3x1", "5x2 4x6 2x1"),
        ("perudo", False, "3x3", "2x1 3x4 4x3 5x6", "1x1 3x2 4x2"),
        ("perudo", False, "4x6", "2x1 5x6", "1x1 4x5 5x2"),
        ("perudo", False, "2x1", "3x1 5x2 5x6", "2x1 4x6"),
        ("perudo", False, "15x6", "8x1", "7x1 16x2"),
        ("perudo", True, "2x6", "3x6 9x6", "3x5 1x1 3x1"),
        ("simple", False, "3x3", "4x3 9x3 3x4 3x6", "4x4 4x2 3x2 2x1 4x1"),
        ("simple", False, "1x1", "2x1 1x2", "1x1 2x2"),
        ("calza", False, "0x0", "1x2", "1x1"),
        ("calza", True, "0x0", "1x1 1x2", "0x1"),
        ("calza", False, "4x6", "2x1 5x2 5x6", "1x1 4x5"),
    ],
)
def test_worked_cases_with_fifteen_dice(preset, palifico, last, legal, illegal):
    rules = PRESETS[preset]
    offered = set(bids_in(rules, palifico, legal_ranges(rules, 15, palifico, *pairs(last)[0])))
    assert offered >= set(pairs(legal))
    assert not offered & set(pairs(illegal))


def test_aces_are_wild_except_on_aces_and_in_palifico():
    hands = [(1, 3, 3), (1, 5), (3, 6)]
    assert count_face(hands, 3, palifico=False) == 5
    assert count_face(hands, 1, palifico=False) == 2
    assert count_face(hands, 3, palifico=True) == 3


def may_follow(rules, palifico, last, bid):
    """The rules again, one bid at a time, and with none of the engine's arithmetic."""
    quantity, face = bid
    if last is None:
        return face != 1 or rules.open_on_aces or palifico
    before, old_face = last
    if palifico:
        return face == old_face and quantity > before
    if rules.aces == "double" and 1 in (face, old_face):
        if face == old_face:
            return quantity > before
        return 2 * quantity >= before if face == 1 else quantity > 2 * before
    order = "234561" if rules.aces == "high" else "123456"
    up, more = order.index(str(face)) - order.index(str(old_face)), quantity - before
    return {
        "up": more >= 0 and up >= 0 and more + up > 0,
        "any": more > 0 or (more == 0 and up > 0),
        "one": (more > 0 and up == 0) or (more == 0 and up > 0),
    }[rules.raise_by]


@given(any_rules, st.integers(2, 12), st.booleans())
def test_the_bids_on_offer_are_exactly_the_legal_ones(rules, dice, palifico):
    every = list(product(range(1, dice + 1), FACES))
    for last in (None, *every):
        offered = bids_in(rules, palifico, legal_ranges(rules, dice, palifico, *(last or ())))
        assert sorted(map(tuple, offered)) == [
            b for b in every if may_follow(rules, palifico, last, b)
        ]


@given(any_rules, st.booleans())
def test_a_raise_is_always_later_in_the_list_of_bids(rules, palifico):
    ladder = list(bids_in(rules, palifico, legal_ranges(rules, 8, palifico)))
    for at, bid in enumerate(ladder):
        raises = bids_in(rules, palifico, legal_ranges(rules, 8, palifico, *bid))
        assert not set(raises) & set(ladder[: at + 1])


@pytest.mark.parametrize("palifico", [False, True])
def test_chance_is_the_share_of_hidden_rolls_in_which_a_bid_holds(palifico):
    hand, rolls = (1, 4), list(product(FACES, repeat=3))
    for quantity, face in product(range(1, 8), FACES):
        holds = sum(count_face([hand, roll], face, palifico) >= quantity for roll in rolls)
        assert chance(quantity, face, hand, 5, palifico) == pytest.approx(holds / len(rolls))


@pytest.mark.parametrize("compare", ["lt", "le", "eq", "ne", "ge", "gt"])
def test_bids_compare_as_their_pairs_do(compare):
    compare = getattr(operator, compare)
    kinds = (Bid, lambda *pair: PlacedBid(3, *pair, "a remark"), lambda *pair: pair)
    for one, other, left, right in product(*[pairs("2x1 3x4 3x5")] * 2, kinds, kinds):
        assert compare(left(*one), right(*other)) == compare(one, other)


def test_the_smallest_pair_is_not_the_lowest_bid():
    rules = PRESETS["perudo"]
    after_three_4s = bids_in(rules, False, legal_ranges(rules, 10, False, 3, 4))
    assert (after_three_4s[0], min(after_three_4s)) == ((3, 5), (2, 1))
