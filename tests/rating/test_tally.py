import math

import pytest
import trueskill

from arena.rating.systems import SYSTEMS
from arena.rating.tally import Outcome, add_games

GAMES = [
    Outcome((0, 1, 2), (1, 3, 2), forfeits=(1,)),
    Outcome((2, 3, 0), (2, 3, 1)),
    Outcome((1, 0, 2), (1, 2, 3)),
]


def test_ratings_are_trueskills_with_no_drift_and_no_draws():
    system = trueskill.TrueSkill(tau=0, draw_probability=0)
    expected = [system.create_rating()] * 4
    for game in GAMES:
        rated = system.rate([(expected[bot],) for bot in game.seating], ranks=game.places)
        for bot, (rating,) in zip(game.seating, rated, strict=True):
            expected[bot] = rating
    tallies = add_games({}, GAMES).values()
    assert [t.rating for t in tallies] == pytest.approx([r.mu - 3 * r.sigma for r in expected])
    assert [(t.games, t.wins, t.faults) for t in tallies] == [
        (3, 2, 0),
        (2, 1, 1),
        (3, 0, 0),
        (1, 0, 0),
    ]


def test_a_checkpoint_changes_nothing():
    checkpoint = add_games({}, GAMES[:2])
    assert checkpoint | add_games(checkpoint, GAMES[2:]) == add_games({}, GAMES)


@pytest.mark.parametrize("gap", [170, 190, 240, 5000])
def test_no_gap_in_skill_is_too_wide(gap):
    rate = SYSTEMS["trueskill"]
    skills = [(gap, 1.0), (0.0, 1.0)]
    assert rate(skills, [1, 2])[0] == pytest.approx(skills[0])
    (favourite, sigma), (underdog, _) = rate(skills, [2, 1])
    # Far out, the update is linear in the gap.
    assert gap - favourite == pytest.approx(underdog) == pytest.approx(gap / 36.7, rel=0.01)
    assert math.isclose(sigma, 0.9863, abs_tol=1e-3)
