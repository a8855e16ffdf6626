"""Finding the people in a spreadsheet: Canvas's, Moodle's or a teacher's own."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from string import ascii_uppercase

from msgspec import Struct
from msgspec.structs import replace

from arena import text
from arena.classroom.sheet import TOP, Rows, Sheet, WorkbookSheet, read_sheet
from arena.errors import Remedy, UsageError, did_you_mean
from arena.people import Person, told_apart

# The headings that are taken unasked, the likeliest first.
HEADINGS = {
    "name": "Full name, Student name, Name, Student, Names, Students, Owner, Participant, Pupil,"
    " Vollständiger Name, Nom complet, Nom, Nombre completo, Nombre",
    "first": "First name, First name(s), Given name, Given names, Forename, First, Vorname, Prénom",
    "last": "Last name, Surname, Family name, Last, Nachname, Nom de famille, Apellido(s),"
    " Apellidos, Apellido",
    "id": "SIS User ID, ID number, Student ID, Student number, Student ID number, Student no,"
    " Student #, Matriculation number, Roll number, Roll no, SID, Matrikelnummer, ID-Nummer,"
    " Numéro d'identification, Número de ID, ID, Identifier, Identifiant, Identificador",
    "login": "SIS Login ID, Login ID, Login, Username, NetID",
    "email": "Email address, Email, Student email, E-Mail-Adresse, Adresse de courriel,"
    " Dirección de correo",
    "team": "Team, Team name",
}
_PARTICIPANT = re.compile(r"(?:Participante?|Teilnehmer(?:/in)?) ?(\d+)", re.IGNORECASE)
_NO_GROUP = (
    "Default group",
    "Not a member of any group, so unable to make submissions.",
    "Member of more than one group, so unable to make submissions.",
)
_BLANKS = ("-", "--", "\N{EN DASH}", "\N{EM DASH}", "?", "n/a", "#n/a", "null", "tbd")
_SUMS = ("total", "totals", "average", "classaverage", "mean", "median", "maximum", "maxpoints")
_INVISIBLE = re.compile(f"[{text.CONTROLS}\xad\u200b\u2060\ufeff]")

Columns = dict[str, tuple[int, ...]]  # for a field of Person, the columns that are joined to it


class Choice(Struct, frozen=True, kw_only=True):
    """How the user asks for a sheet to be read. A column is a heading or a letter."""

    name: tuple[str, ...] = ()  # one column, or several to join
    id: str | None = None
    team: str | None = None  # "none" takes no team column.
    encoding: str | None = None


class ClassList(Struct):
    people: list[Person]
    lines: list[int]  # each one's row, as a spreadsheet numbers it
    columns: dict[str, str]  # for a field of Person, the headings that it came from
    passed_over: list[str]  # sentences
    settles_teams: bool  # Otherwise it says nothing of them.


class Table(Struct):
    """A sheet with its header found."""

    sheet: Sheet
    start: int  # the row after the header, or 0 if there is none
    headings: list[str]  # one for each column, and empty where it has none

    def values(self, column: int) -> list[str]:
        rows = range(self.start, len(self.sheet.rows))
        return [clean(self.sheet.cell(row, column)) for row in rows]

    def points_possible(self) -> list[str]:
        """Give the row that Canvas has just under its header, if there is one."""
        rows = (list(map(clean, cells)) for cells in self.sheet.rows[self.start :][:3])
        return next((cells for cells in rows if "Points Possible" in cells), [])

    def headed(self, *headings: str) -> list[int]:
        """Find the columns with any of these headings, in the headings' order."""
        keys = list(map(key, self.headings))
        return [at for one in map(key, headings) for at, its in enumerate(keys) if one == its != ""]

    def lettered(self, typed: str) -> list[int]:
        """Find the column with this letter. "AI" is one only if its heading can't be used."""
        return [
            at
            for at, heading in enumerate(self.headings)
            if _letter(at) == typed.strip().upper() and (at < 26 or self.headed(heading) != [at])
        ]

    def label(self, column: int) -> str:
        return self.headings[column] or f"column {_letter(column)}"

    def find(self, typed: str) -> int:
        """Find the one column that has this heading or letter."""
        found = self.headed(typed) or self.lettered(typed)
        if len(found) > 1:
            letters = " or ".join(map(_letter, found))
            cause = f"{self.sheet.file} has {len(found)} columns {typed!r}"
            raise UsageError(cause, f"choose one by its letter: {letters}.")
        if not found:
            hint = did_you_mean(typed, self._top_row()) or f"it has {self.described()}."
            raise UsageError(f"{self.sheet.file} has no column {typed!r}", hint)
        return found[0]

    def described(self) -> str:
        """List the columns for a message, as in "A 'Name' and B 'ID'"."""
        cells = enumerate(self._top_row())
        return text.listed(
            [f"{_letter(at)} {text.one_line(it, 30)!r}" for at, it in cells if it], 8
        )

    def _top_row(self) -> list[str]:
        if self.start:
            return self.headings
        # The first of the fullest rows may be a header in words that aren't known here.
        return list(map(clean, max(self.sheet.rows[:TOP], key=lambda row: sum(map(bool, row)))))


