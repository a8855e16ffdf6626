"""How long the champion thinks in the sandbox, where it wakes to a cold cache at every turn."""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from arena.lab import read_games
from training.measure import arena
from training.players import CHAMPION

# Added to a copy of bot.py. Each move carries its own time out of the sandbox, as its remark.
_TIMED = """
import time

untimed = play


def play(view):
    began = time.process_time()
    move = untimed(view)
    spent = str(time.process_time() - began)
    return type(move)(*move, say=spent) if hasattr(move, "face") else type(move)(say=spent)
"""


def report(seats: int, games: int) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        timed = shutil.copytree(CHAMPION, folder / "timed")
        with (timed / "bot.py").open("a", encoding="utf-8") as file:
            file.write(_TIMED)
        arena(folder, "submit", "--no-check", timed, CHAMPION.parent / "odds.py")
        against = ",".join(["odds"] * (seats - 1))
        arena(folder, "tournament", "--bots", "timed", "--against", against, "--games", games)
        (folder / "games.jsonl").write_text(arena(folder, "export"), encoding="utf-8")
        rounds = [one for game in read_games(folder / "games.jsonl") for one in game.rounds]
    remarks = [bid.say for one in rounds for bid in one.bids] + [one.end.say for one in rounds]
    times = np.array([1000 * float(remark) for remark in remarks if remark])
    return (
        f"{seats} seats: {times.mean():.2f} ms a move on average, "
        f"and {times.max():.1f} ms at most, in {len(times):,} moves"
    )
