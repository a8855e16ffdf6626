"""Sample classes, in the files that Canvas and Moodle give a teacher."""

import csv
import io
import re

import openpyxl
from msgspec.structs import replace

from arena.people import Person

POINTS_COLUMN = "Perudo (12345)"


def student(number, name, **fields):
    """Make a sample student, called "First Last", with an id of every kind."""
    person = Person(
        name=name,
        id=f"{number:07}",
        login=f"sample{number}",
        email=f"sample{number}@example.edu",
        canvas_id=str(4100 + number),
        moodle_id=str(88000 + number),
    )
    return replace(person, **fields)


CLASS = [
    student(1, "Ada Sample"),
    student(2, "Zoë Exámple"),
    student(3, "Sam Specimen"),
    student(4, "Sam Specimen"),
]


def canvas_rows(people=CLASS, *, split_names=False, point="."):
    """Lay out a gradebook, with its posting row, its points possible and its test student."""

    def name(whole):
        first, _, last = whole.rpartition(" ")
        return [last, first] if split_names else [f"{last}, {first}"]

    def row(person, quiz):
        ids = [person.canvas_id, person.id, person.login]
        return [*name(person.name), *ids, "Games 101", quiz, "", quiz, quiz]

    names = ["LastName", "FirstName"] if split_names else ["Student"]
    who = [*names, "ID", "SIS User ID", "SIS Login ID", "Section"]
    gap = [""] * (len(who) - 1)
    return [
        [*who, "Quiz 1 (12001)", POINTS_COLUMN, "Current Score", "Final Score"],
        ["", *gap, "", "Manual Posting", "", ""],
        ["    Points Possible", *gap, f"10{point}00", f"100{point}00", *["(read only)"] * 2],
        *(row(person, f"8{point}50") for person in people),
        row(Person(name="Test Student", canvas_id="9999", login="5a" * 20), ""),
    ]


def canvas_gradebook(path, people=CLASS, *, split_names=False, european=False):
    """Save a gradebook. A European one has semicolons, decimal commas and a byte-order mark."""
    rows = canvas_rows(people, split_names=split_names, point="," if european else ".")
    out = io.StringIO()
    csv.writer(out, delimiter=";" if european else ",", lineterminator="\n").writerows(rows)
    path.write_bytes(out.getvalue().encode("utf-8-sig" if european else "utf-8"))
    return path


def moodle_worksheet(path, people=CLASS, *, anonymous=False):
    """Save a grading worksheet. It is of a group assignment if anyone has a team."""
    when = "Monday, 5 January 2026, 9:30 AM"
    rows = [
        {
            "Identifier": f"Participant {person.moodle_id}",
            "Full name": person.name,
            "Email address": person.email,
            "Status": "Submitted for grading",
            "Group": person.team or "Default group",
            "Grade": "",
            "Maximum Grade": "100.00",
            "Grade can be changed": "Yes",
            "Last modified (submission)": when,
            "Last modified (grade)": "-",
            "Feedback comments": "",
        }
        for person in people
    ]
    hidden = ["Full name", "Email address"] if anonymous else []
    hidden += [] if any(person.team for person in people) else ["Group"]
    headings = [heading for heading in rows[0] if heading not in hidden]

    def line(cells):  # PHP also quotes a cell for a space.
        quoted = ('"' + cell.replace('"', '""') + '"' for cell in cells)
        return ",".join(re.sub(r'^"([^\s,"]*)"$', r"\1", cell) for cell in quoted) + "\n"

    lines = [line(headings), *(line(map(row.get, headings)) for row in rows)]
    path.write_bytes("".join(lines).encode("utf-8-sig"))
    return path


def workbook(path, rows, change=lambda page: None):
    """Save rows as an .xlsx file, after any change to their sheet."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(path)
    return path


def column_of(content, heading):
    """Read one column from the bytes of a comma-separated file."""
    rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    return [row[heading] for row in rows]
