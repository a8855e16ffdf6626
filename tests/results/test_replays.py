"""The replay viewer is given the same words as `arena replay` prints."""

import re

import pytest

from arena.results.history import History
from arena.results.replays import replay_of
from arena.store.database import Database
from tests.support import SEED, on_turn, write_bot

NAME = "The Unreasonably Confident {} of the Society for Liars"


@pytest.mark.slow
def test_the_viewer_and_the_terminal_agree(samples):
    names = [NAME.format(kind) for kind in ("Llamas", "Pirates")]
    for name in names:
        samples("submit", write_bot(on_turn("assert view.round < 9")), "--name", name, "--no-check")
    field = ",".join([*names, "odds", "reader"])
    samples("tournament", "--name", "Cup", "--bots", field, "--games", 40, "--seed", SEED)
    with Database("arena.db") as database, database.read() as tx:
        replays = [replay_of(History(tx), game) for game in range(1, 41)]

    twice_rounded = 0
    for shown in replays:
        story = samples("replay", shown.id).stdout
        assert story.startswith(f"Game {shown.id} of tournament 1 (Cup)")
        assert shown.competition.title == "Tournament 1 (Cup)"
        bids = [move for one in shown.rounds for move in one.moves if move.face]
        assert re.findall(r"bids (.+?) +(\d+%) likely", story) == [
            (bid.told, bid.likely[bid.seat]) for bid in bids
        ]
        titles = [f"Round {number}" for number, _ in enumerate(shown.rounds, 1)]
        assert re.findall(r"Round \d+", story) == [one.title for one in shown.rounds] == titles
        assert all(one.verdict in story for one in shown.rounds)
        assert all(
            f"{at}. {bot}" in story for at, bot in zip(shown.places, shown.bots, strict=True)
        )
        twice_rounded += sum(
            bid.likely[bid.seat] != f"{int(100 * bid.odds[bid.seat] + 0.5)}%" for bid in bids
        )
    assert twice_rounded, "No bid of these would have shown the difference."
