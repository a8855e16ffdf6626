"""Three bots that know a champion's data, each for one heads-up match under `perudo`."""

import random
from functools import lru_cache

import numpy as np

from arena.bot import Action, Rules, View
from arena.lab import Strategy
from sample_bots import odds
from sample_bots.champion.mind.book import Duel, duel_in, hand_number, move_of
from sample_bots.champion.mind.endgame import Endgames
from sample_bots.champion.mind.habits import Habits, learn
from sample_bots.champion.mind.network import Array, Weights
from sample_bots.champion.mind.player import by_network
from training.attack.search import Search
from training.attack.targets import Shadow, at_first
from training.hands import hands
from training.players import CHAMPION

# The book never changes, so a search against it is kept, and can afford to follow rarer lines.
_RAREST_OF_THE_BOOK, _RAREST_OF_A_NETWORK = 0.005, 0.3
THROWN_GAMES = 1
_ENDGAMES = Endgames(CHAMPION / "data" / "endgames.npz")


def responder(weights: Weights) -> Strategy:
    """Plays a network that was trained against the target."""
    habits = [Habits(), Habits()]

    def play(view: View) -> Action:
        for past in view.finished:
            learn(habits, past)
        last_round = view.total_dice == 2
        return _drawn(_ENDGAMES.moves(view) if last_round else by_network(weights, view, habits))

    return play


def searcher(target: str, thrown_games: int = 0) -> Strategy:
    """Infers the target's hand, and searches. In the games that it throws, it plays as `odds`."""
    shadow = None

    def play(view: View) -> Action:
        nonlocal shadow
        shadow = shadow or Shadow(target, view.games, 1 - view.seat)
        for past in view.finished:
            shadow.note(past)
        if view.game < thrown_games:
            return odds.play(view)
        if view.total_dice == 2:
            return _drawn(_ENDGAMES.moves(view))
        opener = view.bids[0].seat if view.bids else view.seat
        duel = duel_in(view.rules, view.dice_counts, opener, view.palifico)
        assert duel
        bids, hand = tuple((bid.quantity, bid.face) for bid in view.bids), hand_number(view.dice)
        if known := shadow.by_habit(duel):
            own, its = hands(len(view.dice)).showing[:, [hand]], view.total_dice - len(view.dice)
            player, habits = known
            search = Search(player, Rules(), duel.palifico, own, its, habits, _RAREST_OF_A_NETWORK)
            code = int(search.by_move(search.after(bids)).argmax())
        else:
            code = int(_against_the_book(duel, bids)[hand])
        return move_of(code)

    return play


@lru_cache(maxsize=100_000)
def _against_the_book(duel: Duel, bids: tuple[tuple[int, int], ...]) -> Array:
    """By hand, the code of the best move."""
    own, its = (duel.other, duel.opener) if len(bids) % 2 else (duel.opener, duel.other)
    player, showing = at_first("champion"), hands(own).showing
    search = Search(player, Rules(), duel.palifico, showing, its, Habits(), _RAREST_OF_THE_BOOK)
    best: Array = search.by_move(search.after(bids)).argmax(axis=0).astype(np.uint8)
    return best


def _drawn(moves: dict[Action, float]) -> Action:
    return random.choices(list(moves), list(moves.values()))[0]
