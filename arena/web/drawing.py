"""The geometry of the charts. Templates turn it into SVG."""

from collections.abc import Sequence
from math import ceil, floor

from msgspec import Struct

from arena.results.course import StageLine
from arena.results.leaderboard import Standing
from arena.results.profile import VersionFacts

WIDTH, HEIGHT = 600, 220
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 36, 14, 14
_SHADES = 4  # on each side of even
_RATING_SPAN = 20  # A new version climbs from 0, which would flatten all that follows.


class Line(Struct, frozen=True):
    version: int
    points: list[tuple[float, float]]


class Chart(Struct, frozen=True):
    lines: list[Line]
    ticks: list[tuple[float, int]]  # height and rating
    first: str
    last: str


def rating_chart(versions: Sequence[VersionFacts]) -> Chart | None:
    """Space the results evenly in the order of time, since a contest is idle for most of it."""
    order = sorted((p.at, v.version, p.games, p.rating) for v in versions for p in v.ratings)
    if not order:
        return None
    ratings = [rating for *_, rating in order]
    lowest_end = min(version.ratings[-1].rating for version in versions if version.ratings)
    low = floor(max(min(ratings), lowest_end - _RATING_SPAN))
    step = max(ceil((max(ratings) - low) / 4), 1)

    def height(rating: float) -> float:
        return round(
            HEIGHT - _BOTTOM - max(rating - low, 0) / (4 * step) * (HEIGHT - _TOP - _BOTTOM), 1
        )

    lines: dict[int, Line] = {}
    for at, (_, version, _, rating) in enumerate(order):
        across = at / (len(order) - 1) if order[1:] else 0.5
        point = (round(_LEFT + 8 + across * (WIDTH - _LEFT - _RIGHT - 8), 1), height(rating))
        lines.setdefault(version, Line(version, [])).points.append(point)
    ticks = [(height(rating), rating) for rating in range(low, low + 5 * step, step)]
    return Chart(list(lines.values()), ticks, order[0][0], order[-1][0])


def strength_scale(rows: Sequence[Standing]) -> tuple[float, float]:
    """Give the strength at the left end of the bars, and how much they span."""
    ends = [end for row in rows for end in (row.strength_low, row.strength_high) if end is not None]
    low, high = floor(10 * min(ends, default=0)) / 10, ceil(10 * max(ends, default=1)) / 10
    return low, high - low or 1


def rounds_to_come(last: StageLine) -> list[int]:
    """Count the ties in each round of a bracket after this one."""
    counts = [len(last.ties)]
    while counts[-1] > 1:
        counts.append(counts[-1] // last.feeders)
    return counts[1:]


def shade(share: float) -> str:
    level = min(round(abs(share - 0.5) / 0.07), _SHADES)
    return f"{'up' if share > 0.5 else 'down'}{level}"
