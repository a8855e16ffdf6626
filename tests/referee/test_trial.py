"""The trial plays the contest's own games, and reaches their endgames whatever the bot plays."""

from itertools import product

import pytest
from msgspec.structs import replace

from arena.errors import UsageError
from arena.perudo.game import Game
from arena.perudo.replay import RecordedDeal, flaw
from arena.perudo.rules import PRESETS, Rules
from arena.programs.submission import RefusedError, read_submission
from arena.referee import trial
from arena.referee.faults import Limits
from arena.referee.player import BotPlayer
from arena.referee.runner import BotRunner
from tests.support import PLAIN, on_turn, write_bot


@pytest.fixture
def run(sandbox):
    with BotRunner(Limits(), sandboxed=True) as runner:

        def run(source, table_size=None, rules=PRESETS["perudo"]):
            bot = read_submission(write_bot(source), "mybot")
            return trial.run_trial(bot, rules, runner, table_size)

        yield run


@pytest.fixture
def turns(monkeypatch):
    """Each turn of a trial as the game stood, with the move that the bot made."""
    seen, ask = [], BotPlayer.move

    def move(bot, game):
        seen.append((game.copy(), ask(bot, game), game))
        return seen[-1][1]

    monkeypatch.setattr(BotPlayer, "move", move)
    return seen


STYLES = {
    "doubts": "'dudo' if view.bid else view.legal_bids[0]",
    "calls calza": "view.calls[-1] if view.bid else view.legal_bids[0]",
    "never doubts": "view.legal_bids[0] if view.legal else 'dudo'",
    "bids the most": "view.legal_bids[-1] if view.legal else 'dudo'",
    "plays at random": "random.choice([*view.legal_bids, *view.calls])",
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(("preset", "seats"), [("perudo", 2), ("simple", 3), ("calza", 4)])
def test_any_bot_meets_every_small_endgame_in_games_that_are_its_own(
    run, turns, style, preset, seats
):
    rules = PRESETS[preset]
    run(f"import random\ndef play(view): return {STYLES[style]}", seats, rules)
    asked = [at for at, _, _ in turns]
    assert {(len(at.hands), at.seat) for at in asked} == set(product([seats], range(seats)))
    duels = {
        (len(at.hands[at.seat]), at.total_dice - len(at.hands[at.seat]), bool(at.bids))
        for at in asked
        if at.dice_counts.count(0) == seats - 2
    }
    assert duels >= set(product((1, 2, 3), (1, 2, 3), (True, False)))
    assert any(at.dice_counts == (1,) * seats for at in asked)
    assert any(not at.legal for at in asked)
    assert {bool(at.bids) for at in asked if at.palifico} == (
        set() if rules.palifico == "never" else {True, False}
    )

    for game, seat in {(game, at.seat) for at, _, game in turns}:
        deal = RecordedDeal(game.rounds, game.seeds)
        assert flaw(Game(rules, seats, deal, game.number), game.rounds) is None
        its_moves = [move for past in game.rounds for move in (*past.bids, past.end)]
        assert sum(move.seat == seat for move in its_moves) == sum(t[2] is game for t in turns)
    for at, _, game in turns:
        assert game.rounds[at.round].hands[at.seat] == at.hands[at.seat]


def test_a_bot_gets_the_same_games_every_time(run, turns):
    source = f"import random\ndef play(view): return {STYLES['plays at random']}"
    run(source)
    first = [game.rounds for _, _, game in turns]
    turns.clear()
    run(source)
    assert [game.rounds for _, _, game in turns] == first


def test_a_bot_is_tried_only_at_the_contests_table(run):
    heads_up = on_turn("assert view.players == 2")
    assert run(heads_up, 2).table_sizes == run(heads_up, rules=Rules(max_players=2)).table_sizes
    with pytest.raises(RefusedError, match="at a table of 4"):
        run(heads_up)
    assert run(PLAIN).table_sizes == {2, 3, 4}
    with pytest.raises(UsageError, match="seat at most 6 players, not 7"):
        run(PLAIN, 7)


@pytest.mark.parametrize(
    ("failing", "where"),
    [
        ("view.players == 4", "at a table of 4"),
        ("view.dice_counts == (1, 1, 1, 1)", "dice_counts [1, 1, 1, 1]"),
        ("view.total_dice == 2 and not view.bid", "It was opening in palifico"),
        ("not view.legal and view.total_dice == 2", "with no raise left"),
        ("view.history and view.history[0].game != view.game", "game 1."),
    ],
)
def test_a_refusal_tells_the_position(run, failing, where):
    with pytest.raises(RefusedError, match="mybot crashed at line") as refusal:
        run(on_turn(f"assert not ({failing})"))
    assert where in str(refusal.value)
    assert failing in refusal.value.detail


def test_a_solver_that_overruns_only_in_endgames_is_refused(arena):
    solver = write_bot(on_turn("while view.total_dice <= 4 and view.legal: pass"))
    said = arena("check", solver, "--move-time", 0.1, status=1).stderr
    assert "took more than its 0.1 s to reply. It was" in said


def test_the_bot_sees_calzas_and_remarks_where_the_rules_have_them(run, turns):
    run(PLAIN, 4, replace(PRESETS["calza"], table_talk=True))
    rounds = {past for _, _, game in turns for past in game.rounds}
    assert {past.end.loser is None for past in rounds if past.end.type == "calza"} == {True, False}
    assert any(bid.say for past in rounds for bid in past.bids)


def test_the_largest_game_takes_few_moves(run):
    passed = run(PLAIN, 12, Rules(dice=10, max_players=12))
    assert passed.positions == set(trial.POSITIONS)
    assert passed.moves < 400


def test_a_slow_bot_gets_fewer_games_but_still_an_endgame(run, monkeypatch):
    assert not run(PLAIN).cut_short
    monkeypatch.setattr(trial, "LONGEST_SECONDS", 0)
    passed = run(PLAIN)
    assert (passed.games, passed.cut_short) == (2, True)
    assert passed.positions >= set(trial.POSITIONS) - {"no raise left"}
