"""The solver finds the known answers, and the shipped champion plays them."""

from itertools import product

import numpy as np
import pytest

from arena.bot import State
from arena.lab import rules
from sample_bots.champion.mind.endgame import table_name
from sample_bots.champion.mind.player import Champion
from training.players import CHAMPION
from training.solver import OneDieGame

# The opener's exact values, from linear programming.
KNOWN = [
    (rules(aces="high", raise_by="any", palifico="never"), -7 / 258),
    (rules(raise_by="any", palifico="never"), -1 / 18),
    (rules(), 2 / 3),
    (rules("simple"), -1 / 18),
]


@pytest.mark.parametrize(("ruleset", "exact"), KNOWN)
@pytest.mark.slow
def test_a_quick_solution_and_the_shipped_one_have_the_exact_value(ruleset, exact):
    game = OneDieGame(ruleset)
    with np.load(CHAMPION / "data" / "endgames.npz") as tables:
        shipped = game.from_table(tables[table_name(ruleset, ruleset.palifico == "always")])
    for strategy in (game.from_table(game.to_table(game.solve(250))), shipped):
        assert game.value(strategy) == pytest.approx(exact, abs=0.001)
        assert -1e-9 < game.exploitability(strategy) < 0.002


def test_an_unfinished_solution_is_exploitable():
    game = OneDieGame(rules("simple"))
    assert game.exploitability(game.solve(1)) > 0.3


@pytest.mark.parametrize(("ruleset", "exact"), KNOWN)
def test_the_bot_itself_earns_the_exact_value_in_the_engine(ruleset, exact):
    champion = Champion.load(CHAMPION / "data")

    def value(state):
        if state.over:
            return 1 if state.places[0] == 1 else -1
        moves, total = champion.moves(state.view()), 0
        for move, weight in moves.items():
            after = state.copy()
            after.play(move)
            total += weight * value(after)
        return total / sum(moves.values())

    deals = [State.at([[a], [b]], rules=ruleset) for a, b in product(range(1, 7), repeat=2)]
    assert np.mean([value(deal) for deal in deals]) == pytest.approx(exact, abs=0.001)
