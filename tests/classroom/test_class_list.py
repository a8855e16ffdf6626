import zipfile

import pytest
from msgspec.structs import replace
from openpyxl.styles import Font

from arena.classroom.class_list import Choice, read_class_list
from arena.classroom.sheet import MAX_MB, MAX_ROWS, MAX_UNPACKED_MB
from arena.errors import Remedy, UsageError
from arena.people import Person
from tests.classroom.sheets import CLASS, canvas_gradebook, moodle_worksheet, student, workbook

TWO = [Person(name="Ada Sample", id="007"), Person(name="Zoë Exámple", id="1234")]
PLAIN = "Name,ID\nAda Sample,007\nZoë Exámple,1234\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "class.csv"


@pytest.fixture
def read(path):
    def read(content, **choice):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_class_list(path, Choice(**choice))

    return read


@pytest.mark.parametrize("european", [False, True])
def test_a_canvas_gradebook(path, european):
    found = read_class_list(canvas_gradebook(path, european=european), Choice())
    assert found.people[1] == replace(CLASS[1], name="Exámple, Zoë", email="", moodle_id="")
    assert found.lines == [4, 5, 6, 7]
    assert found.columns == {
        "name": "Student",
        "id": "SIS User ID",
        "login": "SIS Login ID",
        "canvas_id": "ID",
    }
    assert found.passed_over == ["Row 8 is Canvas's test student."]


def test_a_canvas_gradebook_with_names_in_two_columns(path):
    found = read_class_list(canvas_gradebook(path, split_names=True), Choice())
    assert found.people == [replace(one, email="", moodle_id="") for one in CLASS]
    assert found.columns["name"] == "FirstName + LastName"


def test_canvas_without_the_schools_ids_and_in_another_language(read):
    found = read(f'Student,ID,SIS Login ID,Section\nAda,41,ada,A\n"Essai, Élève",9,{"5a" * 20},A')
    assert found.people == [Person(name="Ada", login="ada", canvas_id="41")]


def test_a_teachers_own_id_section_and_group_are_not_a_platforms(read):
    found = read("Student,ID,Section,Group\nAda Sample,41,A,Tuesday lab\n")
    assert found.people == [Person(name="Ada Sample", id="41")]


def test_a_moodle_worksheet_has_teams_only_of_real_groups(path):
    lost = "Not a member of any group, so unable to make submissions."
    people = [student(1, "A Sample", team="Red"), student(2, "B Sample", team=lost), CLASS[2]]
    found = read_class_list(moodle_worksheet(path, people), Choice())
    assert found.people[0] == replace(people[0], id="", login="", canvas_id="")
    assert [one.team for one in found.people] == ["Red", "", ""]
    assert "team" not in read_class_list(path, Choice(team="None")).columns


def test_an_anonymous_moodle_worksheet(path):
    found = read_class_list(moodle_worksheet(path, anonymous=True), Choice())
    assert found.people == [Person(moodle_id=one.moodle_id) for one in CLASS]


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ('"First name",Surname,"ID number",Department\nAda,Sample,007,Maths', {"id": "007"}),
        ("First name,Last name,Email address,Groups\nAda,Sample,a@b.c,Lab", {"email": "a@b.c"}),
        ("ID,Vollständiger Name\nTeilnehmer/in88,Ada Sample", {"moodle_id": "88"}),
    ],
)
def test_moodles_other_exports(read, content, ids):
    assert read(content).people == [Person(name="Ada Sample", **ids)]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace(",", " , "),
        PLAIN.replace("ë", "e\u0308").replace(" ", "\xa0\u200b\x1b\u202e"),
        PLAIN.replace("007", '="007"').replace("1234", "1234.0"),
        PLAIN.replace("Ada Sample", '"Ada\nSample"'),
        PLAIN.replace("007\n", "007\n,\n\nName,ID\n"),
        "\ufeffsep=|\r\n" + PLAIN.replace(",", "|"),
        "Games, autumn, 2026\nName:;Dr Sample\n\n" + PLAIN.replace(",", ";"),
        "Students\n" + PLAIN + "Total,2\nExported on 5 January\n",
        "# coding: latin-1\n" + PLAIN,
        ",ID,student_number,NAME\n,1,007,Ada Sample\n,2,1234,Zoë Exámple",
        "Surname,Name,Student no.\nSample,Ada,007\nExámple,Zoë,1234",
        "Name,First name,ID\nAda Sample,Ada,007\nZoë Exámple,Zoë,1234",
    ],
)
def test_a_list_is_the_same_however_it_was_saved(read, content):
    assert read(content).people == TWO


@pytest.mark.parametrize("heading", ["", "Name\n"])
@pytest.mark.parametrize("name", ["Ada Sample", "Sample, Ada", '"Sample, Ada"'])
def test_a_plain_list_of_names(read, heading, name):
    found = read(f"{heading}{name}\n\nBo Example\n")
    assert found.people == [Person(name=name.strip('"')), Person(name="Bo Example")]
    assert found.columns == {"name": heading.strip() or "column A"}


def test_columns_are_chosen_by_heading_or_by_letter(read):
    rows = "Sample;Ada;007;Student;A\nExámple;Zoë;1234;Student;B\n"
    assert read(rows, name=("b", "A"), id="C").people == TWO
    content = "Klas 5\nAchternaam;Voornaam;Leerling nr;Rol;Ploeg\n" + rows
    found = read(content, name=("voornaam", "ACHTERNAAM"), id="leerlingnr", team="Ploeg")
    assert found.people == [replace(TWO[0], team="A"), replace(TWO[1], team="B")]
    for unclear in (rows, content, "Naam,Email\nAda Sample,ada@example.edu"):
        with pytest.raises(UsageError, match="which columns") as caught:
            read(unclear)
        assert caught.value.hint is Remedy.CHOOSE_COLUMNS
    with pytest.raises(UsageError, match="did you mean 'Voornaam'"):
        read(content, name=("Vornaam",))


