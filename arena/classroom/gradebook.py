"""Turning results into points, and filling one column of a teacher's gradebook with them."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from msgspec import Struct

from arena import text
from arena.classroom.class_list import Choice, Listing, clean, key, read_listing
from arena.classroom.sheet import WorkbookSheet
from arena.errors import UsageError, did_you_mean
from arena.people import Person, match

_NUMBER = r"\s*(\d{1,9}(?:\.\d*)?|\.\d+)\s*"
_CORNER = re.compile(rf"{_NUMBER}(%?)\s*={_NUMBER}")
# Canvas heads an assignment "Perudo (12345)", and Moodle "Assignment: Perudo (Real)".
_DECORATED = re.compile(r"^(.+) \(\d+\)$|^(?:[^:]+: )?(.+) \(Real\)$")
_OF_PEOPLE = ("Section", "Group", "Groups", "Integration ID", "Root Account")


class Scale(Struct, frozen=True):
    """The points for each rate: straight lines between corners, and flat past the ends."""

    corners: tuple[tuple[float, float], ...]  # a rate and its points, in order of rate

    @classmethod
    def parse(cls, typed: str) -> Self:
        """Read a scale such as "0=40,0.5=100" or "0%=40,50%=100"."""
        example = "write rates and their points, as in 0=40,0.5=100."
        corners: dict[float, float] = {}
        for part in filter(None, map(str.strip, typed.split(","))):
            if not (found := _CORNER.fullmatch(part)):
                raise UsageError(f"The scale has {part!r}, which is not RATE=POINTS", example)
            rate = float(found[1]) / (100 if found[2] else 1)
            if rate > 1:
                meant = f"did you mean {found[1]}%={found[3]}?"
                cause = f"The scale has {part!r}, but a rate is from 0 to 1"
                raise UsageError(cause, meant if float(found[1]) <= 100 else example)
            if rate in corners:
                raise UsageError(f"The scale has the rate {rate:g} twice", "keep one.")
            corners[rate] = float(found[3])
        if len(corners) < 2:
            raise UsageError("A scale needs at least two rates", example)
        return cls(tuple(sorted(corners.items())))

    def points(self, rate: float) -> float:
        import numpy as np  # It is slow to import.

        rates, points = zip(*self.corners, strict=True)
        return float(np.interp(rate, rates, points))


class Filled(Struct):
    content: bytes
    column: str  # the heading that was used
    filled: int
    strangers: list[str]  # rows that match nobody, and were left as they were
    missing: list[Person]  # who has no row
    excused: list[Person]  # whose cell is Canvas's EX, and was left so
    replaced: list[str]  # whose cell held something else, with what that was
    exceeded: float | None  # the column's maximum, if anyone's points are above it


def fill(
    path: Path,
    column: str,
    points: Sequence[tuple[Person, float | None]],
    choice: Choice,
    as_workbook: bool = False,
) -> Filled:
    """Give a gradebook with each person's points in one column, and all else as it was.

    `points` has everybody, with None for a cell to leave. An .xlsx file comes back as CSV, unless
    `as_workbook` is set.
    """
    listing = read_listing(path, choice)
    sheet = listing.table.sheet
    write = sheet.as_text
    if as_workbook:
        if not isinstance(sheet, WorkbookSheet):
            cause = f"{sheet.file} is not a workbook, so it can't be saved as one"
            raise UsageError(cause, "save it as .csv.")
        write = sheet.as_workbook
    target = _find_column(listing, column)
    whose = _match_rows(listing, [person for person, _ in points])
    numbers, excused = {}, []
    for row, at in whose.items():
        person, number = points[at]
        if "canvas_id" in listing.columns and key(sheet.cell(row, target)) == "ex":
            excused.append(person)
        elif number is not None:
            numbers[row] = number
    placed, most = set(whose.values()), _maximum(listing, target)
    before = {row: clean(sheet.cell(row, target)) for row in numbers}
    replaced = [
        f"{listing.people[row]}, who had {text.one_line(old, 20)}"
        for row, old in before.items()
        if old.strip("-") and _value(old) != round(numbers[row], 2)
    ]
    return Filled(
        content=write(target, numbers),
        column=listing.table.label(target),
        filled=len(numbers),
        strangers=[str(person) for row, person in listing.people.items() if row not in whose],
        missing=[person for at, (person, _) in enumerate(points) if at not in placed],
        excused=excused,
        replaced=replaced,
        exceeded=most if most is not None and max(numbers.values(), default=0) > most else None,
    )


def _maximum(listing: Listing, column: int) -> float | None:
    """Give the most points that Canvas or Moodle says the column takes."""
    table = listing.table
    stated = table.points_possible()[column : column + 1]
    stated += [table.values(at)[0] for at in table.headed("Maximum Grade")]
    return _value(stated[0]) if stated else None


def _value(cell: str) -> float | None:
    found = re.fullmatch(_NUMBER, cell.replace(",", "."))
    return float(found[1]) if found else None


def _find_column(listing: Listing, typed: str) -> int:
    table, file = listing.table, listing.table.sheet.file
    of_people = {at for its in listing.columns.values() for at in its}
    of_people.update(table.headed(*_OF_PEOPLE))
    computed = {at for at, cell in enumerate(table.points_possible()) if cell == "(read only)"}
    titles = {
        at: _DECORATED.sub(r"\1\2", unicodedata.normalize("NFKC", heading))
        for at, heading in enumerate(table.headings)
        if heading and at not in of_people | computed
    }
    named = [at for at, title in titles.items() if key(title) == key(typed)]
    if named and not table.headed(typed):
        if len(named) > 1:
            whole = " or ".join(repr(table.headings[at]) for at in named)
            raise UsageError(f"{file} has {len(named)} columns {typed!r}", f"choose {whole}.")
        return named[0]

    hint = _suggestion(listing, typed, list(titles.values()))
    if not (table.headed(typed) or table.lettered(typed)):
        raise UsageError(f"{file} has no column {typed!r}", hint)
    target = table.find(typed)
    if target in of_people:
        raise UsageError(f"{table.label(target)!r} in {file} says who each student is", hint)
    if target in computed:
        raise UsageError(f"Canvas doesn't import {table.label(target)!r}, which is read only", hint)
    return target


def _suggestion(listing: Listing, typed: str, titles: list[str]) -> str:
    if "moodle_id" in listing.columns and "Grade" in titles:
        return "a Moodle worksheet takes its points in 'Grade'."
    if not listing.table.start:
        return "with no header, choose one by its letter."
    if not titles:
        return "add a column for the points."
    longer = [title for title in titles if key(typed) in key(title)]
    choices = text.listed(list(map(repr, longer or titles)), 12)
    return did_you_mean(typed, longer or titles) or f"it has {choices}."


def _match_rows(listing: Listing, known: Sequence[Person]) -> dict[int, int]:
    """Map each row that is someone's to that person's index."""
    # Rows with the very same ids are one student, perhaps listed in two sections.
    claims: dict[Person | int, list[int]] = {}
    for row, person in listing.people.items():
        claims.setdefault(person if person.ids else row, []).append(row)
    people = [listing.people[rows[0]] for rows in claims.values()]
    whose = {}
    for rows, person, found in zip(claims.values(), people, match(people, known), strict=True):
        if found.maybe:
            who = " or ".join(str(known[at]) for at in found.maybe)
            doubt = "could be" if len(found.maybe) > 1 else "may or may not be"
            raise UsageError(
                f"Row {rows[0] + 1} of {listing.table.sheet.file}, {person}, {doubt} {who}",
                "give the row the name and the id that the class list has, or remove it.",
            )
        if found.known is not None:
            whose.update(dict.fromkeys(rows, found.known))
    return whose
