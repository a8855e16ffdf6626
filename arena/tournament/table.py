"""The rows of a rating table, and its head-to-head figures. The fields of these are public."""

from collections.abc import Mapping, Sequence
from math import ceil, floor, log10

from msgspec import Struct
from msgspec.structs import asdict, replace

from arena import text
from arena.rating.confidence import SETTLED, Confidence
from arena.rating.tally import Tally
from arena.store.bots import Version

_LEAST_FACTOR = 1.25


class Standing(Struct, frozen=True):
    rank: int
    name: str
    version: int
    rating: float
    mu: float
    sigma: float
    games: int
    wins: int
    faults: int
    win_rate_low: float
    win_rate_high: float
    rank_low: int
    rank_high: int
    p_first: float

    @property
    def ranks(self) -> str:
        low, high = self.rank_low, self.rank_high
        return str(low) if low == high else f"{low} to {high}"


class FirstPlace(Struct, frozen=True):
    settled: bool
    contenders: list[str]
    more_games: int | None  # for each bot; None if it is settled, or no number is likely to do

    def sentence(self) -> str | None:
        if self.settled:
            return None
        close = f"First place is too close to call between {text.listed(self.contenders)}."
        if self.more_games:
            return f"{close} About {self.more_games:,} more games each might settle it."
        return f"{close} The best of them may be equally strong."


class HeadToHead(Struct, frozen=True):
    bots: list[str]
    ahead: list[list[int]]  # the games in which the row's bot finished ahead of the column's
    cycles: list[list[str]]

    def shares(self) -> list[list[float | None]]:
        """Of the games that two bots shared, if any, the part in which the row's was ahead."""
        behind = zip(*self.ahead, strict=True)
        return [
            [won / (won + lost) if won + lost else None for won, lost in zip(*pair, strict=True)]
            for pair in zip(self.ahead, behind, strict=True)
        ]


class Table:
    """Made from each ranked bot and its tally, by its number in `confidence`."""

    def __init__(self, ranked: Mapping[int, tuple[Version, Tally]], confidence: Confidence) -> None:
        self._names = {at: bot.name for at, (bot, _) in ranked.items()}
        self._order = sorted(
            ranked, key=lambda at: (not ranked[at][1].games, -ranked[at][1].rating)
        )
        self._confidence = confidence
        self.rows: list[Standing] = []
        for position, at in enumerate(self._order, 1):
            bot, tally = ranked[at]
            above = self.rows[-1] if self.rows else None
            # Against fixed opponents, bots that play alike get the very same rating.
            rank = above.rank if above and above.rating == tally.rating else position
            self.rows.append(self._row(rank, at, bot, tally))

    def first_place(self) -> FirstPlace:
        rows = self.rows
        if not rows or rows[0].p_first >= SETTLED:
            return FirstPlace(True, [row.name for row in rows[:1]], None)
        likeliest = sorted(rows, key=lambda row: -row.p_first)
        close = [r for r in rows if r in likeliest[:2] or r.rank == 1 or r.p_first > 1 - SETTLED]
        factor = self._confidence.games_factor
        more = factor and _round_up((max(factor, _LEAST_FACTOR) - 1) * rows[0].games)
        return FirstPlace(False, [row.name for row in close], int(more) if more else None)

    def head_to_head(self) -> HeadToHead:
        ahead, order = self._confidence.ahead, self._order
        return HeadToHead(
            self._named(order),
            [[ahead[bot][other] for other in order] for bot in order],
            [self._named(cycle) for cycle in self._confidence.cycles],
        )

    def _named(self, bots: Sequence[int]) -> list[str]:
        return [self._names[bot] for bot in bots]

    def _row(self, rank: int, at: int, bot: Version, tally: Tally) -> Standing:
        # The rank is by rating and its range by another model, so one is widened to hold the other.
        spread = self._confidence.spreads[at]
        low, high = min(spread.rank_low, rank), max(spread.rank_high, rank)
        spread = replace(spread, rank_low=low, rank_high=high)
        return Standing(rank, bot.name, bot.number, tally.rating, **asdict(tally), **asdict(spread))


def _round_up(games: float) -> int:
    """To two figures, since it is a rough guess."""
    if games < 1:
        return ceil(games)
    step: int = 10 ** max(floor(log10(games)) - 1, 0)
    return ceil(games / step) * step
