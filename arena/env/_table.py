"""What the two environments share: their terms, and a match that is played a move at a time."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from gymnasium import spaces

from arena.bot import IllegalMoveError, Rules, View, encoding
from arena.bot._history import History
from arena.perudo.deal import KeyedDeal
from arena.perudo.game import Game
from arena.perudo.moves import ForfeitEnd, Move, Round
from arena.protocol import Turn, bids_shown, greeting, shown_to_bots
from arena.recorded.views import Seat

Score = Literal["places", "wins"]


@dataclass(frozen=True)
class Terms:
    """What is played, and for what reward."""

    players: int
    rules: Rules
    score: Score

    def __post_init__(self) -> None:
        if not isinstance(self.rules, Rules):
            raise TypeError(f"rules must come from arena.lab.rules(), and can't be {self.rules!r}.")
        most = self.rules.max_players
        if not isinstance(self.players, int | np.integer) or not 2 <= self.players <= most:
            raise ValueError(f"These rules seat 2 to {most} players, not {self.players!r}.")
        if self.score not in get_args(Score):
            raise ValueError(f"score is 'places' or 'wins', not {self.score!r}.")

    @property
    def actions(self) -> int:
        return encoding.action_count(self.players, self.rules)

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(0, 1, (encoding.OBSERVATION_SIZE,), np.float32)

    def action_space(self) -> spaces.Space[Any]:
        return spaces.Discrete(self.actions)

    def reward(self, place: int) -> float:
        """Give 1 for a win, and so much for the other places that a game's rewards sum to 0."""
        if self.score == "wins" and place > 1:
            return -1 / (self.players - 1)
        return 1 - 2 * (place - 1) / (self.players - 1)


class Table:
    """A match, whose seats are told what the referee would tell their bots."""

    def __init__(self, terms: Terms, games: int, chance: np.random.Generator) -> None:
        self._terms = terms
        self._chance = chance
        self._hellos = [
            greeting(terms.rules, seat, terms.players, games) for seat in range(terms.players)
        ]
        self._seats = [Seat(hello) for hello in self._hellos]
        self._view: View | None = None
        self._begin(0)

    def next_game(self) -> None:
        self._begin(self.game.number + 1)

    def view(self, seat: int) -> View:
        game = self.game
        if seat == game.seat and not game.over:
            # A seat hears of each finished round once, so a turn has only one view.
            self._view = self._view or self._seats[seat].view(game)
            return self._view
        waiting: Turn[Round] = Turn(
            id=0,
            game=game.number,
            round=game.round,
            seed=game.seeds[seat],
            dice=() if game.over else game.hands[seat],
            dice_counts=game.dice_counts,
            palifico=game.palifico and not game.over,
            bids=bids_shown(game),
            legal=(),
            calls=(),
            finished=(),
        )
        return View(self._hellos[seat], waiting, History())

    def play(self, move: Move) -> None:
        """Make the move of the seat on turn."""
        self._moved(self.game.play(move))

    def act(self, action: Any) -> None:
        """Make the move with this index. A masked one forfeits, as an illegal move does."""
        index, count = np.asarray(action), self._terms.actions
        if index.shape or index.dtype.kind not in "iu" or not 0 <= index < count:
            raise ValueError(f"An action is a whole number from 0 to {count - 1}, not {action!r}.")
        try:
            move = encoding.decode(self.view(self.game.seat), index)
        except IllegalMoveError:
            self._moved(self.game.forfeit("illegal"))
        else:
            self.play(move)

    def outcome(self, seat: int) -> dict[str, Any]:
        """Say how the game ended for a seat that has its place."""
        ends = (one.end for one in self.game.rounds)
        forfeited = any(isinstance(end, ForfeitEnd) and end.seat == seat for end in ends)
        return {"place": self.game.places[seat], "forfeited": forfeited}

    def _begin(self, number: int) -> None:
        deal = KeyedDeal(self._chance.bytes(16))
        self.game = Game(self._terms.rules, self._terms.players, deal, number)
        self._view = None

    def _moved(self, finished: Round | None) -> None:
        self._view = None
        if finished:
            shown = shown_to_bots(finished, self.game.rules)
            for seat in self._seats:
                seat.briefing.observe(shown)