class Listing(Struct):
    """Who is in each row of a table. Someone may be in more than one."""

    table: Table
    columns: Columns
    people: dict[int, Person]
    passed_over: list[str]


def read_class_list(path: Path, choice: Choice) -> ClassList:
    """Read the people in a spreadsheet, each once, and refuse two that can't be told apart."""
    listing = read_listing(path, choice)
    table, columns, passed_over = listing.table, listing.columns, listing.passed_over
    file = table.sheet.file
    # Moodle leaves the names out when marking is anonymous.
    if not ("name" in columns or "moodle_id" in columns or choice.id):
        raise _no_names(table)
    lines: dict[Person, int] = {}
    holders: dict[tuple[str, str], list[Person]] = {}
    teams: dict[str, str] = {}  # "Red" and "red" are one team, spelled as it first was.
    for row, listed in listing.people.items():
        person = replace(listed, team=teams.setdefault(listed.team.casefold(), listed.team))
        if person.ids and person in lines:
            passed_over.append(f"Row {row + 1} repeats row {lines[person]}, {person}.")
            continue
        for field in ("canvas_id", "moodle_id", "id", "login", "name"):
            value = getattr(person, field)
            others = holders.setdefault((field, value.casefold()), []) if value else []
            for other in others:
                both = f"Rows {lines[other]} and {row + 1} of {file} both have"
                if field != "name":
                    cause = f"{both} the {table.label(columns[field][0])} {value!r}"
                    raise UsageError(cause, "correct one, or remove it.")
                if not told_apart(person, other):
                    hint = "remove one, or give each an id in a column headed ID."
                    raise UsageError(f"{both} the name {value!r}", hint)
            others.append(person)
        lines[person] = row + 1
    taken = {field: " + ".join(map(table.label, its)) for field, its in columns.items()}
    settles_teams = "team" in columns or bool(choice.team)
    return ClassList(list(lines), list(lines.values()), taken, passed_over, settles_teams)


def read_listing(path: Path, choice: Choice) -> Listing:
    """Read a spreadsheet, and say who is in each row."""
    table = _read_table(path, choice)
    sheet, columns = table.sheet, _columns(table, choice)
    people, passed_over = {}, []
    header = sheet.rows[table.start - 1] if table.start else None
    for row, cells in enumerate(sheet.rows[table.start :], table.start):
        if cells == header or _is_furniture(cells):
            continue
        person = _person(table, columns, row)
        if _is_someone(person, columns):
            people[row] = person
            _check_width(table, row)
        else:
            said = text.one_line(next(filter(None, map(clean, cells))), 40)
            passed_over.append(f"Row {row + 1}, {said!r}, is not a student.")
    if "canvas_id" in columns:
        for row in _test_students(people):
            passed_over.append(f"Row {row + 1} is Canvas's test student.")
            del people[row]
    if not table.start:
        _check_for_title(sheet.file, people)
    if not people:
        raise UsageError(f"{sheet.file} lists nobody.")
    if isinstance(sheet, WorkbookSheet) and sheet.others:
        others = text.listed(list(map(repr, sheet.others)))
        passed_over.append(f"Only the sheet {sheet.title!r} was read, and not {others}.")
    return Listing(table, columns, people, passed_over)


