"""The geometry of the charts. Templates turn it into SVG."""

from collections.abc import Sequence
from itertools import count
from math import ceil, floor

from msgspec import Struct

from arena.results.course import StageLine
from arena.results.leaderboard import Standing
from arena.results.profile import VersionFacts
from arena.store.entrants import Point

_SHADES = 4  # on each side of even
_SIGMAS = 1.96  # on each side, for 95%
_MOST_LINES = 8  # whose labels still fit on a phone
_STEPS, _MOST_STEPS = (0.1, 0.2, 0.5), 5
_Place = tuple[float, float]  # across and down, in percent


class Line(Struct, frozen=True):
    version: int
    points: list[_Place]
    band: list[_Place]  # along the top, and back along the bottom; it may run off the chart
    middle: float
    start: Point
    end: Point


class Chart(Struct, frozen=True):
    lines: list[Line]
    ticks: list[tuple[float, str]]  # height and skill
    first: str
    last: str
    left_out: int  # versions

    @property
    def has_curves(self) -> bool:
        """A tournament gives a version only one point."""
        return any(line.points[1:] for line in self.lines)


def doubt(point: Point) -> float:
    return _SIGMAS * point.sigma


def rating_chart(versions: Sequence[VersionFacts], in_view: int | None) -> Chart | None:
    """Set the latest versions side by side, each by its games, since a contest is mostly idle."""
    rated = [one for one in versions if one.ratings]
    if not rated:
        return None
    kept = sorted(rated, key=lambda one: (one.version == in_view, one.version))[-_MOST_LINES:]
    kept.sort(key=lambda one: one.version)
    points = [point for one in kept for point in one.ratings]
    # The wide doubt of a version's first games would flatten all that follows, so it is cut off.
    later = (
        point for one in kept for point in one.ratings if 4 * point.games > one.ratings[-1].games
    )
    edges = [point.mu + side * doubt(point) for point in later for side in (-1, 1)]
    skills = _ticks([*edges, *(point.mu for point in points)])

    def height(skill: float) -> float:
        return round(100 * (skills[-1] - skill) / (skills[-1] - skills[0]), 2)

    lines, width = [], 100 / len(kept)
    for at, one in enumerate(kept):
        first, end = one.ratings[0], one.ratings[-1]
        span = end.games - first.games
        shares = [(point.games - first.games) / span if span else 0.5 for point in one.ratings]
        gap = 0.08 if kept[1:] else 0.01
        across = [round(width * (at + gap + share * (1 - 2 * gap)), 2) for share in shares]
        top, line, bottom = (
            [(x, height(p.mu + side * doubt(p))) for x, p in zip(across, one.ratings, strict=True)]
            for side in (1, 0, -1)
        )
        middle = round(width * (at + 0.5), 2)
        lines.append(Line(one.version, line, top + bottom[::-1], middle, first, end))
    ticks = [(height(skill), f"{skill:zg}") for skill in skills]
    times = [point.at for point in points]
    return Chart(lines, ticks, min(times), max(times), len(rated) - len(kept))


def _ticks(skills: Sequence[float]) -> list[float]:
    """Give a few round numbers that reach past these skills on both sides."""
    low, high = min(skills), max(skills)
    steps = (step * 10**power for power in count() for step in _STEPS)
    step = next(step for step in steps if ceil(high / step) - floor(low / step) <= _MOST_STEPS)
    first = floor(low / step)
    return [at * step for at in range(first, max(ceil(high / step), first + 1) + 1)]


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
