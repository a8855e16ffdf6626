"""Training's fast tables are held to the rules engine, to the bot and to the samples."""

import importlib

import numpy as np
import pytest

from arena.bot import Bid, Dudo, Rules, State
from sample_bots.champion.mind import features
from sample_bots.champion.mind.habits import Habits, learn
from training import sparring
from training.batch.features import describe
from training.batch.position import limits
from training.courses import VARIANTS
from training.tables import Tables


def mirror(tables, table, rules):
    """The engine, at the start of the round that this table has just dealt."""
    counts = tables.hands[: tables.seats[table], :, table]
    hands = [np.repeat(np.arange(1, 7), by_face).tolist() for by_face in counts]
    return State.at(hands, opener=int(tables.turn[table]), rules=rules, seed=0)


def side_by_side(variants, steps):
    """Plays the same moves in both. Yields the position, the engine's views and the habits."""
    rng = np.random.default_rng(1)
    seats = np.tile(np.arange(2, 7), len(variants))
    variant = np.repeat(np.arange(len(variants)), 5)
    tables = Tables(seats, variants, variant, rng)
    states = [mirror(tables, table, variants[variant[table]]) for table in tables.all]
    habits = [[Habits() for _ in range(count)] for count in seats]
    games = 0
    for _ in range(steps):
        views = [state.view() for state in states]
        assert tables.turn.tolist() == [view.seat for view in views]
        yield tables.position(), views, habits
        moves = [any_move(view, rng) for view in views]
        pairs = [(0, 0) if move == Dudo() else (move.quantity, move.face - 1) for move in moves]
        calls = tables.play(*np.array(pairs).T)
        losers = dict(zip(*calls, strict=True))
        for table, (state, move) in enumerate(zip(states, moves, strict=True)):
            finished = state.play(move)
            assert losers.get(table) == (finished and finished.end.loser)
            if finished:
                learn(habits[table], finished)
                assert tuple(tables.dice[: seats[table], table]) == state.dice_counts
                if state.over:
                    games += 1
                    tables.start_games(np.array([table]))
                else:
                    assert tables.turn[table] == state.seat
                states[table] = mirror(tables, table, state.rules)
    assert games


def any_move(view, rng):
    if view.bid and (not view.legal or rng.random() < 0.2):
        return Dudo()
    return view.legal_bids[min(rng.geometric(0.4), len(view.legal_bids)) - 1]


def test_the_tables_follow_the_rules_and_show_what_the_bot_sees():
    palificos = long_rounds = 0
    for step, (position, views, habits) in enumerate(side_by_side(list(VARIANTS), 200)):
        assert position.palifico.tolist() == [view.palifico for view in views]
        legal = np.array([position.lowest, position.highest]).transpose(2, 0, 1)
        assert np.array_equal(legal, [limits(view.legal) for view in views])
        if step % 3 == 0:
            alone = zip(*map(features.describe, views, habits), strict=True)
            for together, parts in zip(describe(position), alone, strict=True):
                np.testing.assert_allclose(together, np.concatenate(parts, axis=-1), atol=1e-4)
            palificos += position.palifico.sum()
            long_rounds += sum(len(view.bids) > 13 for view in views)
    assert palificos
    assert long_rounds


@pytest.mark.parametrize("name", ["odds", "cautious", "reader"])
def test_a_plain_style_plays_like_its_sample(name, monkeypatch):
    sample = importlib.import_module(f"sample_bots.{name}")
    style = np.tile(np.array(sparring.Style(getattr(sparring, name.upper())))[:, None], 5)
    alike = []
    for position, views, habits in side_by_side([Rules()], 150):
        moves = zip(
            *sparring.scripted_moves(position, style, np.random.default_rng(0)), strict=True
        )
        for (quantity, face), view, known in zip(moves, views, habits, strict=True):
            if name == "reader":  # Its memory is in globals, and here it sits at every table.
                monkeypatch.setattr(sample, "surplus", [one.honesty() for one in known])
                monkeypatch.setattr(sample, "bids_seen", [1] * len(known))
            alike.append(sample.play(view) == (Bid(quantity, face + 1) if quantity else Dudo()))
    assert np.mean(alike) > 0.97  # Rounding breaks a few ties differently.


def test_the_dice_are_fair():
    tables = Tables(np.full(2000, 6), [Rules()], np.zeros(2000, int), np.random.default_rng(0))
    assert (tables.hands.sum(axis=1) == 5).all()
    np.testing.assert_allclose(tables.hands.mean(axis=2), 5 / 6, atol=0.07)


def test_rules_that_it_cannot_play_are_refused():
    with pytest.raises(ValueError, match="no calza"):
        Tables(np.array([3]), [Rules(calza=True)], np.array([0]), np.random.default_rng(0))
