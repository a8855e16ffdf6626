"""How often stages find the strongest bot, beside a round-robin, in seeded simulations."""

from collections.abc import Iterator, Sequence
from functools import cache
from random import Random
from statistics import fmean
from typing import Literal

import numpy as np

from arena.formats.round_robin import RoundRobin
from arena.formats.stages import Staging, reached
from arena.rating.estimate import SETTLED, Ranked
from arena.rating.fit import fit
from arena.rating.games import Floats, Ints
from arena.rating.ranking import rank
from arena.rating.tally import Outcome
from benchmarks.rig import Figure

BOTS = 60
_OWN = 0.3  # how much the bots differ, in log strength
# Beside `_OWN`, these are about as large as `real_stages` finds them in real bots.
_FOLLOWING = 0.25  # what a bot does to whoever follows it
_MATCHUPS = {2: 0.05, 4: 0.1}  # by seats: what it does to one bot in particular
# Seats, and games for each bot: numbers whose multiples a round-robin of 60 can play exactly.
_BUDGETS = ((2, 118), (2, 472), (4, 160), (4, 400))
_TIMES = (1, 2, 5, 10)
_TRUE_TABLES = 4000  # for each bot


def stages(runs: int = 600) -> Iterator[Figure]:
    """Plays `stages = "auto"` and round-robins of several lengths, with new bots in each run."""
    for seats, games in _BUDGETS:
        for matchups in (_MATCHUPS[seats], _OWN):
            fields = (Field(seats, matchups, seed) for seed in range(runs))
            found = [_trial(field, games) for field in fields]
            basis = f"{seats} seats, {games} games, matchups {matchups}, {runs} runs"
            for what in found[0]:
                yield Figure(f"% {what}", 100 * fmean(one[what] for one in found), basis)


def _trial(field: "Field", games: int) -> dict[str, float]:
    truth = field.strengths
    best, true_ranks = truth.argmax(), (-truth).argsort().argsort() + 1
    rows, played = field.in_stages(games, "auto")
    held = [(row.strength_low or 0) <= truth[row.bot] <= (row.strength_high or 0) for row in rows]
    settled = rows[0].p_first >= SETTLED
    return {
        "won by the strongest in stages": rows[0].bot == best,
        **{
            f"won by the strongest in a round-robin {times} times as long": (
                field.round_robin_winner(times * games) == best
            )
            for times in _TIMES
        },
        "settled": settled,
        "settled wrongly": settled and rows[0].bot != best,
        "of strengths covered": fmean(held),
        "of winners' strengths covered": held[0],
        "of ranks covered": fmean(r.rank_low <= true_ranks[r.bot] <= r.rank_high for r in rows),
        "of the budget spent": played * field.seats / field.bots / games,
    }


class Field:
    """Bots whose log strength in a game is their own, plus an effect of the bot that they follow.

    The places are drawn by the Plackett-Luce model. The true `strengths` are over all tables alike.
    """

    def __init__(self, seats: int, matchups: float, seed: int, bots: int = BOTS) -> None:
        self.seats, self.bots = seats, bots
        self._random = random = np.random.RandomState(seed)
        self._logs = random.normal(0, _OWN, (bots, 1)) + random.normal(0, matchups, (bots, bots))
        if seats > 2:  # Heads-up, it would only be part of the other bot's own strength.
            self._logs += random.normal(0, _FOLLOWING, bots)
        self.strengths = self._true_strengths()

    def play(self, design: RoundRobin, entrants: Sequence[int], deal_sets: int) -> list[Outcome]:
        """Play a design's matches, on the deal sets after so many."""
        seated, shown = self._showings(design, entrants)
        places = (-shown).argsort(axis=2).argsort(axis=2) + 1
        its_sets = _schedule(design)[1]
        matches = zip(map(tuple, seated.tolist()), places.tolist(), its_sets, strict=True)
        return [
            Outcome(seating, tuple(row), (), deal_sets + deal_set, game)
            for seating, rows, deal_set in matches
            for game, row in enumerate(rows)
        ]

    def in_stages(
        self, games: int, cuts: Sequence[int] | Literal["auto"]
    ) -> tuple[list[Ranked], int]:
        """Play a tournament in stages, and give its table and the games that it took."""
        staging, bots = Staging.within_budget(self.bots, self.seats, games, cuts), range(self.bots)
        stages, played = [staging.first_stage()], list[list[Outcome]]()
        while True:
            design = stages[-1].design
            assert isinstance(design, RoundRobin)
            played.append(self.play(design, stages[-1].entrants, sum(map(len, played))))
            parts = (stage.part(its) for stage, its in zip(stages, played, strict=True))
            rows = rank(fit((), bots, parts=parts), bots, reached(stages)).rows
            if not (following := staging.next_stage(stages, rows)):
                return rows, sum(map(len, played))
            stages.append(following)

    def round_robin_winner(self, games: int) -> int:
        """Fit the arena's model straight to counts of who was ahead, which is far quicker."""
        design = RoundRobin.sized(self.bots, self.seats, games)
        seated, shown = self._showings(design, range(self.bots))
        ahead = np.zeros((self.bots, self.bots))
        counts = (shown[..., None] > shown[:, :, None]).sum(axis=1)
        np.add.at(ahead, (seated[..., None], seated[:, None]), counts)
        weights = np.ones(self.bots)
        for _ in range(50):
            weights = ahead.sum(axis=1) / ((ahead + ahead.T) / (weights + weights[:, None])).sum(1)
        return int(weights.argmax())

    def _showings(self, design: RoundRobin, entrants: Sequence[int]) -> tuple[Ints, Floats]:
        """Give each match's bots, and how well they did by match, game and seat."""
        seated = self._random.permutation(entrants)[_schedule(design)[0]]
        luck = self._random.gumbel(size=(len(seated), design.match_games, self.seats))
        return seated, self._in_seats(seated)[:, None] + luck

    def _in_seats(self, seated: Ints) -> Floats:
        return self._logs[seated, np.roll(seated, 1, axis=1)]

    def _true_strengths(self) -> Floats:
        """Work out each bot's chance of finishing ahead of an opponent, over the same tables."""
        if self.seats == 2:
            others = np.arange(self.bots - 1)[:, None]
        else:
            lots = self._random.random_sample((_TRUE_TABLES, self.bots - 1))
            others = lots.argsort(axis=1)[:, : self.seats - 1]
        strengths = []
        for bot in range(self.bots):
            logs = self._in_seats(np.insert(others + (others >= bot), 0, bot, axis=1))
            strengths.append((1 / (1 + np.exp(logs[:, 1:] - logs[:, :1]))).mean())
        return np.array(strengths)


@cache
def _schedule(design: RoundRobin) -> tuple[Ints, list[int]]:
    """Draw a design once, since that is slow. Each run then seats its bots in it by lot."""
    matches = list(design.draw(True, Random(0)))
    return np.array([one.seating for one in matches]), [one.deal_set for one in matches]
