"""Who sits at the tables, and one move by each of them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sample_bots.champion.mind.network import (
    CALZA,
    RUNGS,
    Array,
    Choice,
    Judgement,
    softmax,
)
from training.batch.features import by_move, describe
from training.batch.position import DICE, FACES, SEATS, Position
from training.gradient import Lesson, hindsight
from training.model import Pass, Tensors, run
from training.players import Player, with_calls
from training.sparring import Style, scripted_moves
from training.tables import Calls, Tables

# Two more kinds of player, beside the scripted: the network in training, and a fixed one.
LEARNER, RIVAL = Style(-1), Style(-2)
Seating = Callable[[int, np.random.Generator], list[Style]]
_GAMES_A_MATCH = 7  # on average
# A learner strays from its policy now and then, so that it knows what other moves would do.
_STRAYS, _STRAY_PRUDENCE = 0.03, 5


class Step(NamedTuple):
    tables: Array  # those at which a learner moved
    seats: Array
    done: Pass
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

    def step(self, learner: Tensors, rival: Player) -> Step:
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
            quantity[rivals], face[rivals] = moves_by(rival, at.select(rivals), rng)

        learners = np.flatnonzero(styles[0] == LEARNER.kind)
        seats, at = turn[learners], at.select(learners)
        choice = describe(at)
        done = run(learner, choice)
        lesson = self._try_moves(learners, at, choice, done.judged)
        quantity[learners], face[learners] = _played(with_calls(choice.quantities), lesson.move)
        risk = (done.judged.policy * hindsight(done.judged, lesson.true)).sum(axis=0)

        calls = tables.play(quantity, face)
        return Step(learners, seats, done, lesson, risk, calls, *self._restart(calls.tables))

    def _try_moves(self, tables: Array, at: Position, choice: Choice, judged: Judgement) -> Lesson:
        astray = softmax(-_STRAY_PRUDENCE * judged.risk, choice.legal) - judged.policy
        drawn_from = judged.policy + _STRAYS * astray
        move = _draw(drawn_from, self.tables.rng)
        counts = self.tables.counts[FACES, tables]
        standing = (counts * choice.standing).sum(axis=0)
        surplus = by_move(np.tile(counts, (RUNGS, 1)), standing, standing) - choice.quantities
        true = (surplus >= 0).astype(np.float32)
        true[CALZA] = surplus[CALZA] == 0
        # On the scale where losing a die costs 1, and an opponent's losing one costs nothing.
        calza_cost = (1 - (at.dice[0] < DICE) * (at.players - 1)) / at.players
        return Lesson(choice, true, calza_cost, move, drawn_from)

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


def moves_by(player: Player, at: Position, rng: np.random.Generator) -> tuple[Array, Array]:
    quantities, policy = player(at)
    return _played(quantities, _draw(policy, rng))


def _draw(policy: Array, rng: np.random.Generator) -> Array:
    running = policy.cumsum(axis=0)
    move: Array = (running <= rng.random(policy.shape[1]) * running[-1]).sum(axis=0)
    return move


def _played(quantities: Array, move: Array) -> tuple[Array, Array]:
    return quantities[move, np.arange(len(move))], move % 6