def clean(cell: str) -> str:
    """Put a cell's text on one line, with composed accents and nothing invisible."""
    visible = _INVISIBLE.sub("", " ".join(cell.split()))
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def key(heading: str) -> str:
    """Reduce a heading to what matters in it: not case, accents, spacing or a closing colon."""
    letters = unicodedata.normalize("NFKD", clean(heading).casefold())
    return re.sub("[ _'\u2019\u0300-\u036f-]", "", letters).strip(".:*")


_KNOWN = {key(one) for all_of in HEADINGS.values() for one in all_of.split(", ")}


def _read_table(path: Path, choice: Choice) -> Table:
    typed = (*choice.name, choice.id or "", choice.team or "")
    # A lone letter in a cell is more likely a grade than a heading.
    chosen = {one for one in map(key, typed) if not re.fullmatch("[a-z]?|none", one)}
    sheet = read_sheet(path, choice.encoding, lambda rows: max(_ratings(rows, chosen), default=()))
    if not any(clean(cell) for cells in sheet.rows for cell in cells):
        raise UsageError(f"{sheet.file} is empty.")
    ratings = _ratings(sheet.rows, chosen)
    start = ratings.index(max(ratings)) + 1 if any(ratings) else 0
    headings = list(map(clean, sheet.rows[start - 1])) if start else []
    width = max(map(len, sheet.rows))
    return Table(sheet, start, headings + [""] * (width - len(headings)))


def _ratings(rows: Rows, chosen: set[str]) -> list[tuple[int, ...]]:
    """Rate each of the top rows as a header: by its known headings, and then by its width."""
    top = [frozenset(map(key, cells)) - {""} for cells in rows[:TOP]]
    known = _KNOWN | chosen
    if sum("student" in words for words in set(top)) > 1:  # It is their role.
        known -= {"student"}
    return [(len(words & known), len(words)) if words & known else () for words in top]


def _columns(table: Table, choice: Choice) -> Columns:
    found = {
        kind: [at for at in table.headed(*all_of.split(", ")) if any(table.values(at))]
        for kind, all_of in HEADINGS.items()
    }
    if _is_from_canvas(table):
        found["canvas_id"] = table.headed("ID")
    elif ids := [at for at in found["id"] if any(map(_PARTICIPANT.fullmatch, table.values(at)))]:
        found["moodle_id"] = ids
        found["team"] += table.headed("Group")
    of_a_platform = found.get("canvas_id", []) + found.get("moodle_id", [])
    found["id"] = [at for at in found["id"] if at not in of_a_platform]
    if choice.id:
        found["id"] = [table.find(choice.id)]
    if choice.team:
        found["team"] = [] if key(choice.team) == "none" else [table.find(choice.team)]
    parts = [found.pop(kind)[:1] for kind in ("first", "name", "last")]
    name = list(map(table.find, choice.name)) or _name_columns(table, *parts)
    taken = {"name": name} | {field: its[:1] for field, its in found.items()}
    columns = {field: tuple(its) for field, its in taken.items() if its}
    if columns.keys() <= {"team"} and any(map(any, table.sheet.rows[table.start :])):
        raise _no_names(table)
    return columns


def _name_columns(table: Table, first: list[int], whole: list[int], last: list[int]) -> list[int]:
    if not table.start:  # A plain list has only one column.
        used = [at for at in range(len(table.headings)) if any(table.values(at))]
        return used if len(used) == 1 else []
    if first and last:
        return first + last
    if whole and (half := first + last):  # Beside "Surname", "Name" may be only the other half.
        pairs = zip(table.values(half[0]), table.values(whole[0]), strict=True)
        if all(key(part) in key(name) for part, name in pairs):
            return whole
    return first + whole + last


