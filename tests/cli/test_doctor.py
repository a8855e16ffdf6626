import pytest

from arena.doctor import promises
from arena.errors import ArenaError
from arena.referee.faults import Limits
from arena.referee.runner import BotRunner


@pytest.mark.parametrize("abi", ["99", "1"])
def test_everything_is_stopped_in_the_sandbox(arena, monkeypatch, abi):
    monkeypatch.setenv("_ARENA_MAX_ABI", abi)
    shown = arena("doctor").stdout
    assert (shown.count("is stopped"), shown.count("NOT STOPPED")) == (33, 0)
    assert "The sandbox holds" in shown


def test_without_it_only_the_limits_hold(arena, monkeypatch):
    monkeypatch.setenv("PATH", "")
    shown = arena("doctor", "--no-sandbox").stdout
    # A build also gets an environment of its own, so that it gives the same bytes.
    assert (shown.count("is stopped"), shown.count("NOT STOPPED")) == (9, 24)
    assert "Node.js      missing" in shown
    assert "Rust         missing  The Rust compiler is not installed here" in shown


@pytest.mark.parametrize("sandboxed", [True, False])
def test_a_python_that_crashes_as_it_shuts_down_still_counts_threads(monkeypatch, sandboxed):
    crash = "import atexit, os; atexit.register(os.abort)"
    monkeypatch.setattr(promises, "_THREADS", crash + promises._THREADS)
    with BotRunner(Limits(), sandboxed) as runner:
        assert promises._threads_are_counted(runner) == sandboxed


def test_a_probe_that_fails_is_shown_with_its_output_and_its_status(monkeypatch):
    monkeypatch.setattr(promises, "_THREADS", "print(65); raise SystemExit(3)")
    words = 'executable printed "65", and ended with status 3'
    with BotRunner(Limits(), True) as runner, pytest.raises(ArenaError, match=words):
        promises._threads_are_counted(runner)
