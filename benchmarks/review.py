"""Whether `arena review` judges well, and how fast."""

import json
import random
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from time import process_time
from typing import Any

import numpy as np

from arena import lab
from arena.analysis.review.memory import latest_first
from arena.analysis.review.pricing import priced_moves
from arena.analysis.review.summary import review
from arena.bot import Action, Bid, Dudo, View
from arena.programs.samples import sample_paths, samples_folder
from arena.rating.winning import win_chances
from benchmarks import rig
from benchmarks.rig import Figure

_STYLES = Path(__file__).parent.parent / "training" / "styles"
_SLIPPING = """
import random

_play = play


def play(view):
    move = _play(view)
    slips = [*view.legal_bids[:18], *view.calls]
    return random.choice(slips) if random.random() < {rate} else move
"""
_TABLES = (
    ("perudo", 2),
    ("perudo", 4),
    ("calza", 4),
    ("perudo --rule aces=high", 2),
    ("perudo --rule dice=8", 2),
    ("simple", 8),
)
_GAMES, _REVIEWED = 1000, 200
PLANTED = "planted"


def review_order() -> Iterator[Figure]:
    """Compare the order of mean cost with that of a long tournament."""
    field, names = Path("review.db"), _field()
    rig.timed(field, "submit", "--no-check", *names.values())
    for number, (rules, seats) in enumerate(_TABLES):
        database = Path(shutil.copy(field, f"review-{number}.db"))
        flags = ("--rules", *rules.split(), "--table-size", seats, "--seed", "review")
        rows = _json(database, "tournament", "--games", _GAMES, *flags)["bots"]
        assert not any(row["faults"] for row in rows)
        costs = [
            _json(database, "review", row["name"], "--games", _REVIEWED)["mean_cost"]
            for row in rows
        ]
        correlation = np.corrcoef(np.argsort(np.argsort(costs)), range(len(rows)))[0, 1]
        by_bot = ", ".join(
            f"{row['name']} {100 * cost:.2f}" for row, cost in zip(rows, costs, strict=True)
        )
        yield Figure(f"rank correlation, {rules} at {seats} seats", correlation, by_bot)


def planted_blunders() -> Iterator[Figure]:
    for seats in (2, 4):
        games = [
            game
            for match in range(30)
            for game in lab.play_match([blunderer(0.02), *_others(seats, match)], seed=match)
        ]
        planted = marked = 0
        top = []
        for game in latest_first(reversed(games)):
            for move in priced_moves(game, 0):
                one = game.record.rounds[move.view.round]
                says = [*(bid.say for bid in one.bids), one.end.say]
                is_planted = says[len(move.view.bids)] == PLANTED
                planted += is_planted
                marked += is_planted and move.is_mistake
                top.append((move.cost, is_planted))
        top.sort(reverse=True)
        basis = f"{planted} among {len(top):,} moves at {seats} seats"
        yield Figure("planted among the 20 costliest", sum(one for _, one in top[:20]), basis)
        yield Figure("share of them marked as mistakes", marked / planted, basis)


def forecasts() -> Iterator[Figure]:
    """Group forecasts into tenths, and compare each group's mean with what happened."""
    for seats in (2, 4):
        wins = []
        bids: list[tuple[float, bool]] = []
        calls: list[tuple[float, bool]] = []
        for match in range(60):
            equals = [lab.load("champion") for _ in range(seats)]
            for record in lab.play_match(equals, seed=1000 + match):
                for one in record.rounds:
                    dice = tuple(map(len, one.hands))
                    chances = win_chances(dice, one.bids[0].seat, record.rules)
                    wins += [(p, record.places[at] == 1) for at, p in enumerate(chances) if p]
            games = lab.play_match(_others(seats + 1, match), 5, seed=match)
            for game in latest_first(reversed(games)):
                for move in (one for seat in range(seats) for one in priced_moves(game, seat)):
                    lost = game.record.rounds[move.view.round].end.loser == move.view.seat
                    risks = bids if isinstance(move.played.move, Bid) else calls
                    risks.append((move.played.risk, lost))
        for what, pairs in (("winning", wins), ("a call's risk", calls), ("a bid's risk", bids)):
            basis = f"{len(pairs):,} forecasts at {seats} seats"
            yield Figure(f"mean error of {what}, in points", 100 * _error(pairs), basis)


def review_speed() -> Iterator[Figure]:
    for seats in (2, 4):
        started = process_time()
        games = [
            game
            for match in range(10)
            for game in lab.play_match([lab.load("champion") for _ in range(seats)], seed=match)
        ]
        playing, started = process_time() - started, process_time()
        moves = review("champion", reversed(games), worst=5).moves
        seconds = process_time() - started
        basis = f"{moves / seconds:,.0f} moves a second of CPU at {seats} seats"
        yield Figure("time to review, over the champion's time to play", seconds / playing, basis)


def blunderer(rate: float) -> lab.Strategy:
    """A strong bot, but now and then it makes a move that anyone can see is bad, and says so."""
    # Today's champion would add real mistakes: its book doubts even a player who never bluffs.
    champion = lab.load("champion1")

    def play(view: View) -> Action:
        move = champion(view)
        safe = any(view.chance(bid) > 0.6 for bid in view.legal_bids)
        blunders: list[Action] = []
        if view.bid and safe and view.chance(view.bid) > 0.9:
            blunders.append(Dudo(PLANTED))
        if safe or (view.bid and view.chance(view.bid) < 0.2):
            unlikely = (bid for bid in view.legal_bids if view.chance(bid) < 0.02)
            blunders += [Bid(bid.quantity, bid.face, PLANTED) for bid in unlikely][:1]
        return random.choice(blunders) if blunders and random.random() < rate else move

    return play


def _others(seats: int, match: int) -> list[lab.Strategy]:
    names = random.Random(match).sample([path.stem for path in sample_paths()], seats - 1)
    return [lab.load(name) for name in names]


def _field() -> dict[str, Path]:
    """The samples, four other styles, and variants of three samples."""
    field = {path.stem: path for path in (*sample_paths(), *_STYLES.glob("*.py"))}
    for percent in (10, 25, 55):
        path = field[f"odds{percent}"] = Path(f"odds{percent}.py")
        path.write_text(f"{field['odds'].read_text()}\nDOUBT_BELOW = {percent / 100}\n")
    for percent in (5, 15, 30):
        path = field[f"champion{percent}"] = Path(f"champion{percent}")
        shutil.copytree(samples_folder() / "champion", path)
        with (path / "bot.py").open("a") as main:
            main.write(_SLIPPING.format(rate=percent / 100))
    path = field["reader15"] = Path("reader15.py")
    path.write_text(field["reader"].read_text() + _SLIPPING.format(rate=0.15))
    return field


def _json(database: Path, *words: object) -> Any:
    line = rig.command(database, *words, "--format", "json")
    return json.loads(subprocess.run(line, check=True, capture_output=True).stdout)


def _error(pairs: list[tuple[float, bool]]) -> float:
    tenths = defaultdict(list)
    for forecast, happened in pairs:
        tenths[min(int(10 * forecast), 9)].append(forecast - happened)
    return sum(abs(fmean(errors)) * len(errors) for errors in tenths.values()) / len(pairs)
