"""A game that its owner steps through: for tests, for search and for training."""

import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from arena.bot._actions import Action, move_for
from arena.bot._beliefs import Belief, believed_hands
from arena.bot._history import History
from arena.bot._view import View
from arena.perudo.deal import KeyedDeal
from arena.perudo.game import Game, IllegalMoveError
from arena.perudo.moves import Bid, Hand, PlacedBid, Round
from arena.perudo.rules import FACES, Rules
from arena.protocol import Turn, bids_shown, greeting, shown_to_bots

_DEFAULT = Rules()


class State:
    """A whole game, with every hand known. With no `seed`, its dice come from `random`."""

    __slots__ = ("_game", "_shown")

    def __init__(self, players: int = 2, rules: Rules = _DEFAULT, seed: int | None = None) -> None:
        self._game = Game(rules, players, _deal(seed))
        self._shown: tuple[Round, ...] = ()

    def __repr__(self) -> str:
        game = self._game
        if game.over:
            return f"State(over=True, places={self.places})"
        bid = tuple(game.bids[-1]) if game.bids else None
        palifico = ", palifico=True" * game.palifico
        return (
            f"State(seat={game.seat}, round={game.round}, hands={game.hands}, bid={bid}{palifico})"
        )

    @classmethod
    def at(
        cls,
        hands: Iterable[Iterable[int]],
        bids: Iterable[Bid | PlacedBid | tuple[int, int]] = (),
        *,
        opener: int = 0,
        palifico: bool | None = None,
        rules: Rules = _DEFAULT,
        seed: int | None = None,
    ) -> Self:
        """Start from a round in which `opener`, and then each seat in turn, has made these bids.

        An empty hand is a seat that is out. `palifico` defaults to what the rules say.
        """
        dealt = tuple(tuple(hand) for hand in hands)
        _check(dealt, opener, rules)
        state = cls(len(dealt), rules, seed)
        state._game.jump(dealt, opener, palifico, 0, frozenset())
        for bid in bids:
            state.play(bid)  # type: ignore[arg-type]
        return state

    @classmethod
    def imagine(
        cls, view: View, seed: int | None = None, beliefs: Mapping[int, Belief] | None = None
    ) -> Self:
        """Start from the position that `view` shows, with the hidden dice rolled afresh.

        `beliefs` loads the dice of some seats. Each is six weights, for the faces 1 to 6, or a
        function that weighs a sorted hand, as in `lambda hand: 1 + hand.count(4)`.
        """
        state = cls(view.players, view.rules, seed)
        game = state._game
        hands = list(_deal(seed).hands(view.round, view.dice_counts))
        if beliefs:
            for seat, hand in believed_hands(view, beliefs, seed).items():
                hands[seat] = hand
        hands[view.seat] = view.dice
        past = [one for one in view.history if one.game == view.game] if view.rules.calza else []
        were_down = {at for one in past for at, hand in enumerate(one.hands) if len(hand) == 1}
        opener = view.bids[0].seat if view.bids else view.seat
        game.jump(tuple(hands), opener, view.palifico, view.round, frozenset(were_down))
        for bid in view.bids:
            game.play(Bid(bid.quantity, bid.face, bid.say))
        return state

    def play(self, action: Action) -> Round | None:
        """Make the move of the seat on turn, and return the round if that ends it."""
        if self._game.over:
            raise IllegalMoveError("moved after the game was over.")
        finished = self._game.play(move_for(action))
        if finished:
            self._shown += (shown_to_bots(finished, self.rules),)
        return finished

    def view(self, seat: int | None = None) -> View:
        """Give a seat's view, by default that of the seat on turn. No other has a legal move."""
        game = self._game
        seat = game.seat if seat is None else range(len(game.hands))[seat]
        on_turn = seat == game.seat
        hello = greeting(game.rules, seat, len(game.hands))
        unseen = self._unseen_by(seat)
        history = History()
        history.add(self._shown[: len(self._shown) - len(unseen)])
        turn = Turn(
            id=0,
            game=0,
            round=game.round,
            seed=game.seeds[seat],
            dice=game.hands[seat],
            dice_counts=game.dice_counts,
            palifico=game.palifico,
            bids=bids_shown(game),
            legal=game.legal if on_turn else (),
            calls=game.calls if on_turn else (),
            finished=unseen,
        )
        return View(hello, turn, history)

    def copy(self, seed: int | None = None) -> Self:
        """Make an independent copy, whose later rounds have the same dice unless given a `seed`."""
        twin = object.__new__(type(self))
        twin._game = self._game.copy(None if seed is None else _deal(seed))
        twin._shown = self._shown
        return twin

    __copy__ = copy

    @property
    def rules(self) -> Rules:
        """The options in force."""
        return self._game.rules

    @property
    def seat(self) -> int:
        """The seat on turn."""
        return self._game.seat

    @property
    def hands(self) -> tuple[Hand, ...]:
        """Each seat's dice in this round."""
        return self._game.hands

    @property
    def dice_counts(self) -> tuple[int, ...]:
        """How many dice each seat has."""
        return self._game.dice_counts

    @property
    def rounds(self) -> tuple[Round, ...]:
        """The rounds that have been finished in this state."""
        return tuple(self._game.rounds)

    @property
    def over(self) -> bool:
        """Whether the game is won."""
        return self._game.over

    @property
    def places(self) -> tuple[int, ...]:
        """Each seat's finishing place: 1 for the winner, and 0 for a seat that is still in."""
        return tuple(self._game.places)

    def _unseen_by(self, seat: int) -> tuple[Round, ...]:
        """Give the rounds that have ended since the seat last moved."""
        if any(bid.seat == seat for bid in self._game.bids):
            return ()
        for at in reversed(range(len(self._shown))):
            one = self._shown[at]
            if one.end.seat == seat or any(bid.seat == seat for bid in one.bids):
                return self._shown[at:]
        return self._shown


def _deal(seed: int | None) -> KeyedDeal:
    return KeyedDeal(str(random.getrandbits(64) if seed is None else seed).encode())


def _check(hands: Sequence[Hand], opener: int, rules: Rules) -> None:
    if any(die not in FACES for hand in hands for die in hand):
        raise ValueError("Dice run from 1 to 6.")
    if any(len(hand) > rules.dice for hand in hands):
        raise ValueError(f"Under these rules a hand holds {rules.dice} dice at most.")
    if sum(map(bool, hands)) < 2:
        raise ValueError("At least two seats must have dice.")
    if not 0 <= opener < len(hands) or not hands[opener]:
        raise ValueError(f"Seat {opener} has no dice, so it can't open.")
