from hypothesis import strategies as st
from msgspec.structs import replace

from arena.perudo.game import Game
from arena.perudo.moves import Bid, Dudo
from arena.perudo.options import OPTIONS
from arena.perudo.rules import PRESETS, Rules

any_rules = st.builds(Rules, **{key: st.sampled_from(values) for key, values in OPTIONS.items()})


class FixedDeal:
    """Every round gives each seat the first dice of the same hand."""

    def __init__(self, hands, opener=0):
        self._hands = hands
        self._opener = opener

    def opener(self, players):
        return self._opener

    def hands(self, round_number, dice_counts):
        return tuple(tuple(hand[:n]) for hand, n in zip(self._hands, dice_counts, strict=True))

    def seed(self, seat):
        return seat


def game_of_twos(preset="perudo", players=3, **options):
    rules = replace(PRESETS[preset], **options)
    return Game(rules, players, FixedDeal([[2] * 10] * players))


def lose_a_die(game, seat):
    """In a game of twos, bid up to `seat`, who then calls a true bid or makes a false one."""
    if game.seat == seat:
        game.play(Bid(1, 3))
    else:
        while game.seat != seat:
            game.play(Bid(len(game.bids) + 1, 2))
    return game.play(Dudo())
