"""The gradient is right, learning helps, and a stopped run resumes to the same end."""

import re

import numpy as np
import pytest
from click.testing import CliRunner

from sample_bots.champion.mind.network import DUDO, forward, judge
from training import courses, stopwatch
from training.__main__ import training
from training.gradient import backward
from training.learner import Learner
from training.run import finish


def test_the_backward_pass_matches_finite_differences():
    learner, rng = courses.champion(0, 100, 16), np.random.default_rng(0)
    choice = [learner.advance() for _ in range(5)][-1].lesson.choice
    weights = {name: values.astype(float) for name, values in learner.weights.items()}
    layers = forward(weights, choice)
    slope = rng.normal(size=layers.outputs.shape)
    slopes = backward(weights, choice, layers, slope)
    for name, values in weights.items():
        nudge = 1e-7 * rng.normal(size=values.shape)
        change = forward({**weights, name: values + nudge}, choice).outputs - layers.outputs
        assert (slopes[name] * nudge).sum() == pytest.approx((change * slope).sum(), rel=1e-3)


def test_a_short_course_teaches_it_to_make_fewer_false_bids():
    learner = courses.champion(0, 150, 128)
    untaught = {name: values.copy() for name, values in learner.weights.items()}
    choice, true, _ = [learner.advance() for _ in range(150)][-1].lesson

    def false_bids(weights):
        policy = judge(forward(weights, choice).outputs, choice).policy
        return (policy * (1 - true))[:DUDO].sum(axis=0).mean()

    assert false_bids(learner.weights) < 0.8 * false_bids(untaught)


def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, monkeypatch, capsys):
    unbroken = finish(courses.champion(3, 16, 24), tmp_path / "unbroken")
    advance = Learner.advance

    def stop_halfway(learner):
        if learner.steps == 10:
            raise KeyboardInterrupt
        return advance(learner)

    with monkeypatch.context() as patch:
        patch.setattr(Learner, "advance", stop_halfway)
        with pytest.raises(KeyboardInterrupt):
            finish(courses.champion(3, 16, 24), tmp_path / "stopped")
    resumed = finish(courses.champion(3, 16, 24), tmp_path / "stopped")
    assert "at step 10" in capsys.readouterr().out
    fresh = courses.champion(3, 16, 24)
    for name, values in unbroken.weights.items():
        assert np.array_equal(resumed.weights[name], values)
        assert not np.array_equal(fresh.weights[name], values)


@pytest.mark.slow
def test_the_stopwatch_reads_every_move(sandbox):
    assert re.fullmatch(r"2 seats: [\d.]+ ms .* [1-9]\d* moves", stopwatch.report(2, 2))


@pytest.mark.slow
def test_the_responder_is_trained_and_then_measured_in_the_arena(sandbox):
    def run(*words):
        return CliRunner().invoke(training, [*words, "--work", "work"])

    assert "no responder yet" in run("measure", "responder").output
    assert run("responder", "--steps", "2").exit_code == 0
    assert "in 4 games, 0 faults" in run("measure", "responder", "--games", "4").output
