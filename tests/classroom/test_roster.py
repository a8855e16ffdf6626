import csv
import stat
from pathlib import Path

from arena.store import people
from arena.store.database import Database
from tests.classroom.sheets import CLASS, canvas_gradebook, moodle_worksheet
from tests.support import token_holder, write_bot


def owners(target="arena.db"):
    with Database(target) as database, database.read() as tx:
        return {member.person.name: member.owner for member in people.every(tx)}


def holder(token):
    with Database("arena.db") as database:
        return token_holder(database, token)


def test_it_can_be_run_again_as_the_class_changes(target, arena, enrol):
    first = enrol("Name,Student ID", "Ada Sample,00417", "Bo Sample,00418", "Cy Sample,00419")
    assert enrol("Name,Student ID", "Ada Sample,00417") == {}
    Path("list.csv").write_text(
        "Name,Student ID\nAda Married,00417\nBo Sample,00418\nDee New,00420"
    )
    again = arena("roster", "list.csv")
    assert [row["id"] for row in csv.DictReader(again.stdout.splitlines())] == ["00420"]
    assert "Ada Sample (00417): name is now Ada Married." in again.stderr
    assert "Not on this list, and kept: Cy Sample (00419)" in again.stderr
    assert owners(target)["Ada Married"] == first["Ada Sample"]["owner"]
    assert len(set(owners(target).values())) == 4


def test_each_platforms_list_adds_its_ids_to_the_same_people(arena, table):
    made = table("roster", canvas_gradebook(Path("canvas.csv"), CLASS[:2]))
    assert [row["id"] for row in made] == ["0000001", "0000002"]
    assert table("roster", moodle_worksheet(Path("moodle.csv"), CLASS[:2])) == []
    for known_by in ("4101", "88001", "sample1@example.edu", "sample, ada"):
        assert holder(arena("token", "create", known_by).stdout) == made[0]["owner"]


def test_a_row_that_could_be_someone_else_changes_nothing(arena, enrol):
    enrol("Name,ID", "Sam Specimen,1", "Sam Specimen,2", "Ada Sample,3")
    before = arena.json("token", "list")
    for rows in ("Name\nNew Comer\nSam Specimen", "Name,ID\nNew Comer,3\nAda Sample,4"):
        Path("list.csv").write_text(rows)
        assert "can't be told from" in arena("roster", "list.csv", status=2).stderr
    assert arena.json("token", "list") == before
    assert "fits Sam Specimen (1) and" in arena.error("token", "revoke", "Sam Specimen")


def test_a_team_is_one_owner_and_its_entries_stay_with_it(arena, enrol):
    def regroup(*teams):
        rows = (f"{name} Sample,{name}01,{team}" for name, team in zip("ABCDE", teams, strict=True))
        made = enrol("Name,ID,Team", *rows)
        return made, list(owners().values())

    made, (reds, b, blues, d, alone) = regroup("Reds", "reds", "Blues", "Blues", "")
    assert (b, d, len({reds, blues, alone})) == (reds, blues, 3)
    assert len({row["token"] for row in made.values()}) == 5
    arena("submit", write_bot(), "--owner", "E01", "--no-check")
    swapped = regroup("Blues", "Blues", "Reds", "Reds", "")
    assert swapped == ({}, [reds, reds, blues, blues, alone])
    moved = regroup("Blues", "Reds", "Reds", "Greens", "Greens")
    assert moved == ({}, [reds, blues, blues, alone, alone])
    assert holder(made["B Sample"]["token"]) == blues
    Path("list.csv").write_text("Name,ID,Team\nD Sample,D01,Reds\nE Sample,E01,Reds")
    assert f"Nobody is left in {alone}" in arena("roster", "list.csv").stderr
    assert [bot["name"] for bot in arena.json("bots")["bots"]] == [alone]


def test_saved_tokens_open_in_excel_and_are_never_lost(arena, enrol):
    Path("tokens.csv").write_text("something else")
    Path("list.csv").write_text("Name\nZoë Exámple", encoding="utf-8")
    assert "left alone" in arena("roster", "list.csv", "-o", "tokens.csv", status=2).stderr
    assert owners() == {}
    for name in ("Zoë Exámple", "=Ada Sample"):
        enrol("Name", name, flags=("--output", "new.csv"))
    saved = Path("new.csv").read_bytes()
    rows = list(csv.DictReader(saved.decode("utf-8-sig").splitlines()))
    assert saved.startswith(b"\xef\xbb\xbfowner,token,")
    assert [row["name"] for row in rows] == ["Zoë Exámple", "'=Ada Sample"]
    assert [holder(row["token"]) for row in rows] == list(owners().values())
    assert stat.S_IMODE(Path("new.csv").stat().st_mode) == 0o600


def test_a_run_with_the_wrong_team_column_can_be_undone(arena, enrol):
    lines = ("Name,ID,Section", "A Sample,A01,X", "B Sample,B01,X", "C Sample,C01,X")
    enrol(*lines)
    before = owners()
    arena("submit", write_bot(), "--owner", "B01", "--no-check")
    enrol(*lines, flags=("--team-column", "Section"))
    assert set(owners().values()) == {before["B Sample"]}
    enrol(*lines, flags=("--team-column", "none"))
    assert owners() == before


def test_owners_from_before_the_roster_are_taken_over(arena, enrol):
    for name in ("ada", "Bo Sample", "guest"):
        arena("token", "create", name)
    enrol("Name,Login", "Ada Sample,ada", "Bo Sample,bo1", "Cy Sample,cy1")
    assert list(owners().values())[:2] == ["ada", "Bo Sample"]
    assert owners()["Cy Sample"] != "guest"


def test_tokens_go_by_a_persons_id_and_a_slip_makes_no_owner(arena, enrol):
    made = enrol("Name,ID,Team", "Ada Sample,00417,Reds", "Bo Sample,00418,Reds")
    assert "did you mean 'Ada Sample'" in arena.error("token", "create", "Ada Sampel")
    arena("token", "revoke", "417")
    assert [bool(holder(row["token"])) for row in made.values()] == [False, True]
    arena("token", "revoke", "reds")
    assert holder(made["Bo Sample"]["token"]) is None
