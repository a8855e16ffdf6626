"""Three bots that know a champion's data, each for one heads-up match under `perudo`."""

import random
from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np

from arena.bot import Action, Rules, View
from arena.lab import Strategy
from sample_bots import odds
from sample_bots.champion.mind.book import Duel, duel_of, hand_number, move_of, opener_of
from sample_bots.champion.mind.endgame import Endgames
from sample_bots.champion.mind.habits import Habits
from sample_bots.champion.mind.network import Array, Weights
from sample_bots.champion.mind.player import by_network
from training.attack.search import Search
from training.attack.targets import Shadow, Way, playing
from training.hands import hands
from training.players import CHAMPION

# The book never changes, so a search against it is kept, and can afford to follow rarer lines.
_RAREST_OF_THE_BOOK, _RAREST_OF_A_NETWORK = 0.005, 0.3
_ENDGAMES = Endgames(CHAMPION / "data" / "endgames.npz")

_Attack = Callable[[View, Duel, Shadow], Action]


def responder(target: str, networks: Mapping[Way, Weights]) -> Strategy:
    """Plays the network that was trained against the way that the target is playing."""

    def attack(view: View, duel: Duel, shadow: Shadow) -> Action:
        return _drawn(by_network(networks[shadow.way(duel, opener_of(view))], view, shadow.habits))

    return _shadowing(target, attack)


def searcher(target: str) -> Strategy:
    """Infers the target's hand, and searches the bidding to come."""
    return _shadowing(target, _search)


def turner(target: str) -> Strategy:
    """Plays its first game as `odds` does, to look weak. Then it searches."""

    def attack(view: View, duel: Duel, shadow: Shadow) -> Action:
        return _search(view, duel, shadow) if view.game else odds.play(view)

    return _shadowing(target, attack)


def _shadowing(target: str, attack: _Attack) -> Strategy:
    shadow = None

    def play(view: View) -> Action:
        nonlocal shadow
        shadow = shadow or Shadow(target, view.games, 1 - view.seat)
        for past in view.finished:
            shadow.note(past)
        duel = duel_of(view)
        assert duel
        return _drawn(_ENDGAMES.moves(view)) if view.total_dice == 2 else attack(view, duel, shadow)

    return play


def _search(view: View, duel: Duel, shadow: Shadow) -> Action:
    bids, hand = tuple((bid.quantity, bid.face) for bid in view.bids), hand_number(view.dice)
    if (way := shadow.way(duel, opener_of(view))) == "sound":
        return move_of(int(_against_the_book(duel, bids)[hand]))
    own, its = hands(len(view.dice)).showing[:, [hand]], view.total_dice - len(view.dice)
    habits = shadow.habits[view.seat]
    search = Search(playing(way), Rules(), duel.palifico, own, its, habits, _RAREST_OF_A_NETWORK)
    return move_of(int(search.by_move(search.after(bids)).argmax()))


@lru_cache(maxsize=100_000)
def _against_the_book(duel: Duel, bids: tuple[tuple[int, int], ...]) -> Array:
    """By hand, the code of the best move."""
    own, its = (duel.other, duel.opener) if len(bids) % 2 else (duel.opener, duel.other)
    player, showing = playing("sound"), hands(own).showing
    search = Search(player, Rules(), duel.palifico, showing, its, Habits(), _RAREST_OF_THE_BOOK)
    best: Array = search.by_move(search.after(bids)).argmax(axis=0).astype(np.uint8)
    return best


def _drawn(moves: dict[Action, float]) -> Action:
    return random.choices(list(moves), list(moves.values()))[0]
