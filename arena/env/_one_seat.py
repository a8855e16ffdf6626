"""The Gymnasium environment, in which the trainer plays one seat and bots play the others."""

import os
from collections.abc import Iterable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from arena import lab
from arena.bot import IllegalMoveError, Rules, View, _load, encoding
from arena.bot._actions import move_for
from arena.env._table import Score, Table, Terms
from arena.formats.base import MATCH_GAMES

Opponent = str | os.PathLike[str] | lab.Strategy
Observation = NDArray[np.float32]


def against(
    opponents: Iterable[Opponent] | Opponent, rules: Rules | None = None, *, score: Score = "places"
) -> "OneSeat":
    """Make a Gymnasium environment for one seat, with a game for an episode.

    Each opponent is a sample's name, a path or a function, and runs as in `arena.lab`.
    """
    if isinstance(opponents, str) or not isinstance(opponents, Iterable):
        opponents = [opponents]
    named = [_pinned(opponent) for opponent in opponents]
    return OneSeat(Terms(len(named) + 1, Rules() if rules is None else rules, score), named)


class OneSeat(gymnasium.Env[Observation, np.int64]):
    """Plays in matches, as the arena does, since an opponent's memory lasts for one."""

    def __init__(self, terms: Terms, opponents: list[Opponent]) -> None:
        self.observation_space = terms.observation_space()
        self.action_space = terms.action_space()
        self._terms = terms
        self._opponents = opponents
        self._table: Table | None = None
        self._load_opponents()  # so that a bad one is refused here, and not in a trainer

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        table, self._table = self._table, None
        if seed is None and table and table.game.over and table.game.number + 1 < MATCH_GAMES:
            table.next_game()
        else:
            players = [None, *self._load_opponents()]
            self._seated = [players[at] for at in self.np_random.permutation(len(players))]
            self._seat = self._seated.index(None)
            table = Table(self._terms, MATCH_GAMES, self.np_random)
        self._let_opponents_play(table)
        return encoding.observation(self.view()), {"action_mask": self.action_masks()}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        table = self._table
        if not table or table.game.over:
            raise ResetNeeded("No game is under way; call reset first.")
        table.act(action)
        self._let_opponents_play(table)
        over = table.game.over
        reward = self._terms.reward(table.game.places[self._seat]) if over else 0.0
        info = {"action_mask": self.action_masks(), **(table.outcome(self._seat) if over else {})}
        return encoding.observation(self.view()), reward, over, False, info

    def action_masks(self) -> NDArray[np.int8]:
        """Give the mask, under the name by which sb3-contrib asks for it."""
        return encoding.action_mask(self.view())

    def view(self) -> View:
        """Give what a bot would be given in the trainer's place."""
        if not self._table:
            raise ResetNeeded("No game is under way; call reset first.")
        return self._table.view(self._seat)

    def close(self) -> None:
        """Let go of the opponents, and so of the processes of any that are not in Python."""
        self._table, self._seated = None, []

    def _load_opponents(self) -> list[lab.Strategy]:
        return [each if callable(each) else lab.load(each) for each in self._opponents]

    def _let_opponents_play(self, table: Table) -> None:
        """Play until the trainer's turn, or to the end if the trainer is out."""
        self._table = None  # If an opponent raises, the match can't go on.
        game = table.game
        if not game.over and game.seat != self._seat:
            with _load.keeping_random_state():
                _load.seed(int(self.np_random.integers(2**32)))
                while not game.over and (opponent := self._seated[game.seat]) is not None:
                    _move(table, opponent)
        self._table = table


def _pinned(opponent: Opponent) -> Opponent:
    """Make a path absolute, since it is read again for each match, wherever the trainer is then."""
    if callable(opponent):
        return opponent
    if not isinstance(opponent, str | os.PathLike):
        raise TypeError(f"An opponent is a sample's name, a path or a function, not {opponent!r}.")
    return os.path.abspath(opponent) if os.path.exists(opponent) else opponent


def _move(table: Table, opponent: lab.Strategy) -> None:
    seat = table.game.seat
    move = move_for(opponent(table.view(seat)))
    try:
        table.play(move)
    except IllegalMoveError as error:
        name = getattr(opponent, "__name__", type(opponent).__name__)
        raise IllegalMoveError(f"{name}, in seat {seat}, {error}") from None