def _no_names(table: Table) -> UsageError:
    return UsageError(
        f"It isn't clear which columns of {table.sheet.file} hold the names and ids, "
        f"out of {table.described()}",
        Remedy.CHOOSE_COLUMNS,
    )


def _is_from_canvas(table: Table) -> bool:
    if not table.headed("ID"):
        return False
    # A teacher's own sheet may well have Student, ID and Section, but won't have these.
    return bool(table.headed("SIS User ID", "SIS Login ID")) or (
        bool(table.headed("Section")) and any(table.points_possible())
    )


def _is_furniture(cells: Sequence[str]) -> bool:
    """Tell an empty row, or one that Canvas puts under its header."""
    said = (cell for cell in map(clean, cells) if cell)
    is_posting = all(re.match("Muted$|Manual Posting", cell) for cell in said)
    return is_posting or any(cell.strip().lower() == "points possible" for cell in cells)


def _is_someone(person: Person, columns: Columns) -> bool:
    said = person.name or str(person)
    if key(said) in _SUMS or not re.search(r"\w", said):
        return False
    if person.ids:
        return True
    # Where students have ids, a note such as "Exported 5 January" stands out by having none.
    has_ids = not columns.keys() <= {"name", "team"}
    return not re.search(r"[\d:#`]" if has_ids else "[:#`]", said)


def _test_students(people: dict[int, Person]) -> list[int]:
    """Find the row behind Canvas's Student View, which has a hash for a login in any language."""
    hashed = [row for row, one in people.items() if re.fullmatch("[0-9a-f]{40}", one.login)]
    return [
        row
        for row, one in people.items()
        if not one.id and (one.name in ("Student, Test", "Test Student") or hashed == [row])
    ]


def _check_for_title(file: str, people: dict[int, Person]) -> None:
    """Refuse a list with no header whose first row or two stand apart, as a title would."""
    rows = list(people)
    gaps = [at for at in range(1, len(rows)) if rows[at] > rows[at - 1] + 1]
    if len(gaps) == 1 and gaps[0] <= 3 and gaps[0] < len(rows) / 2:
        raise UsageError(
            f"Row {rows[0] + 1} of {file}, {people[rows[0]].name!r}, may be a title or a student",
            "put the heading Name above the first student.",
        )


def _check_width(table: Table, row: int) -> None:
    """Refuse a row that an unquoted comma has shifted, and whose id may be half of a name."""
    rows = table.sheet.rows
    if table.start and any(map(clean, rows[row][len(rows[table.start - 1]) :])):
        raise UsageError(
            f"Row {row + 1} of {table.sheet.file} has more cells than the header",
            "put double quotes around a cell that holds a comma, or add the missing heading.",
        )


def _person(table: Table, columns: Columns, row: int) -> Person:
    fields = {}
    for field, its in columns.items():
        cells = (clean(table.sheet.cell(row, at)) for at in its)
        value = " ".join(cell for cell in cells if cell and cell.casefold() not in _BLANKS)
        # People write ="007" or '007 to keep a spreadsheet from dropping the zeros.
        value = re.sub(r"""^="(.*)"$|^'(\d+)$""", r"\1\2", value)
        if field == "moodle_id":
            value = found[1] if (found := _PARTICIPANT.fullmatch(value)) else ""
        elif field == "team" and value in _NO_GROUP:
            value = ""
        elif field != "name" and re.fullmatch(r"\d([.,]\d+)?[Ee]\+\d+", value):
            raise UsageError(
                f"Row {row + 1} of {table.sheet.file} has the {table.label(its[0])} {value}, "
                "which a spreadsheet has rounded",
                "download the list again, or make that column text and enter it afresh.",
            )
        fields[field] = re.sub(r"^(\d+)[.,]00?$", r"\1", value)
    return Person(**fields)


def _letter(column: int) -> str:
    before, last = divmod(column, 26)
    return (_letter(before - 1) if before else "") + ascii_uppercase[last]
