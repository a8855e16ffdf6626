"""Compares how the giver acts toward each bot with how it acts, in like spots, toward the rest."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from arena.analysis.collusion.moves import Bools, Floats, Ints, Moves, groups
from arena.analysis.collusion.signs import Check, Sign

_LEAST_SCORE = 1.0  # A weaker sign is not worth keeping.
_EXAMPLES = 5


class Difference(Struct, frozen=True):
    """How much more of something each bot got. The fields are as in `Sign`, by bot."""

    score: Floats
    size: Floats
    stake: Floats


class Count(Struct, frozen=True):
    """The plain figures to tell a person. Each field is by occasion."""

    among: Bools  # the occasions that are counted
    happened: Bools
    expected: Floats
    plainness: Floats  # how good an example it is


class Occasions:
    """Holds some of the giver's moves, each with the bot that it could have favoured."""

    def __init__(self, moves: Moves, rows: Ints, seat: Ints) -> None:
        self.rows = rows
        self.other = moves.bot(rows, seat)
        self._moves = moves
        self._stakes = 1 / moves.total_dice(rows)
        self._games = groups(moves.game(rows), self.other)
        self._matches = groups(moves.match(rows), self.other)
        self._game_counts = self.total(1 / np.bincount(self._games)[self._games])

    def total(self, values: Floats | Bools) -> Floats:
        """Add up values by bot."""
        return np.bincount(self.other, values, len(self._moves.bots)).astype(float)

    def by_match(self, values: Floats | Bools) -> Floats:
        """Give each occasion the sum of the values for its bot in its match."""
        return np.bincount(self._matches, values).astype(float)[self._matches]

    def difference(
        self, parts: Floats, weights: Floats, baseline_variance: Floats, scale: Floats | float = 1
    ) -> Difference:
        """Sum each bot's parts, whose mean is 0 if it gets no favour, and judge the sum.

        A part should grow with its weight. The moves of one game share their dice, and those of
        one match share what a bot has learned, so the noise is taken over whichever has more.
        """
        sums = self.total(parts)
        size = sums / np.maximum(self.total(weights), 1)
        rest = parts - size[self.other] * weights
        by_game = self.total(rest * np.bincount(self._games, rest)[self._games])
        # The 1 is one move's worth, so that a few moves which happen to agree prove little.
        variance = np.maximum(by_game, self.total(rest * self.by_match(rest))) + 1
        squared = sums**2 / (variance + baseline_variance)
        freedom = np.maximum(self._game_counts - 1, 1)  # This turns Student's t into a normal.
        score = np.sign(sums) * np.sqrt(freedom * np.log1p(squared / freedom))
        return Difference(score, size, self.total(parts * self._stakes) * scale)

    def signs(self, check: Check, needed: Sequence[Difference], count: Count) -> Iterator[Sign]:
        """Give a sign for each bot. It is only as strong as the weakest of the differences."""
        score = np.min([one.score for one in needed], axis=0)
        size = np.min([one.size for one in needed], axis=0)
        stake = np.min([one.stake for one in needed], axis=0)
        for other in np.flatnonzero(score >= _LEAST_SCORE).tolist():
            its = np.flatnonzero((self.other == other) & count.among)
            shown = its[count.happened[its]]
            yield Sign(
                check=check,
                giver=self._moves.giver,
                receiver=self._moves.bots[other],
                score=float(score[other]),
                size=float(size[other]),
                stake=float(stake[other]),
                occasions=len(its),
                observed=len(shown),
                expected=float(count.expected[its].sum()),
                examples=self._examples(self.rows[shown], count.plainness[shown]),
            )

    def _examples(self, rows: Ints, plainness: Floats) -> list[tuple[int, int]]:
        rows = rows[np.argsort(-plainness, kind="stable")]
        games = self._moves.game(rows)
        best = np.sort(np.unique(games, return_index=True)[1])[:_EXAMPLES]
        return list(zip(games[best].tolist(), self._moves.round(rows[best]).tolist(), strict=True))


class Spots:
    """Sorts occasions into spots: groups in which an even-handed giver would act alike."""

    def __init__(self, occasions: Occasions, *facts: Ints | Floats | Bools) -> None:
        self._occasions = occasions
        self._spot = groups(*facts)
        self._with_bot = groups(self._spot, occasions.other)
        ones = np.ones(len(self._spot))
        self._others = self._sum_for_others(ones)
        # A spot that few other bots were in says little. These are Mantel and Haenszel's weights.
        self._weights = self._others / _sums(ones, self._spot)
        compared = occasions.total(self.compared)
        self._scale = compared / np.maximum(occasions.total(self._weights), 1)

    @property
    def compared(self) -> Bools:
        """Say of each occasion whether its spot ever came up with another bot."""
        return self._others > 0

    def average(self, values: Floats | Bools) -> Floats:
        """Give each occasion the mean value in its spot."""
        return means(values, self._spot)

    def usual(self, values: Floats | Bools) -> Floats:
        """Give each occasion the mean value in its spot with the other bots."""
        return self._sum_for_others(values) / np.maximum(self._others, 1)

    def difference(self, values: Floats | Bools, worth: Floats | Bools | float = 1) -> Difference:
        """Find how far each bot's values exceed the usual, with each excess times its `worth`."""
        numbers: Floats = values.astype(float)
        usual, weights = self.usual(values), self._weights * worth
        noise = np.maximum(self.usual(numbers * numbers) - usual**2, 0) / np.maximum(
            self._others - 1, 1
        )
        baseline = self._occasions.total(weights * _sums(weights, self._with_bot) * noise)
        parts = weights * (numbers - usual)
        return self._occasions.difference(parts, self._weights, baseline, self._scale)

    def count(self, happened: Bools, plainness: Floats, among: Bools | bool = True) -> Count:
        usual = self.usual(happened)
        return Count(self.compared & among, happened, usual, plainness * (1 - usual))

    def unexplained(self, values: Floats | Bools, reasons: Sequence[Floats]) -> Floats:
        """Take from the values whatever the giver does for these reasons.

        A reason is weighed by how the giver changes toward one and the same bot as the reason
        changes, so a standing favour is left in.
        """
        numbers: Floats = values.astype(float)
        wavering = np.sqrt(
            np.maximum(self.average(numbers * numbers) - self.average(values) ** 2, 0)
        )
        causes = np.array(reasons) * wavering
        changes = np.array([cause - means(cause, self._with_bot) for cause in causes])
        explained: Floats = slopes(changes, numbers) @ causes
        return numbers - explained

    def _sum_for_others(self, values: Floats | Bools) -> Floats:
        return _sums(values, self._spot) - _sums(values, self._with_bot)


def means(values: Floats | Bools, group: Ints) -> Floats:
    """Give each row the mean value in its group."""
    return _sums(values, group) / np.bincount(group)[group]


def shrunk(values: Bools, group: Ints, toward: Floats, rows: int) -> Floats:
    """Correct guesses by their mean error in each group, as if so many more rows had none."""
    return toward + _sums(values - toward, group) / (np.bincount(group)[group] + rows)


def slopes(causes: Floats, effects: Floats) -> Floats:
    """Fit effects to causes by least squares. Both have the occasions along their last axis."""
    squares = causes @ causes.T + 0.01 * np.eye(len(causes))  # A cause may never vary.
    return np.linalg.solve(squares, causes @ effects.T).T


def _sums(values: Floats | Bools, group: Ints) -> Floats:
    return np.bincount(group, values).astype(float)[group]
