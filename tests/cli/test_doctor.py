import pytest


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
