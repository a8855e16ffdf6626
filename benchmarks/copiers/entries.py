"""Builds honest entries, each from a starter and a strategy, and lists the handouts."""

import re
from pathlib import Path

from msgspec import Struct

from arena.analysis.copies import Work
from arena.languages.registry import LANGUAGES, language_of
from arena.programs.samples import sample_paths
from arena.programs.starters import starter_path
from arena.programs.submission import read_source

# From the line that opens `play` to the brace that closes it, or in Python to the end.
_PLAY = re.compile(r"^( *)(?:def play\((?s:.*)|\w[\w ]* play\(.*\{\n(?s:.*?)^\1\}\n)", re.MULTILINE)
LECTURE = """\
def describe(view, out):
    rows = []
    for seat, count in enumerate(view.dice_counts):
        said = [f"{b.quantity}x{b.face}" for b in view.bids if b.seat == seat]
        marker = "*" if seat == view.seat else " "
        rows.append((marker, seat, count, ", ".join(said) or "-"))
    width = max(len(row[3]) for row in rows) + 2
    for marker, seat, count, said in sorted(rows, key=lambda row: -row[2]):
        print(marker, str(seat).rjust(2), "#" * count, said.ljust(width), file=out)
    out.flush()"""


class Entry(Struct, frozen=True):
    """Is a bot in the making: its author's definitions, which go in place of a starter's `play`."""

    language: str
    parts: list[str]

    def source(self) -> str:
        starter = starter_path(self.language).read_text(encoding="utf-8")
        return _PLAY.sub(lambda _: "\n\n".join(self.parts) + "\n", starter, count=1)


def work(name: str, language: str, source: str) -> Work:
    """Make a one-file work whose owner has no other."""
    return Work(name, name, {starter_path(language).name: source.encode()})


def honest() -> dict[str, Entry]:
    """Give the independent entries, by name."""
    text = Path(__file__).with_name("strategies.txt").read_text(encoding="utf-8")
    entries = {}
    for section in text.split("\n==> ")[1:]:
        name, _, code = section.rstrip().partition("\n")
        language = language_of(name)
        assert language
        entries[name] = Entry(language.key, code.split("\n\n"))
    return entries


def handouts() -> list[Work]:
    """Give the samples and the starters."""
    paths = [*sample_paths(), *map(starter_path, LANGUAGES)]
    return [Work(path.name, "", read_source(path).files) for path in paths]
