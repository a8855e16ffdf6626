from collections import Counter

from arena.perudo.deal import KeyedDeal

DEALS = [KeyedDeal(b"%d" % number) for number in range(3000)]


def chi_squared(counts, kinds):
    expected = sum(counts.values()) / kinds
    assert len(counts) == kinds
    return sum((count - expected) ** 2 / expected for count in counts.values())


def test_dice_are_fair():
    dice = Counter(die for deal in DEALS for hand in deal.hands(0, (10,) * 12) for die in hand)
    assert chi_squared(dice, 6) < 20.5  # p = 0.001


def test_every_seat_is_as_likely_to_open():
    assert chi_squared(Counter(deal.opener(6) for deal in DEALS), 6) < 20.5


def test_a_seat_with_fewer_dice_gets_the_first_of_the_same_roll():
    full = DEALS[0].hands(3, (5, 5, 5))
    assert DEALS[0].hands(3, (2, 0, 5)) == (full[0][:2], (), full[2])
    assert DEALS[0].hands(4, (5, 5, 5)) != full


def test_each_seat_has_its_own_seed_below_two_to_the_32():
    seeds = {deal.seed(seat) for deal in DEALS[:100] for seat in range(6)}
    assert len(seeds) == 600
    assert 2**31 < max(seeds) < 2**32
