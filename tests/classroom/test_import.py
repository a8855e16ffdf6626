import re
from pathlib import Path

from msgspec.structs import replace

from tests.classroom.downloads import as_folder, as_zip, canvas, moodle
from tests.classroom.sheets import CLASS, canvas_gradebook, moodle_worksheet
from tests.support import write_bot

BOT = "play = lambda view: 'dudo' if view.bid else view.legal_bids[0]\n"


def bot(mark):
    return {"bot.py": f"{BOT}# {mark}\n"}


def entered(arena):
    """The mark in each student's current bot, by their id."""
    folder = f"sources{len(list(Path().glob('sources*')))}"
    return {
        re.search(r"\((.*)\)", who)[1]: Path(one["folder"], "bot.py").read_text().split()[-1]
        for one in arena.json("sources", folder)["bots"]
        for who in one["people"]
    }


def test_a_canvas_download_is_entered_once(target, arena):
    arena("roster", canvas_gradebook(Path("list.csv")))
    two_files = {"bot.py": "from helper import play  # a", "helper.py": BOT}
    old = as_zip(
        canvas("Sample, Ada", 4101, two_files, attempt=2)
        | canvas("Exámple, Zoë", 4102, {"bot.py": "def play(view): 1 / 0"})
        | canvas("Specimen, Sam", 4104, bot("d"), late=True)
        | canvas("Stranger, Sam", 4199, bot("x"))
        | {"notes.txt": "mine"}
    )
    said = arena("import", old, status=1).stdout
    assert re.search(r"Zoë \(0000002\): Refused: .* ZeroDivisionError", said)
    assert re.findall(r"Not placed: ([a-z.]+)", said) == ["notes.txt", "strangersam"]
    assert "nothing from Specimen, Sam (0000003)." in said
    assert entered(arena) == {"0000001": "a", "0000004": "d"}
    record = arena.json("uploads")
    assert [[one["late"] for one in kind] for kind in record.values()] == [[False, True], [False]]

    assert "2 imported before" in arena("import", old, status=1).stdout
    assert arena.json("uploads") == record
    arena("import", as_folder(canvas("Sample, Ada", 4101, bot("newer"))), "--no-check")
    arena("import", old, status=1)
    assert entered(arena)["0000001"] == "newer"


def test_an_older_hand_in_is_passed_over_and_the_teacher_is_told(arena):
    arena("roster", canvas_gradebook(Path("list.csv")))
    older = canvas("Sample, Ada", 4101, bot("older"))
    large = canvas("Exámple, Zoë", 4102, bot("large") | {"t.bin": bytes(2_000_000)}, late=True)
    arena("import", as_zip(canvas("Sample, Ada", 4101, bot("newer"))), "--no-check")
    arena("import", as_zip(large), "--max-size", 1, status=1)
    arena("submit", write_bot(bot("mended")["bot.py"]), "--owner", 4102, "--no-check")
    assert arena("import", as_zip(older | large)).stdout.count(": Passed over") == 2
    assert entered(arena) == {"0000001": "newer", "0000002": "mended"}
    assert [one["late"] for one in arena.json("uploads")["uploads"]] == [False, True]


def test_a_teammates_notes_do_not_displace_the_bot(arena):
    team = [replace(one, team="Reds") for one in CLASS[:2]]
    arena("roster", canvas_gradebook(Path("list.csv"), team))
    arena("roster", moodle_worksheet(Path("list.csv"), team))
    notes = {"README.md": "Our bot"}
    for mark, files in {
        "c": canvas("Sample, Ada", 4101, bot("c")) | canvas("Exámple, Zoë", 4102, notes),
        "m": moodle("Ada Sample", 88001, notes) | moodle("Zoë Exámple", 88002, bot("m")),
    }.items():
        assert "README.md" in arena("import", as_zip(files), "--no-check", status=1).stdout
        assert set(entered(arena).values()) == {mark}


