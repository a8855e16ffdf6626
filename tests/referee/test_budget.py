"""All the time that a bot is charged is counted, and a match may have a budget of it."""

import pytest

from tests.support import BURNER, PLAIN, on_turn, play

pytestmark = pytest.mark.usefixtures("sandbox")

BURN = "burn(0.2)"
COSTLY = {
    "a start": f"{BURNER}{BURN}\n{PLAIN}",
    "a failed start": f"{BURNER}{BURN}\n1 / 0",
    "an exception": BURNER + on_turn(BURN, "1 / 0"),
    "an exit": BURNER + on_turn(BURN, "os._exit(1)"),
    "an illegal move": BURNER + on_turn(BURN, "return 0, 3"),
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


def test_a_seat_that_passes_the_budget_is_reported_once_and_plays_on():
    overruns = []
    source = f"{BURNER}{BURN}\n{PLAIN}"
    free, held = play(source).result, play(source, budget=0.15, overran=overruns.append).result
    assert overruns == [0]
    assert held.games == free.games != []


def test_faults_use_up_a_budget_too():
    overruns = []
    assert play(COSTLY["an exit"], budget=0.3, overran=overruns.append).kinds == ["crash"] * 2
    assert overruns == [0]
