"""Who sits at the tables, and one move by each of them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sample_bots.champion.mind.network import (
    DUDO,
    Array,
    Choice,
    Weights,
    by_move,
    forward,
    judge,
    without_slips,
)
from training.batch.features import describe
from training.batch.position import FACES, SEATS
from training.gradient import Lesson, hindsight
from training.sparring import Style, scripted_moves
from training.tables import Calls, Tables

# Two more kinds of player, beside the scripted: the network in training, and a fixed one.
LEARNER, RIVAL = Style(-1), Style(-2)
Seating = Callable[[int, np.random.Generator], list[Style]]
_GAMES_A_MATCH = 7  # on average


class Step(NamedTuple):
    tables: Array  # those at which a learner moved
    seats: Array
    lesson: Lesson
    risk: Array  # before it moved
    calls: Calls
    won: Array  # of the tables whose game ended, those where seat 0 won
    ended: Array


class League:
    def __init__(self, tables: Tables, seating: Seating) -> None:
        self.tables = tables
        self._seating = seating
        self.styles = np.zeros((len(Style._fields), SEATS, len(tables.all)))
        self._seat(tables.all)

    def step(self, learner: Weights, rival: Weights, explore: bool = True) -> Step:
        tables, rng = self.tables, self.tables.rng
        at, turn = tables.position(), tables.turn
        styles = self.styles[:, turn, tables.all]
        quantity, face = np.zeros((2, len(turn)), np.intp)

        scripted = np.flatnonzero(styles[0] >= 0)
        if len(scripted):
            moves = scripted_moves(at.select(scripted), styles.take(scripted, 1), rng)
            quantity[scripted], face[scripted] = moves

        rivals = np.flatnonzero(styles[0] == RIVAL.kind)
        if len(rivals):
            choice = describe(at.select(rivals))
            policy = without_slips(judge(forward(rival, choice).outputs, choice).policy)
            quantity[rivals], face[rivals] = _bid(choice, _draw(policy, rng))

        learners = np.flatnonzero(styles[0] == LEARNER.kind)
        choice = describe(at.select(learners))
        judged = judge(forward(learner, choice).outputs, choice)
        move = _draw(judged.policy if explore else without_slips(judged.policy), rng)
        quantity[learners], face[learners] = _bid(choice, move)
        counts = tables.counts[FACES, learners]
        standing = (counts * choice.standing).sum(axis=0)
        true = by_move(np.tile(counts, (DUDO // 6, 1)), standing) >= choice.quantities
        lesson = Lesson(choice, true.astype(np.float32), move)
        risk = (judged.policy * hindsight(judged, lesson.true)).sum(axis=0)

        calls = tables.play(quantity, face)
        return Step(learners, turn[learners], lesson, risk, calls, *self._restart(calls.tables))

    def _restart(self, called: Array) -> tuple[Array, Array]:
        """Begin again wherever the game is won, or no learner is left in it."""
        tables = self.tables
        still_in = tables.dice[:, called] > 0
        learning = (still_in & (self.styles[0][:, called] == LEARNER.kind)).any(axis=0)
        ended = called[(still_in.sum(axis=0) == 1) | ~learning]
        won = ended[tables.dice[0, ended] > 0]
        tables.start_games(ended)
        self._seat(ended[tables.rng.random(len(ended)) < 1 / _GAMES_A_MATCH])
        return won, ended

    def _seat(self, chosen: Array) -> None:
        self.tables.forget(chosen)
        for table in chosen:
            players = self._seating(int(self.tables.seats[table]), self.tables.rng)
            self.styles[:, : len(players), table] = np.array(players).T


def _draw(policy: Array, rng: np.random.Generator) -> Array:
    running = policy.cumsum(axis=0)
    move: Array = (running <= rng.random(policy.shape[1]) * running[-1]).sum(axis=0)
    return move


def _bid(choice: Choice, move: Array) -> tuple[Array, Array]:
    return choice.quantities[move, np.arange(len(move))] * (move != DUDO), move % 6