def test_a_refused_entry_is_tried_again_under_new_limits(arena, enrol):
    enrol("Name,ID", "Ada Sample,417")
    download = as_folder({"417/bot.py": BOT, "417/table.bin": bytes(2_000_000)})
    for _ in range(2):
        assert "over the limit" in arena("import", download, "--max-size", 1, status=1).stdout
    arena("import", download, "--no-check")
    assert [one["mended"] for one in arena.json("uploads")["refusals"]] == [True]


def test_a_missing_compiler_is_not_the_students_fault(arena, enrol, monkeypatch):
    enrol("Name,ID", "Ada Sample,417")
    monkeypatch.setenv("PATH", "")
    download = as_folder({"417/bot.rs": "fn main() {}"})
    assert "1 not checked" in arena("import", download, status=1).stdout
    assert [one["arena_failed"] for one in arena.json("uploads")["refusals"]] == [True]


def test_moodles_teams_hand_in_one_bot(arena):
    teams = ("Reds", "Reds", "Blues", "Blues")
    listed = [replace(one, team=team) for one, team in zip(CLASS, teams, strict=True)]
    arena("roster", moodle_worksheet(Path("list.csv"), listed))
    files = moodle("Reds-Ada Sample", 88001, bot("red")) | moodle(
        "Reds-Zoë Exámple", 88002, bot("red")
    )
    files |= moodle("Sam Specimen", 88003, bot("one")) | moodle("Sam Specimen", 88004, bot("two"))
    said = arena("import", as_zip(files), "--no-check", status=1).stdout
    assert "Blues: Not checked: The team's members handed in different bots" in said
    assert [one["arena_failed"] for one in arena.json("uploads")["refusals"]] == [True]
    assert list(entered(arena).values()) == ["red", "red"]
    # A group's own number may be any student's too.
    arena("import", as_zip(moodle("Blues", 88001, bot("blue"))), "--no-check")
    assert (
        "Not placed" in arena("import", as_zip(moodle("Greens", 88001, bot("x"))), status=1).stdout
    )
    assert sorted(entered(arena).values()) == ["blue", "blue", "red", "red"]


def test_a_list_without_the_platforms_ids_is_matched_only_by_a_name_that_is_unique(arena, enrol):
    enrol("Name,ID", "Ada Sample,1", "Sam Specimen,2", "Sam Specimen,3", "Bo Sample,4101")
    files = canvas("Sample, Ada", 4101, bot("a")) | canvas("Specimen, Sam", 4102, bot("s"))
    said = arena("import", as_zip(files), "--no-check", status=1).stdout
    assert "Ada Sample (1), matched by name" in said
    assert "whose it is, of Sam Specimen (2) and Sam Specimen (3)" in said
    assert entered(arena) == {"1": "a"}


def test_a_folder_may_be_named_by_id_name_or_alias(arena, enrol):
    made = enrol("Name,ID", "Ada Sample,007", "Zoë Exámple,008", "Bo Sample,009", "Cy Sample,010")
    labels = {"007": "a", "example_zoe": "z", "Bo Sample 9": "b", made["Cy Sample"]["owner"]: "c"}
    files = {f"{label}/bot.py": bot(mark)["bot.py"] for label, mark in labels.items()}
    arena("import", as_folder(files), "--no-check")
    assert entered(arena) == {"007": "a", "008": "z", "009": "b", "010": "c"}


def test_a_browsers_second_copy_draws_a_warning(arena, enrol):
    enrol("Name,ID", "Ada Sample,417")
    download = as_folder({"417/bot.py": BOT, "417/bot (1).py": BOT})
    assert "bot.py plays, even if bot (1).py is newer" in arena("import", download).stderr


def test_it_needs_a_roster(arena):
    assert "arena roster" in arena.error("import", as_folder({"ada/bot.py": BOT}))
    assert not Path("arena.db").exists()
