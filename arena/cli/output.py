"""All printing. Text from a bot or a file passes through here as text, never as markup or codes."""

import io
import json
import logging
import sys
import textwrap
from collections.abc import Iterable, Sequence

import click
import msgspec
from rich.cells import cell_len, set_cell_size
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.measure import Measurement
from rich.table import Table
from rich.text import Text

from arena import text
from arena.cli.remedies import REMEDIES
from arena.errors import ArenaError
from arena.programs.submission import RefusedError

_WIDEST_NAME = 60


def prepare() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    logging.getLogger("arena").addHandler(_WARNINGS)


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(line: str = "") -> None:
    click.echo(text.one_line(line))


def paragraph(words: str, indent: int = 0) -> None:
    """Print words wrapped to 80 columns, unless they hold something to copy."""
    words = text.one_line(words)
    if "`" in words or words.startswith("Seed"):
        lines = [words]
    else:
        lines = [line.plain.rstrip() for line in Text(words).wrap(console(), 80 - indent)]
    click.echo("\n".join(" " * indent + line for line in lines))


def note(line: str) -> None:
    click.echo(text.one_line(line), file=sys.stderr)


def several(people: Iterable[object]) -> str:
    """List as many as fit in a sentence."""
    return text.listed(list(map(str, people)), 10)


def warn(line: str) -> None:
    note(f"Warning: {line}")


def quote(block: str, stderr: bool = False) -> None:
    """Print a traceback or a log, indented so that it can't pass for the arena's own words."""
    if block.strip():
        click.echo(textwrap.indent(text.lines(block).strip("\n"), "    "), err=stderr)


def error(problem: ArenaError, label: str = "Error") -> None:
    note(" ".join([f"{label}: {problem.sentence(REMEDIES)}", *getattr(problem, "__notes__", ())]))
    if isinstance(problem, RefusedError):
        quote(problem.detail, stderr=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(msgspec.to_builtins(value)))


class Name:
    """A cell that gives way when the table is too wide."""

    def __init__(self, name: str) -> None:
        self._name = text.one_line(name)

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        return Measurement(1, min(cell_len(self._name), _WIDEST_NAME))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text(shortened(self._name, options.max_width), no_wrap=True)


def shortened(name: str, width: int) -> str:
    """Fit a name into so many cells. It keeps both its ends, which tell similar names apart."""
    if cell_len(name) <= width:
        return name
    end = set_cell_size(name[::-1], width // 3)[::-1]
    return f"{set_cell_size(name, max(width - width // 3 - 1, 0))}…{end}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str | Name]]) -> None:
    """Print a table. A heading that starts with < is for text; other columns hold numbers."""
    rows = list(rows)
    table = Table(box=None, pad_edge=False, header_style="bold")
    for at, heading in enumerate(header):
        table.add_column(
            Text(heading.removeprefix("<")),
            justify="left" if heading.startswith("<") else "right",
            no_wrap=not any(isinstance(row[at], Name) for row in rows),
        )
    for row in rows:
        table.add_row(*(Text(text.one_line(c)) if isinstance(c, str) else c for c in row))
    print_drawing(table)


def print_drawing(drawing: RenderableType) -> None:
    screen = console()
    screen.width = max(screen.width, 80)  # Better to wrap than to cut a number.
    with screen.capture() as drawn:
        screen.print(drawing)
    click.echo("\n".join(line.rstrip() for line in drawn.get().splitlines()))


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())


_WARNINGS = _Warnings(logging.WARNING)
