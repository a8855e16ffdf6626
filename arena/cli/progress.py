"""Progress on standard error: a bar on a terminal, and otherwise a few plain lines."""

import contextlib
import sys
from collections.abc import Iterator
from time import monotonic

from rich import progress as rich

from arena import text
from arena.cli import output
from arena.formats.stages import Stage

_LINES = 5
_LONG_SECONDS, _QUIET_SECONDS = 1800, 60  # A long run has a line at once, and one each minute.
_BAR_SECONDS = 0.1


class Progress:
    """Shows progress as plain lines."""

    def __init__(self, verb: str, total: int, done: int) -> None:
        self._verb = verb
        self._total = total
        self._first = self._shown = done
        self._started = monotonic()
        self._said_at: float | None = None
        self._drawn: float | None = None

    def drawing(self, part: float) -> None:
        if self._drawn is None or int(part * _LINES) > int(self._drawn * _LINES):
            output.note(f"Drawing up the schedule: {part:.0%}.")
        self._drawn, self._started = part, monotonic()

    def stage(self, number: int, stage: Stage) -> None:
        kind = ", in the bracket" * bool(stage.ties)
        size = f"{text.counted(len(stage.entrants), 'bot')}, {text.counted(stage.games, 'game')}"
        self._say(f"Stage {number}{kind}: {size}.")

    def _say(self, line: str) -> None:
        output.note(line)

    def played(self, games: int) -> None:
        if games <= self._shown:
            return
        now = monotonic()
        left = (now - self._started) / (games - self._first) * (self._total - games)
        due = (
            left > _LONG_SECONDS if self._said_at is None else now > self._said_at + _QUIET_SECONDS
        )
        further = games * _LINES // self._total > self._shown * _LINES // self._total
        if further or due:
            self._shown, self._said_at = games, now
            more = f", about {duration(left)} left" * (games < self._total)
            output.note(f"{self._verb} {games:,} of {self._total:,} games{more}.")


class _Bar(Progress):
    def __init__(self, bar: rich.Progress, verb: str, total: int, done: int) -> None:
        super().__init__(verb, total, done)
        self._bar = bar
        self._task = bar.add_task(verb, total=total, completed=done)
        self._drawn_at = 0.0

    def drawing(self, part: float) -> None:
        self._bar.update(
            self._task, description=f"Drawing up the schedule: {part:.0%}", refresh=True
        )

    def _say(self, line: str) -> None:
        self._bar.console.print(line)  # above the bar

    def played(self, games: int) -> None:
        if monotonic() - self._drawn_at >= _BAR_SECONDS:
            self._bar.update(self._task, description=self._verb, completed=games, refresh=True)
            self._drawn_at = monotonic()


@contextlib.contextmanager
def progress(verb: str, total: int, done: int = 0) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield Progress(verb, total, done)
        return
    columns = (
        *(rich.TextColumn("{task.description}"), rich.BarColumn(), rich.MofNCompleteColumn()),
        *(rich.TextColumn("games,"), rich.TimeRemainingColumn(), rich.TextColumn("left")),
    )
    # No refreshing thread: workers are forked while this shows.
    bar = rich.Progress(
        *columns, console=output.console(stderr=True), auto_refresh=False, transient=True
    )
    shown = _Bar(bar, verb, total, done)
    with bar:
        yield shown


def duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"