def test_rows_that_are_passed_over_are_told(read):
    found = read("Name,ID,Mark\nAda Sample,7,1\nAda Sample,7,2\nBo Sample,-\nCy Sample,-\n,,1.5\n")
    assert found.lines == [2, 4, 5]
    assert found.passed_over == [
        "Row 6, '1.5', is not a student.",
        "Row 3 repeats row 2, Ada Sample (7).",
    ]


def test_notes_in_a_plain_list_are_not_students(read):
    found = read("# Autumn\nCourse: Games\n\nAda Sample\nstudent2\n=====\n")
    assert [one.name for one in found.people] == ["Ada Sample", "student2"]
    assert len(found.passed_over) == 3


def test_a_team_is_one_whatever_its_case(read):
    found = read("Name,Team\nAda Sample,Red\nBo Sample,RED\nCy Sample,-\n")
    assert [one.team for one in found.people] == ["Red", "Red", ""]


def test_canvas_with_its_columns_moved(read):
    found = read("ID,Section,Quiz (1),Student\n,,10,    Points Possible\n41,A,9,Ada Sample\n")
    assert found.people == [Person(name="Ada Sample", canvas_id="41")]


def test_an_encoding_is_named_and_never_guessed(read):
    with pytest.raises(UsageError, match="not UTF-8 text at line 3") as caught:
        read(PLAIN.encode("cp1252"))
    assert caught.value.hint is Remedy.CHOOSE_ENCODING
    assert read(PLAIN.encode("cp1252"), encoding="cp1252").people == TWO
    assert read(PLAIN.encode("utf-8-sig"), encoding="cp1252").people == TWO
    with pytest.raises(UsageError, match="no encoding 'hex'"):
        read(PLAIN, encoding="hex")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("\n,\n", "is empty"),
        ("Name,ID\n", "lists nobody"),
        ("Sam Sample\nsam sample\n", "Rows 1 and 2 .* the name 'sam sample'"),
        ("Name,ID\nSam Sample,1\nSam Sample,\n", "Rows 2 and 3 .* the name"),
        ("Name,ID\nAda Sample,1\nBo Sample,1\n", "Rows 2 and 3 .* the ID '1'"),
        ("Name,ID\nAda Sample,1.23E+11\n", "Row 2 .* has rounded"),
        ("Name;ID\nAda Sample;1,23E+11\n", "Row 2 .* has rounded"),
        ("Name,ID\nSample, Ada,7\n", "Row 2 .* more cells than the header"),
        ('Name,ID,Note\nAda Sample,1,"late\nBo Sample,2,\n', "Row 2 .* stray quotation mark"),
        ("Name\nAda".encode("utf-16-le"), "a NUL at line 1"),
        ("Games\n\nAda Sample\nBo Sample\n", "Row 1 .* may be a title"),
        (b"\xd0\xcf\x11\xe0", "has a password"),
        (b"PK\x03\x04 cut short", "is damaged"),
    ],
)
def test_a_doubtful_list_is_refused(read, content, said):
    with pytest.raises(UsageError, match=said):
        read(content)


@pytest.mark.parametrize("name", ["class.xls", "class.ods", "class.numbers", "absent.csv"])
def test_a_file_that_cannot_be_read(tmp_path, name):
    with pytest.raises(UsageError, match="be read"):
        read_class_list(tmp_path / name, Choice())


def test_a_workbook_is_read_as_it_looks(tmp_path):
    def change(page):
        page["B4"].number_format = "000"
        page.merge_cells("C4:C5")
        page["XFD1048576"].font = Font(bold=True)
        page.parent.create_sheet("Notes", 0).append(["Marked in January"])

    rows = [
        ["Games 101"],
        [],
        ["Name", "ID", "Team"],
        ["Ada Sample", 7, 1],
        ["Zoë Exámple", 1234.0],
    ]
    found = read_class_list(workbook(tmp_path / "class.xlsx", rows, change), Choice())
    assert found.people == [replace(one, team="1") for one in TWO]
    assert found.lines == [4, 5]
    assert found.passed_over == ["Only the sheet 'Sheet' was read, and not 'Notes'."]


def test_a_workbook_keeps_an_id_of_fifteen_digits_and_no_more(tmp_path):
    path = workbook(tmp_path / "class.xlsx", [["Name", "ID"], ["Ada Sample", 123456789012345]])
    assert read_class_list(path, Choice()).people[0].id == "123456789012345"
    workbook(path, [["Name", "ID"], ["Ada Sample", 1234567890123450]])
    with pytest.raises(UsageError, match="has rounded"):
        read_class_list(path, Choice())


def test_limits(read, path):
    names = "".join(f"Sample {at}\n" for at in range(MAX_ROWS))
    assert len(read(names + "\n").people) == MAX_ROWS
    with pytest.raises(UsageError, match="more than 5,000 rows"):
        read(names + "One More\n")
    with pytest.raises(UsageError, match="larger than 10 MB"):
        read(b"a" * (MAX_MB * 2**20 + 1))
    workbook(path, [["Name"]], lambda page: page.cell(MAX_ROWS + 1, 1, "One More"))
    with pytest.raises(UsageError, match="more than 5,000 rows"):
        read_class_list(path, Choice())
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/media/image1.bmp", bytes(MAX_UNPACKED_MB * 2**20))
    with pytest.raises(UsageError, match="unpacks to more than 20 MB"):
        read_class_list(path, Choice())
