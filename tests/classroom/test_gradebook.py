import io
from datetime import datetime

import openpyxl
import pytest

from arena.classroom.class_list import Choice
from arena.classroom.gradebook import Scale, fill
from arena.errors import UsageError
from arena.people import Person
from tests.classroom.sheets import (
    CLASS,
    POINTS_COLUMN,
    canvas_gradebook,
    column_of,
    moodle_worksheet,
    student,
    workbook,
)

POINTS = list(zip(CLASS, [100.0, 200 / 3, 0.0, 87.5], strict=True))
ADA = [(CLASS[0], 87.5)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "grades.csv"


@pytest.mark.parametrize("typed", ["0.1=40,0.5=100,0.25=70", " 10% = 40, .25=70, 50%=100,"])
def test_a_scale_runs_straight_and_is_flat_past_its_ends(typed):
    points = list(map(Scale.parse(typed).points, [0, 0.1, 0.2, 0.375, 0.5, 1]))
    assert points == pytest.approx([40, 40, 60, 85, 100, 100])


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("0=40,50=100", "did you mean 50%=100"),
        ("0=40,150%=100", "from 0 to 1; write"),
        ("0=40,0,5=100", "'0', which is not"),
        ("0=40,1=nan", "not RATE=POINTS"),
        ("0.5=40,50%=100", "0.5 twice"),
        ("0.5=100", "at least two"),
        ("", "at least two"),
    ],
)
def test_a_bad_scale_is_refused(typed, said):
    with pytest.raises(UsageError, match=said):
        Scale.parse(typed)


def test_a_canvas_gradebook_changes_only_in_one_column(path):
    before = canvas_gradebook(path).read_bytes()
    filled = fill(path, "perudo", POINTS, Choice())
    for points in (b"100", b"66.67", b"0", b"87.5"):
        before = before.replace(b"8.50,,", b"8.50,%s," % points, 1)
    assert filled.content == before == fill(path, POINTS_COLUMN, POINTS, Choice()).content
    assert (filled.column, filled.filled) == (POINTS_COLUMN, 4)
    assert filled.strangers == filled.missing == filled.excused == []


def test_a_european_gradebook_gets_decimal_commas(path):
    before = canvas_gradebook(path, european=True).read_bytes()
    after = before.replace(b"8,50;;", b"8,50;87,5;", 1)
    assert fill(path, "Perudo", ADA, Choice()).content == after


@pytest.mark.parametrize("anonymous", [False, True])
def test_a_moodle_worksheet(path, anonymous):
    before = moodle_worksheet(path, anonymous=anonymous).read_bytes()
    content = fill(path, "grade", POINTS[::-1], Choice()).content
    assert column_of(content, "Grade") == ["100", "66.67", "0", "87.5"]
    assert fill(path, "grade", ADA, Choice()).content == before.replace(b",,1", b",87.5,1", 1)
    with pytest.raises(UsageError, match="takes its points in 'Grade'"):
        fill(path, "Perudo", POINTS, Choice())


@pytest.mark.parametrize(
    ("layout", "old", "new", "encoding"),
    [
        ('sep=;\r\nGames 101\r\n\r\n"Name";"Perudo"\r\n"Ada Sample";{}', '""', '"87,5"', "utf-8"),
        ('Note,Name,Perudo\r"a ""b"",\nç", "Sample, Ada",{}\r\r', "3", "87.5", "cp1252"),
        ('Name,Quiz,Perudo\nAda Sample,"8,5",{}\n', "", '"87,5"', "utf-8"),
        ("Name;Quiz;Perudo\nAda Sample;8.5;{}\n", "", "87.5", "utf-8"),
        ('Name,Quiz,Perudo\nAda Sample,"1,000",{}\n', "", "87.5", "utf-8"),
        ("\ufeffName\tQuiz\tPerudo\r\nAda Sample{}\r\n", "", "\t\t87.5", "utf-16-be"),
        ("ID,Perudo\n1,{0}\n1,{0}\n", "", "87.5", "utf-8"),
        ("First name,Surname,Assignment: Perudo (Real)\nAda,Sample,{}\n", "-", "87.5", "utf-8"),
    ],
)
def test_all_else_stays_byte_for_byte(path, layout, old, new, encoding):
    path.write_bytes(layout.format(old).encode(encoding))
    choice = Choice(encoding="cp1252" if encoding == "cp1252" else None)
    assert fill(path, "Perudo", ADA, choice).content == layout.format(new).encode(encoding)


