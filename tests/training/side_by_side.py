"""The same games at training's fast tables and in the rules engine."""

import numpy as np

from arena.bot import Calza, Dudo, State
from sample_bots.champion.mind.habits import Habits, learn
from training.batch.position import counting
from training.tables import CALLS_CALZA, CALLS_DUDO, NOBODY, Tables


def side_by_side(variants, steps, sizes=range(2, 7)):
    """Plays the same moves in both. Yields the position, the engine's views and the habits."""
    rng = np.random.default_rng(1)
    seats = np.tile(sizes, len(variants))
    variant = np.repeat(np.arange(len(variants)), len(sizes))
    tables = Tables(seats, variants, variant, rng)

    def new_game(table):
        state = State(int(seats[table]), variants[variant[table]], int(rng.integers(10**9)))
        tables.start_games(np.array([table]))
        tables.turn[table] = state.seat
        deal(state, table)
        return state

    def deal(state, table):
        for seat, hand in enumerate(state.hands):
            tables.hands[seat, :, table] = np.bincount(hand, minlength=7)[1:]
        tables.counts[:] = counting(tables.hands.sum(axis=0), tables.palifico)

    states = [new_game(table) for table in tables.all]
    habits = [[Habits() for _ in range(count)] for count in seats]
    games = 0
    for _ in range(steps):
        views = [state.view() for state in states]
        assert tables.turn.tolist() == [view.seat for view in views]
        yield tables.position(), views, habits
        moves = [any_move(view, rng) for view in views]
        calls = tables.play(*np.array([as_pair(move) for move in moves]).T)
        losers = dict(zip(*calls, strict=True))
        for table, (state, move) in enumerate(zip(states, moves, strict=True)):
            finished = state.play(move)
            assert bool(finished) == (table in losers)
            if finished:
                loser = finished.end.loser
                assert losers[table] == (NOBODY if loser is None else loser)
                learn(habits[table], finished)
                assert tuple(tables.dice[: seats[table], table]) == state.dice_counts
                if state.over:
                    games += 1
                    states[table] = new_game(table)
                else:
                    deal(state, table)
    assert games


def any_move(view, rng):
    if "calza" in view.calls and rng.random() < 0.1:
        return Calza()
    if view.bid and (not view.legal or rng.random() < 0.2):
        return Dudo()
    return view.legal_bids[min(rng.geometric(0.4), len(view.legal_bids)) - 1]


def as_pair(move):
    if isinstance(move, Dudo | Calza):
        return CALLS_DUDO if isinstance(move, Dudo) else CALLS_CALZA, 0
    return move.quantity, move.face - 1
