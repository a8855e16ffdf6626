"""The commands that measure the champion."""

import re

import pytest
from click.testing import CliRunner

from training import stopwatch
from training.__main__ import training

pytestmark = pytest.mark.slow


def test_the_stopwatch_reads_every_move(sandbox):
    assert re.fullmatch(r"2 seats: [\d.]+ ms .* [1-9]\d* moves", stopwatch.report(2, 2))


def test_it_is_measured_in_the_arena(sandbox):
    printed = CliRunner().invoke(training, ["measure", "strangers", "--games", "4"]).output
    assert printed.count("in 4 games, 0 faults") == 2


def test_the_searcher_beats_the_retired_champion():
    words = "attack searcher --target champion1 --matches 4 --games 10"
    printed = CliRunner().invoke(training, words.split()).output
    assert float(re.match(r"The searcher won ([\d.]+)%", printed)[1]) > 60