def test_a_sheet_with_no_header_is_filled_by_letter(path):
    path.write_bytes(b"Ada Sample,9,\n")
    assert fill(path, "c", ADA, Choice(name=("A",))).content == b"Ada Sample,9,87.5\n"


def test_who_was_left_alone_is_told(path):
    before = canvas_gradebook(path).read_bytes().replace(b"8.50,,", b"8.50,EX,", 1)
    path.write_bytes(before.replace(b"8.50,,", b"8.50,55,"))
    absent = student(9, "Bo Sample")
    filled = fill(path, "Perudo", [*ADA, (CLASS[1], None), (CLASS[2], 1), (absent, 1)], Choice())
    assert column_of(filled.content, POINTS_COLUMN)[2:] == ["EX", "55", "1", "55", ""]
    assert (filled.filled, filled.excused, filled.missing) == (1, [CLASS[0]], [absent])
    assert filled.strangers == ["Specimen, Sam (0000004)"]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("Sam Specimen,,", r"Row 2 .* could be Sam Specimen \(0000003\) or Sam Specimen"),
        ("Ada Sample,,\nAda Sample,,", "may or may not be Ada Sample"),
        ("Quite Another,0000001,", "may or may not be Ada Sample"),
    ],
)
def test_a_doubtful_row_is_refused(path, rows, said):
    path.write_text(f"Name,ID,Perudo\n{rows}")
    with pytest.raises(UsageError, match=said):
        fill(path, "Perudo", POINTS, Choice())


@pytest.mark.parametrize(
    ("column", "said"),
    [
        ("Perduo", "no column 'Perduo'; did you mean 'Perudo'"),
        ("Essay", "it has 'Quiz 1' and 'Perudo'"),
        ("SIS User ID", "says who each student is; it has 'Quiz 1' and 'Perudo'"),
        ("Section", "says who each student is"),
        ("Final Score", "read only"),
    ],
)
def test_a_wrong_column_is_refused(path, column, said):
    with pytest.raises(UsageError, match=said):
        fill(canvas_gradebook(path), column, POINTS, Choice())


@pytest.mark.parametrize(
    ("headings", "said"),
    [("Perudo (1),Perudo (2)", r"'Perudo \(1\)' or 'Perudo \(2\)'"), ("Perudo,Perudo", "B or C")],
)
def test_an_ambiguous_column_is_refused(path, headings, said):
    path.write_text(f"Name,{headings}\nAda Sample,,\n")
    with pytest.raises(UsageError, match=said):
        fill(path, "Perudo", ADA, Choice())
    assert fill(path, "C", ADA, Choice()).content.endswith(b"Ada Sample,,87.5\n")


def test_a_workbook_comes_back_as_csv_or_as_itself(tmp_path):
    def change(page):
        page["B2"].number_format = "0000000"
        page["D2"].number_format = "0%"
        page.parent.create_sheet("Sums")["A1"] = "=SUM(Sheet!E:E)"

    rows = [["Name", "ID", "On", "Quiz", "Perudo"], ["Zoë Exámple", 2, datetime(2026, 1, 5), 0.85]]
    path = workbook(tmp_path / "grades.xlsx", rows, change)
    assert fill(path, "Perudo", POINTS, Choice()).content.decode() == (
        "\ufeffName,ID,On,Quiz,Perudo\r\nZoë Exámple,0000002,2026-01-05,85%,66.67\r\n"
    )
    content = fill(path, "Perudo", POINTS, Choice(), as_workbook=True).content
    book = openpyxl.load_workbook(io.BytesIO(content))
    assert list(book["Sheet"].values)[1] == (*rows[1], 66.67)
    assert book["Sheet"]["B2"].number_format == "0000000"
    assert book["Sums"]["A1"].value == "=SUM(Sheet!E:E)"


def test_what_cannot_be_saved_as_a_workbook(path):
    with pytest.raises(UsageError, match="is not a workbook"):
        fill(canvas_gradebook(path), "Perudo", POINTS, Choice(), as_workbook=True)
    rows = [["Name", "Perudo"], ["Bo Sample"], ["Ada Sample"]]
    workbook(path, rows, lambda page: page.merge_cells("B2:B3"))
    with pytest.raises(UsageError, match=r"Cell B3 .* is merged"):
        fill(path, "Perudo", [(Person(name="Ada Sample"), 1)], Choice(), as_workbook=True)
