"""CSV: printed for a script, or saved for a spreadsheet with `--output`.

A script would take Excel's byte-order mark for part of a heading, so what is printed has none.
"""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import click

from arena import text
from arena.cli.options import PATH, Command
from arena.errors import UsageError

_Rows = Iterable[Iterable[object]]


def output_option(
    words: str = "Save it as CSV that Excel opens intact.",
) -> Callable[[Command], Command]:
    return click.option("--output", "-o", "file", type=PATH, metavar="FILE.csv", help=words)


def form_of(form: str, file: Path | None) -> str:
    """Give the format to use, since a file to save is always CSV."""
    if file and form == "json":
        raise UsageError("--output saves CSV", "redirect JSON with > instead.")
    return "csv" if file else form


def write(header: Sequence[str], rows: _Rows, file: Path | None = None, fixed: int = 2) -> None:
    """Print CSV or save it. Its first `fixed` headings tell an earlier copy from another file."""
    if file:
        start = text.as_csv([header[:fixed]], for_excel=True).rstrip()
        content = text.as_csv([header, *rows], for_excel=True)
        save(_require_csv(file), content.encode(), like=start.encode())
    else:
        sys.stdout.write(text.as_csv([header, *rows]))
        sys.stdout.flush()


def write_tokens(header: Sequence[str], rows: _Rows, file: Path | None) -> None:
    """Do as `write` does, but add to an earlier file, whose tokens can't be shown again."""
    if not file:
        write(header, rows)
        return
    head = text.as_csv([header], for_excel=True).encode()
    private = os.open(_require_csv(file), os.O_RDWR | os.O_CREAT, 0o600)
    with open(private, "r+b") as opened:
        earlier = opened.read()
        if earlier and not (earlier.startswith(head) and earlier.endswith(b"\n")):
            raise _in_the_way(file)
        opened.write(head * (not earlier) + text.as_csv(rows).encode())


def save(file: Path, content: bytes, like: bytes) -> None:
    """Write a file whole or not at all, and replace only one that starts `like` this."""
    if file.is_file():
        with file.open("rb") as earlier:
            if earlier.read(len(like)) not in (like, b""):
                raise _in_the_way(file)
    draft = file.with_name(f".{file.name}.part")
    try:
        draft.write_bytes(content)
        draft.replace(file)
    except OSError as error:
        raise UsageError(f"{file} can't be written: {error.strerror}", "check the path.") from None
    finally:
        draft.unlink(missing_ok=True)


def _in_the_way(file: Path) -> UsageError:
    return UsageError(f"{file} holds something else, and was left alone", "name a new file.")


def _require_csv(file: Path) -> Path:
    if file.suffix.lower() != ".csv":
        raise UsageError(f"{file} would hold CSV", "end its name with .csv.")
    return file
