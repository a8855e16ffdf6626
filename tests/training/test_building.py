"""Learning helps, the solver converges, and a stopped build resumes to the same end.

These need the `train` extra, which is too heavy for `make test`.
"""

import shutil
from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

from arena import lab
from sample_bots.champion.mind.book import Book, Duel
from sample_bots.champion.mind.network import DUDO, assess, load
from training import players
from training.__main__ import training
from training.attack.exploitability import sure_wins

pytestmark = pytest.mark.slow


@pytest.fixture
def train():
    for package in ("numba", "torch"):
        pytest.importorskip(package, reason=f"{package} is not installed; see the `train` extra.")
    names = ("build", "courses", "learner", "model", "run", "book.pages")
    return SimpleNamespace(**{n.split(".")[-1]: import_module(f"training.{n}") for n in names})


def lesson(train, learner):
    return learner.league.step(train.model.tensors(learner.weights), players.champion1())


def test_training_and_the_bot_run_the_same_network(train):
    learner = train.courses.general(0, 1, 200)
    learner.weights = load(players.CHAMPION / "data" / "general.npz")
    step = [lesson(train, learner) for _ in range(8)][-1]
    by_the_bot = assess(learner.weights, step.lesson.choice)
    np.testing.assert_allclose(step.done.judged.risk, by_the_bot.risk, atol=0.05)


def test_a_short_course_teaches_it_to_make_fewer_false_bids(train):
    learner = train.courses.general(0, 150, 128)
    untaught = {name: values.copy() for name, values in learner.weights.items()}
    learner.advance(150)
    choice, true, *_ = lesson(train, learner).lesson

    def false_bids(weights):
        return (assess(weights, choice).policy * (1 - true))[:DUDO].sum(axis=0).mean()

    assert false_bids(learner.weights) < 0.8 * false_bids(untaught)


def test_a_stopped_run_resumes_to_the_same_weights(train, tmp_path, monkeypatch, capsys):
    def finish(name):
        return train.run.finish(train.courses.general(3, 16, 24), tmp_path / name)

    unbroken, advance = finish("unbroken"), train.learner.Learner.advance

    def stop_halfway(learner, steps):
        if learner.steps == 10:
            raise KeyboardInterrupt
        return advance(learner, steps)

    with monkeypatch.context() as patch:
        patch.setattr(train.learner.Learner, "advance", stop_halfway)
        with pytest.raises(KeyboardInterrupt):
            finish("stopped")
    resumed, fresh = finish("stopped"), train.courses.general(3, 16, 24)
    assert "at step 10" in capsys.readouterr().out
    for name, values in unbroken.weights.items():
        assert np.array_equal(resumed.weights[name], values)
        assert not np.array_equal(fresh.weights[name], values)


def test_the_solver_finds_a_known_value(train):
    duel = Duel(1, 1, True)
    sure = sure_wins(train.pages.solved_page(duel, 1000, 1), duel)
    assert sure == pytest.approx([5 / 6, 1 / 6], abs=0.005)


def test_a_page_gets_harder_to_exploit_with_more_iterations(train):
    duel = Duel(2, 2, False)

    def gain(iterations):
        return (1 - sure_wins(train.pages.solved_page(duel, iterations, 2), duel).sum()) / 2

    assert gain(1500) < 0.02 < gain(30)


def test_a_build_makes_only_the_parts_that_a_stopped_one_left(train, tmp_path):
    done = shutil.copytree(players.CHAMPION / "data", tmp_path / "work/champion-1-2-3000/data")
    for part in ("general.npz", "table.npz", "book/1v2-palifico.npz", "book/values.npz"):
        (done / part).unlink()
    shutil.copytree(players.CHAMPION, "rebuilt", ignore=shutil.ignore_patterns("data"))
    words = ["champion", "--steps", "2", "--work", "work", "--data", "rebuilt/data"]
    assert CliRunner().invoke(training, words).exit_code == 0
    assert not list((tmp_path / "work").iterdir())
    shipped, rebuilt = Book(players.CHAMPION / "data/book"), Book(tmp_path / "rebuilt/data/book")
    duel = Duel(1, 2, True)
    assert rebuilt.sure(duel, True) == pytest.approx(shipped.sure(duel, True), abs=0.01)
    assert lab.play_game([lab.load("rebuilt"), lab.load("odds")], seed=1).rounds


def test_a_responder_is_trained_and_then_attacks(train):
    def run(words):
        return CliRunner().invoke(training, [*words.split(), "--work", "work"])

    assert "no responder yet" in run("attack responder").output
    assert run("responder --steps 2").output.count("After a course of 4 steps") == 2
    assert run("responder").output.count("Keeping") == 2
    assert "of 6 games against champion;" in run("attack responder --matches 2 --games 3").output
