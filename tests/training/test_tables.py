"""Training's fast tables are held to the rules engine, to the bot and to the samples."""

import importlib

import numpy as np
import pytest

from arena.bot import Bid, Dudo, Rules
from sample_bots.champion.mind import features
from tests.training.side_by_side import side_by_side
from training import sparring
from training.batch.features import describe
from training.batch.position import limits
from training.tables import Tables
from training.variants import VARIANTS


def test_the_tables_follow_the_rules_and_show_what_the_bot_sees():
    palificos = long_rounds = calzas = 0
    for step, (position, views, habits) in enumerate(side_by_side(list(VARIANTS), 200)):
        assert position.palifico.tolist() == [view.palifico for view in views]
        legal = np.array([position.lowest, position.highest]).transpose(2, 0, 1)
        assert np.array_equal(legal, [limits(view.legal) for view in views])
        if step % 3 == 0:
            alone = zip(*map(features.describe, views, habits), strict=True)
            for together, parts in zip(describe(position), alone, strict=True):
                np.testing.assert_allclose(together, np.concatenate(parts, axis=-1), atol=1e-4)
            palificos += position.palifico.sum()
            calzas += position.calza.sum()
            long_rounds += sum(len(view.bids) > 13 for view in views)
    assert palificos
    assert calzas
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
    with pytest.raises(ValueError, match="5 dice"):
        Tables(np.array([3]), [Rules(dice=4)], np.array([0]), np.random.default_rng(0))
