"""The Gymnasium environment."""

import os
import random
from pathlib import Path

import numpy as np
import psutil
import pytest

from arena import lab
from arena.bot import IllegalMoveError, encoding
from arena.perudo.deal import KeyedDeal
from tests.support import ROOT, need, on_turn, play, write_bot

SHORT = lab.rules(dice=2)


def sound(view):
    return "dudo" if len(view.bids) > 1 or not view.legal else view.legal_bids[0]


def episode(env, seed=None):
    """Play a game as `sound` would. Give the arrays of each turn, the reward and the last info."""
    seen, info = env.reset(seed=seed)
    turns, over = [], False
    while not over:
        assert np.array_equal(info["action_mask"], env.action_masks())
        turns.append(f"{seen.tobytes().hex()} {info['action_mask'].tobytes().hex()}")
        seen, reward, over, truncated, info = env.step(
            encoding.encode(env.view(), sound(env.view()))
        )
        assert not truncated
        assert over or reward == 0
    return turns, reward, info


@pytest.mark.filterwarnings("error", "ignore:.*not having a spec")
@pytest.mark.parametrize(
    ("opponents", "rules"), [(["bluffer"], None), (["random", "reader", sound], lab.rules("calza"))]
)
def test_gymnasiums_own_tests(rl, opponents, rules):
    from gymnasium.utils.env_checker import check_env

    check_env(rl.against(opponents, rules))


def test_a_bot_in_the_sandbox_gets_the_very_same_arrays(rl, sandbox, monkeypatch):
    keys = (b"deal %d" % game for game in range(2))  # those of `play`
    monkeypatch.setattr("arena.env._table.KeyedDeal", lambda _: KeyedDeal(next(keys)))
    rules = lab.rules("calza", dice=2)
    env = rl.against([sound, sound], rules)
    turns = episode(env, seed=1)[0] + episode(env)[0]

    seat = env.view().seat
    bots = [write_bot(), write_bot()]
    printer = on_turn(
        "from arena.bot import encoding",
        "arrays = encoding.observation(view), encoding.action_mask(view)",
        "print(*(array.tobytes().hex() for array in arrays))",
    )
    bots.insert(seat, write_bot(printer))
    played = play(*bots, rules=rules, move_seconds=10).result.seats[seat]
    assert not played.faults
    assert [line for line in played.log.splitlines() if line in turns] == turns


def test_the_reward_is_for_the_place_and_the_seat_changes(rl):
    env = rl.against([sound, sound], SHORT)
    ends, seats = set(), set()
    for seed in range(20):
        _, reward, info = episode(env, seed)
        ends.add((info["place"], reward, info["forfeited"]))
        seats.add(env.view().seat)
    assert ends == {(1, 1, False), (2, 0, False), (3, -1, False)}
    assert seats == {0, 1, 2}


def test_a_masked_action_forfeits(rl):
    from gymnasium.error import ResetNeeded

    env = rl.against([sound] * 3, score="wins")
    with pytest.raises(ResetNeeded):
        env.step(2)
    env.reset(seed=1)
    _, reward, over, _, info = env.step(1)
    assert (reward, over, info["forfeited"]) == (pytest.approx(-1 / 3), True, True)
    with pytest.raises(ResetNeeded):
        env.step(2)


def test_opponents_remember_for_a_match_and_share_nothing(rl, capsys):
    source = """
        heard = []
        def play(view):
            assert not heard or heard[0] == view.seat
            heard[:] = view.seat, *heard[1:], *view.finished
            assert tuple(heard[1:]) == view.history
            print(view.game, len({past.game for past in view.history} - {view.game}))
            return sound(view)
    """
    env = rl.against([write_bot(source, "bots/keeper.py")] * 2, SHORT)
    os.chdir("bots")

    def game_and_games_heard_of(seed=None):
        episode(env, seed)
        (line,) = set(capsys.readouterr().out.splitlines())
        return line

    match = [f"{game} {game}" for game in range(10)]
    assert [game_and_games_heard_of() for _ in range(12)] == match + match[:2]
    assert game_and_games_heard_of(seed=1) == "0 0"
    env.reset()  # and leave that game unfinished
    capsys.readouterr()
    assert game_and_games_heard_of() == "0 0"


@pytest.mark.slow
def test_an_opponent_in_another_language_plays_by_the_seed_until_it_is_closed(rl, sandbox):
    need("node")
    before = set(psutil.Process().children())
    env = rl.against(ROOT / "sample_bots/starters/starter.js")
    assert episode(env, seed=1)[0] == episode(env, seed=1)[0]
    assert set(psutil.Process().children()) > before
    env.close()
    assert set(psutil.Process().children()) == before


def test_opponents_draw_from_the_seed_and_leave_the_trainers_generators_alone(rl):
    def draws(seed, trainers_seed):
        def gambler(view):
            drawn.extend((random.random(), np.random.normal()))
            return sound(view)

        def trainers_draws(between):
            random.seed(trainers_seed)
            np.random.seed(trainers_seed)
            np.random.normal()  # NumPy keeps a second one in hand.
            between()
            return random.random(), np.random.normal(), np.random.random()

        drawn = []
        after = trainers_draws(lambda: episode(rl.against([gambler, "random"], SHORT), seed))
        assert after == trainers_draws(lambda: None)
        return drawn

    first = draws(1, 1)
    assert len(set(first)) == len(first) > 2
    assert first == draws(1, 2) != draws(2, 1)


@pytest.mark.parametrize(
    ("move", "error", "message"),
    [
        (lambda view: (99, 2), IllegalMoveError, r"<lambda>, in seat \d, bid"),
        (lambda view: 1 / 0, ZeroDivisionError, "zero"),
    ],
)
def test_an_opponents_mistake_is_raised_and_earns_no_reward(rl, move, error, message):
    from gymnasium.error import ResetNeeded

    env = rl.against(move)
    with pytest.raises(error, match=message):
        episode(env)
    with pytest.raises(ResetNeeded):
        env.step(0)


@pytest.mark.parametrize(
    ("opponents", "error", "message"),
    [
        ([], ValueError, "not 1"),
        (["odds"] * 6, ValueError, "not 7"),
        ("odsd", ValueError, "did you mean 'odds'"),
        (Path("missing.py"), ValueError, "missing.py"),
        (3, TypeError, "a path or a function, not 3"),
    ],
)
def test_bad_opponents_are_refused_at_once(rl, opponents, error, message):
    with pytest.raises(error, match=message):
        rl.against(opponents)
