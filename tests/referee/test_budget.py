"""All the time that a bot is charged is counted, and a match may be held to a budget of it."""

import pytest

from tests.support import PLAIN, on_turn, play

pytestmark = pytest.mark.usefixtures("sandbox")

BURN = "end = time.process_time() + 0.2; any(time.process_time() > end for _ in iter(int, 1))"
COSTLY = {
    "a start": f"import time\n{BURN}\n{PLAIN}",
    "a failed start": f"import time\n{BURN}\n1 / 0",
    "an exception": on_turn(BURN, "1 / 0"),
    "an exit": on_turn(BURN, "os._exit(1)"),
    "an illegal move": on_turn(BURN, "return 0, 3"),
    "a loop": on_turn("while True: pass"),
    "a sleep": on_turn("time.sleep(999)"),
}


@pytest.mark.parametrize("sandboxed", [True, False])
@pytest.mark.parametrize("case", COSTLY)
def test_time_is_counted_once_however_it_was_spent(case, sandboxed):
    costly, plain = play(COSTLY[case], games=1, move_seconds=0.3, sandboxed=sandboxed).result.seats
    assert costly.spent_seconds >= 0.19
    assert plain.spent_seconds >= plain.seconds
    if sandboxed:  # Without it, a start includes Python's own.
        assert costly.spent_seconds < 0.39


def test_a_match_stops_after_the_move_that_passes_its_budget():
    result = play(on_turn(BURN), games=50, budget=0.5).result
    assert (result.cut_short, result.games) == (True, [])
    assert result.seats[0].moves == 3
    assert result.seats[0].spent_seconds > 0.5 > result.seats[1].spent_seconds


def test_faults_use_up_a_budget_too():
    played = play(COSTLY["an exit"], games=50, budget=0.5)
    assert played.result.cut_short
    assert played.kinds == ["crash"] * 3


def test_a_budget_that_is_kept_changes_nothing():
    free, held = (play(PLAIN, budget=budget).result for budget in (None, 60))
    assert not free.cut_short
    assert not held.cut_short
    assert held.games == free.games != []
