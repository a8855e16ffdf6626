"""Progress on standard error: a bar on a terminal, and otherwise a few plain lines."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from time import monotonic

from rich import progress as rich

from arena.cli import output

_LINES = 5
_BAR_SECONDS = 0.1


@contextlib.contextmanager
def progress(verb: str, total: int, done: int = 0) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the number of games done."""
    if not sys.stderr.isatty():
        yield _Lines(verb, total, done).show
        return
    columns = (
        *(rich.TextColumn(verb), rich.BarColumn(), rich.MofNCompleteColumn()),
        *(rich.TextColumn("games,"), rich.TimeRemainingColumn(), rich.TextColumn("left")),
    )
    # No refreshing thread: workers are forked while this shows.
    bar = rich.Progress(
        *columns, console=output.console(stderr=True), auto_refresh=False, transient=True
    )
    task = bar.add_task(verb, total=total, completed=done)
    drawn_at = 0.0

    def show(count: int) -> None:
        nonlocal drawn_at
        if monotonic() - drawn_at >= _BAR_SECONDS:
            bar.update(task, completed=count, refresh=True)
            drawn_at = monotonic()

    with bar:
        yield show


def duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"


class _Lines:
    def __init__(self, verb: str, total: int, done: int) -> None:
        self._verb = verb
        self._total = total
        self._first = self._shown = done
        self._started = monotonic()

    def show(self, count: int) -> None:
        if count * _LINES // self._total <= self._shown * _LINES // self._total:
            return
        self._shown = count
        pace = (monotonic() - self._started) / (count - self._first)
        left = f", about {duration(pace * (self._total - count))} left" * (count < self._total)
        output.note(f"{self._verb} {count:,} of {self._total:,} games{left}.")
