"""The PettingZoo environment."""

import subprocess
import sys

import numpy as np
import pytest

from arena import lab
from arena.bot import State, encoding

TABLES = [(2, None), (4, lab.rules("calza")), (12, lab.rules("simple", dice=1))]


def finish(env, choose):
    """Play to the end, and give each agent's reward and info, in the order of their leaving."""
    ends = {}
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, info = env.last()
        assert not truncated
        if terminated:
            assert not seen["action_mask"].any()
            ends[agent] = reward, info
        else:
            assert reward == 0
        env.step(None if terminated else choose(seen["action_mask"]))
    return ends


def first_legal(mask):
    return mask.argmax()


# Older versions warn of a dict that holds the mask, though their own board games give one.
@pytest.mark.filterwarnings("error", "ignore:Observation (space for each|is not a NumPy)")
@pytest.mark.parametrize(("players", "rules"), TABLES)
def test_pettingzoos_own_tests(rl, players, rules):
    from pettingzoo.test import api_test, seed_test

    api_test(rl.env(players, rules))
    seed_test(lambda: rl.env(players, rules))


@pytest.mark.parametrize(
    ("score", "rewards"), [("places", [-1, -1 / 3, 1 / 3, 1]), ("wins", [-1 / 3] * 3 + [1])]
)
def test_an_agent_is_paid_for_its_place_as_it_goes_out(rl, score, rewards):
    env = rl.env(score=score)
    env.reset(seed=1)
    ends = sorted(finish(env, first_legal).values(), key=lambda end: -end[1]["place"])
    assert [reward for reward, _ in ends] == pytest.approx(rewards)
    assert [info for _, info in ends] == [{"place": n, "forfeited": False} for n in (4, 3, 2, 1)]


def test_a_masked_action_forfeits_and_the_others_play_on(rl):
    env = rl.env()
    env.reset(seed=1)
    opener = env.agent_selection
    env.step(0)
    ends = finish(env, first_legal)
    assert ends.pop(opener) == (-1, {"place": 4, "forfeited": True})
    assert [info["forfeited"] for _, info in ends.values()] == [False] * 3


@pytest.mark.parametrize("action", [-1, 122, 2.0, "2", None, True, [2], (1, 2)])
def test_what_is_no_action_is_refused_and_changes_nothing(rl, action):
    env = rl.env()
    env.reset(seed=1)
    view = env.view()
    with pytest.raises(ValueError, match="a whole number from 0 to 121"):
        env.step(action)
    assert env.view() is view


def test_a_seat_sees_its_own_dice_and_no_others(rl):
    env = rl.env(3)
    env.reset(seed=2)
    opener = env.view().seat
    for action in (3, 4, 11, 2):
        env.step(action)
    for seat, agent in enumerate(env.agents):
        seen = env.observe(agent)
        own = [face + 1 for face in range(6) for _ in range(round(seen["observation"][face] * 10))]
        hands = [own if other == seat else (6,) * 5 for other in range(3)]
        view = State.at(hands, env.view().bids, opener=opener).view(seat)
        assert np.array_equal(seen["observation"], encoding.observation(view))
        assert seen["action_mask"].any() == (agent == env.agent_selection)


def test_a_seed_fixes_the_games_that_follow_and_each_is_new(rl):
    def hands(seed):
        env = rl.env()
        return [env.reset(seed=each) or env.view().dice for each in (seed, None, None)]

    assert hands(1) == hands(1)
    assert len({*hands(1), *hands(2)}) == 6


@pytest.mark.parametrize(
    ("given", "error", "message"),
    [
        ({"players": 7}, ValueError, "seat 2 to 6 players, not 7"),
        ({"players": "4"}, ValueError, "not '4'"),
        ({"players": 4.0}, ValueError, "not 4.0"),
        ({"rules": "calza"}, TypeError, "arena.lab.rules"),
        ({"score": "dice"}, ValueError, "'places' or 'wins'"),
    ],
)
def test_bad_terms_are_refused_at_once(rl, given, error, message):
    with pytest.raises(error, match=message):
        rl.env(**given)


def test_without_the_extra_it_says_what_to_install():
    source = "import sys; sys.modules['gymnasium'] = None; import arena.env"
    ran = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)
    assert ran.stderr.endswith("needs gymnasium; install perudo-arena with its [rl] extra.\n")
