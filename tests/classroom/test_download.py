"""Taking a bulk download apart, and putting each student's entry back together."""

import io
import json
import os
import stat
import tarfile
import tempfile
import tracemalloc
import unicodedata
import zipfile
from pathlib import Path

import pytest

from arena.classroom import download, download_listing
from arena.classroom.download import Stray, opened
from arena.errors import UsageError
from arena.people import Person
from arena.programs.program import unpack
from arena.programs.submission import RefusedError, read_source, read_submission
from arena.sandbox.process import MB
from tests.classroom.downloads import (
    as_folder,
    as_zip,
    canvas,
    canvas_text,
    moodle,
    moodle_text,
    zip_bytes,
)
from tests.support import ROOT, need

PLAY = "def play(view):\n    return 'dudo' if view.bid else view.legal_bids[0]\n"
BOT = {"bot.py": PLAY}
UUID = "3f2b8c1e-9a4d-4e6f-8b7a-0c1d2e3f4a5b"
either_form = pytest.mark.parametrize("saved", [as_zip, as_folder])


def write(handin):
    try:
        return handin.write(Path(tempfile.mkdtemp(dir=".")))
    except RefusedError as refusal:
        return str(refusal)


def outcomes(path, max_mb=1):
    """Give by its label each entry as it is written, or else why it is refused."""
    with opened(path, max_mb) as found:
        return {handin.label: write(handin) for handin in found.handins}


def only(files):
    [outcome] = outcomes(as_zip(files)).values()
    return outcome


def from_canvas(files, **how):
    return only(canvas("Lee, Ann", 501, files, **how))


def contents(written):
    return unpack(written.path.read_bytes())


def tar_bytes(name, content):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        header = tarfile.TarInfo(name)
        header.size = len(content)
        archive.addfile(header, io.BytesIO(content.encode()))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "who", "late", "own"),
    [
        ("leeann_501_9001_bot.py", "leeann", False, "bot.py"),
        ("leeann_LATE_501_9001_bot-1.py", "leeann", True, "bot.py"),
        ("leeann_late_501_9001_bot-12.py", "leeann", True, "bot.py"),
        ("lee--ann-late_501_9001_bot.py", "lee--ann", True, "bot.py"),
        ("slatekate_501_9001_LATE_1_2_bot.py", "slatekate", False, "LATE_1_2_bot.py"),
        ("leeann_501_9001_2024_01_bot.py", "leeann", False, "2024_01_bot.py"),
        ("leeann_501_9001_bot-2024.py", "leeann", False, "bot-2024.py"),
        ("leeann_501_9001_bot-1.2.py", "leeann", False, "bot-1.2.py"),
        (f"leeann_501_9001_My Bot-{UUID}.py", "leeann", False, "My Bot.py"),
        ("de_la_cruzana2_501_9001_bot.py", "de_la_cruzana2", False, "bot.py"),
        ("team_3_501_9001_bot.py", "team_3", False, "bot.py"),
        ("team_3_LATE_501_9001_bot.py", "team_3", True, "bot.py"),
        ("20240117_501_9001_bot.py", "20240117", False, "bot.py"),
        ("王小明_501_9001_bot.py", "王小明", False, "bot.py"),
        ("शर्मा_501_9001_bot.py", "शर्मा", False, "bot.py"),
        ("_501_9001_bot.py", "", False, "bot.py"),
    ],
)
def test_canvas_names(name, who, late, own):
    with opened(as_zip({name: PLAY}), 1) as found:
        [handin] = found.handins
        assert handin.who == Person(name=who, canvas_id="501")
        assert (handin.late, handin.order, handin.paths) == (late, 9001, [name])
        assert write(handin).shown_as == own


def test_canvas_anonymous_grading_names_nobody():
    files = {"anon_12345_9001_bot.py": PLAY, "LATE_anon_x7Kp2_9002_bot.py": PLAY}
    with opened(as_zip(files), 1) as found:
        said = [(one.label, one.who, one.late) for one in found.handins]
    assert said == [("LATE_anon_x7Kp2", Person(), True), ("anon_12345", Person(), False)]


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
@pytest.mark.parametrize("name", ["Zoë O'Neil-Day", "Participant", ". Sukarno", "Ann 2"])
def test_moodle_names(name, joint):
    files = {"__init__.py": "", "bot-1.py": PLAY, "12_34_table.json": "{}"}
    named = moodle(name, 77, files, joint=joint) | moodle_text(name, 77, joint=joint)
    with opened(as_zip(named), 1) as found:
        [handin] = found.handins
        assert (handin.who, handin.late) == (Person(name=name, moodle_id="77"), False)
        assert sorted(handin.paths) == sorted(named)
        assert set(contents(write(handin))) == set(files)


def test_a_group_is_known_by_its_name_and_its_number_is_no_students():
    files = {
        **moodle("Blue-Green", 4, BOT),
        **moodle("Red-Ann Lee", 77, BOT),
        **moodle("Red-Jean-Luc Roy", 78, BOT),
        **canvas("The Bluffers", 501, BOT),
        "Default group_assignsubmission_file/bot.py": PLAY,
    }
    with opened(as_zip(files), 1, ["Blue", "Blue_Green", "Red", "The Bluffers"]) as found:
        assert [handin.who for handin in found.handins] == [
            Person(team="Blue_Green"),
            Person(team="Default group"),
            Person(name="Ann Lee", moodle_id="77", team="Red"),
            Person(name="Jean-Luc Roy", moodle_id="78", team="Red"),
            Person(name="thebluffers", canvas_id="501", team="The Bluffers"),
        ]
        assert len({write(handin).digest for handin in found.handins}) == 1


def test_a_download_is_the_same_however_it_was_packed_again():
    files = canvas("Müller, Zoë", 501, BOT | {"é.txt": ""}) | moodle("Zoë Roy", 7, {"a/b.py": PLAY})

    def digests(path):
        return {label: written.digest for label, written in outcomes(path).items()}

    expected = digests(as_zip(files))
    assert set(expected) == {"müllerzoë_501", "Zoë Roy_7"}
    on_a_mac = {f"hw/all/{unicodedata.normalize('NFD', name)}": its for name, its in files.items()}
    on_a_mac |= {"__MACOSX/hw/._all": "", "hw/.DS_Store": "", "hw/all/._müllerzoë_501_1_a.py": ""}
    on_windows = {"cs_101_2026_all\\" + name.replace("/", "\\"): its for name, its in files.items()}
    for path in (as_folder(on_a_mac), as_zip(on_a_mac), as_zip(on_windows, "windows.zip")):
        assert digests(path) == expected
        with opened(path, 1) as found:
            assert found.strays == []


def test_names_in_utf8_need_no_flag():
    unmarked = zip_bytes(moodle("Zo??", 7, BOT)).replace(b"Zo??", "Zoë".encode())
    Path("hw.zip").write_bytes(unmarked)
    assert list(outcomes(Path("hw.zip"))) == ["Zoë_7"]


@either_form
def test_a_folder_or_a_file_for_each_student(saved):
    files = {
        "hw/Ann Lee/bot.py": PLAY,
        "hw/Ann Lee/run_12_34_log.txt": "",
        "hw/b.roy.py": PLAY,
        "hw/0042.tar.gz": tar_bytes("mine/bot.py", PLAY),
        "hw/notes.txt": "",
        "grades.csv": "",
    }
    with opened(saved(files), 1) as found:
        assert {one.label: write(one).shown_as for one in found.handins} == {
            "0042": "bot.tar.gz",
            "Ann Lee": "bot.py and 1 other file",
            "b.roy": "bot.py",
        }
        assert {one.who for one in found.handins} == {Person()}
        assert [stray.path for stray in found.strays] == ["hw/notes.txt", "grades.csv"]


@pytest.mark.parametrize(
    "inner", [["agent.py"], ["bot.py", "a_1_2_log.txt"], ["src/a.py", "tests/b.py"]]
)
def test_the_folder_of_a_lone_student_is_not_taken_for_the_class(inner):
    assert list(outcomes(as_folder({f"hw/ann/{path}": PLAY for path in inner}))) == ["ann"]


def test_a_resubmission_has_its_first_names_and_digest_again():
    files = {"bot.py": f"import dice\nmost = dice-1  # dice-1.py\n{PLAY}", "dice.py": ""}
    again = from_canvas(files, attempt=2)
    assert set(contents(again)) == {"bot.py", "dice.py"}
    assert again.digest == from_canvas(files).digest
    assert again.shown_as == "bot.py and 1 other file"


@pytest.mark.parametrize(
    "use", ["open('table-1.json')", "f'./table-{n}.json'", "need('./table-1')"]
)
@pytest.mark.parametrize("attempt", [1, 2])
def test_a_number_stays_in_a_name_that_the_code_uses(use, attempt):
    written = from_canvas({"bot.py": PLAY + use, "table-1.json": "{}"}, attempt=attempt)
    assert set(contents(written)) == {"bot.py", "table-1.json"}


@pytest.mark.parametrize("older", ["bot.py", "bot-1.py", "bot-2.py"])
def test_the_newer_of_two_copies_wins(older):
    files = {"leeann_LATE_501_1000_bot-1.py": "new", f"leeann_501_999_{older}": "old"}
    with opened(as_zip(files), 1) as found:
        [handin] = found.handins
        written = write(handin)
    assert (handin.late, handin.order, contents(written)) == (True, 1000, {"bot.py": b"new"})
    assert [stray.path for stray in written.left_out] == [older]


def test_a_report_changes_nothing():
    report = {"Report.PDF": bytes(2 * MB), "notes.docx": ""}
    packed = {"mine.zip": zip_bytes({"mine/bot.py": PLAY, "mine/report.pdf": ""})}
    entries = [from_canvas(files) for files in (BOT, BOT | report, packed | report)]
    assert len({written.digest for written in entries}) == 1
    assert [written.shown_as for written in entries] == ["bot.py", "bot.py", "mine.zip"]


DATA = {"data.zip": zip_bytes({"data/table.json": "{}"})}
PROJECT = {"mine.zip": zip_bytes({"mine/bot.py": PLAY, "mine/helper.py": ""})}


@pytest.mark.parametrize(
    ("files", "paths"),
    [
        (BOT | DATA, {"bot.py", "data/table.json"}),
        ({"bot.py": PLAY + "ZipFile('data.zip')"} | DATA, {"bot.py", "data.zip"}),
        (PROJECT | {"table.json": "{}"}, {"bot.py", "helper.py", "table.json"}),
        (PROJECT | DATA, {"bot.py", "helper.py", "data/table.json"}),
        (BOT | {"lib.tar.gz": tar_bytes("lib/odds.py", "")}, {"bot.py", "lib/odds.py"}),
    ],
)
def test_an_archive_beside_other_files(files, paths):
    assert set(contents(from_canvas(files, attempt=2))) == paths


def test_a_loose_file_wins_over_its_copy_in_an_archive():
    written = from_canvas(PROJECT | {"bot.py": "mended"})
    assert contents(written) == {"bot.py": b"mended", "helper.py": b""}
    reason = "The loose file of that name takes its place."
    assert written.left_out == (Stray("mine.zip/bot.py", reason),)


NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": PLAY}], "nbformat": 4})
PACKAGE = {"__init__.py": "", "bot.py": f"from mine import odds\n{PLAY}", "odds.py": ""}


@pytest.mark.parametrize(
    ("files", "main", "others"),
    [
        ({"Bot.java": "void main(", "Odds.java": ""}, "Bot.java", {"Odds.java"}),
        ({"a.c": '#include "odds.h"\nint main(void) {}', "odds.h": ""}, "a.c", {"odds.h"}),
        ({"Homework 3.ipynb": NOTEBOOK}, "bot.py", set()),
        ({"mine.zip": zip_bytes(PACKAGE)}, "mine/bot.py", {"mine/__init__.py", "mine/odds.py"}),
    ],
)
def test_what_is_written_is_read_as_an_entry(files, main, others):
    source = read_source(from_canvas(files, attempt=2).path)
    assert (source.main, set(source.files)) == (main, {main, *others})


@pytest.mark.slow
@pytest.mark.parametrize(("starter", "compiler"), [("Starter.java", "javac"), ("starter.c", "cc")])
def test_a_resubmitted_starter_builds(sandbox, starter, compiler):
    need(compiler)
    files = {starter: (ROOT / "sample_bots/starters" / starter).read_bytes(), "report.pdf": ""}
    assert read_submission(from_canvas(files, attempt=2).path, "a").program.filename == starter


@either_form
def test_a_virtual_environment_is_left_out(saved):
    venv = {"venv/pyvenv.cfg": ""} | {f"venv/lib/{n}.py": "" for n in range(1100)}
    [written] = outcomes(saved(moodle("Ann Lee", 7, BOT | venv))).values()
    assert set(contents(written)) == {"bot.py"}


@pytest.mark.parametrize(
    ("files", "refusal"),
    [
        ({"../Bo Roy_8_assignsubmission_file/bot.py": ""}, "The entry holds '../Bo Roy_8_"),
        ({"a.zip": zip_bytes({"../a.py": ""})}, "a.zip holds '../a.py', a path that leaves its"),
        ({"bot.py": bytes(2 * MB)}, "The entry is over the limit of 1 MB"),
        ({"a.zip": zip_bytes({"bot.py": bytes(2 * MB)})}, "a.zip is over the limit of 1 MB"),
        ({f"{n}.zip": zip_bytes({n: bytes(MB)}) for n in "ab"}, "The entry is over the limit"),
        ({f"{n}.zip": zip_bytes({"a.py": n}) for n in "ab"}, "The entry holds a different 'a.py'"),
        ({f"{n}.zip": zip_bytes(BOT) for n in "abcdef"}, "The entry holds more than 5 archives"),
        ({f"lib/{n}.js": "" for n in range(1001)}, "The entry is over the limit of 1,000 files"),
        ({"a": "", "a/b": ""}, "The entry holds 'a' twice"),
        ({"a.zip": "not one"}, "a.zip is not a readable zip"),
        ({"report.pdf": ""}, "The entry holds only report.pdf"),
        ({".DS_Store": ""}, "The entry holds no files"),
    ],
)
def test_unfit_files_cost_only_their_own_entry(files, refusal):
    found = outcomes(as_zip(moodle("Ann Lee", 7, files) | moodle("Bo Roy", 8, BOT)))
    assert found["Ann Lee_7"].startswith(refusal)
    assert contents(found["Bo Roy_8"]) == {"bot.py": PLAY.encode()}
    assert {path.name for path in Path().rglob("*.*")} == {"submissions.zip", "entry.zip"}


def test_text_alone_is_no_entry():
    typed = canvas_text("A", 1) | canvas_text("B", 2, kind="link") | moodle_text("C", 3)
    refusal = "The entry is only online text or a link; upload the bot's code as a file."
    assert outcomes(as_zip(typed)) == dict.fromkeys(["a_1", "b_2", "C_3"], refusal)


def test_a_link_is_not_followed():
    link = zipfile.ZipInfo("leeann_501_9001_bot.py")
    link.external_attr = stat.S_IFLNK << 16
    Path("secret.py").write_text(PLAY)
    Path("hw").mkdir()
    os.symlink("../secret.py", f"hw/{link.filename}")
    for path in (as_zip({link: "../secret.py"}), Path("hw")):
        assert outcomes(path)["leeann_501"].startswith("The entry holds 'bot.py', which is a link")


@pytest.mark.parametrize(
    ("offset", "refusal"),
    [
        (8, "The entry is encrypted; zip it without a password."),
        (16, "The entry holds 'bot.py', which is damaged in the download; download it again."),
    ],
)
def test_a_file_that_cannot_be_read_from_the_zip(offset, refusal):
    packed = bytearray(zip_bytes(canvas("A", 501, BOT) | canvas("B", 502, BOT)))
    packed[packed.index(b"PK\1\2") + offset] ^= 1  # in the first file's flags, or its checksum
    Path("hw.zip").write_bytes(packed)
    found = outcomes(Path("hw.zip"))
    assert (found["a_501"], found["b_502"].shown_as) == (refusal, "bot.py")


def test_a_path_that_leaves_the_download_is_a_stray():
    outside = ["/a.py", "../a.py", "C:/a.py", "hw/../a.py"]
    with opened(as_zip(dict.fromkeys([*outside, "hw/a_1_2_bot.py"], PLAY)), 1) as found:
        assert [handin.label for handin in found.handins] == ["a_1"]
        assert found.strays == [Stray(path, "Its path leaves the download.") for path in outside]


def test_one_entry_at_a_time_is_in_memory():
    path = as_zip({f"a_{n}_9_bot.py": bytes(MB) for n in range(1, 21)})
    tracemalloc.start()
    try:
        assert len(outcomes(path)) == 20
        assert tracemalloc.get_traced_memory()[1] < 6 * MB
    finally:
        tracemalloc.stop()


def test_what_is_no_download_is_refused_whole(monkeypatch):
    def cause(path):
        with pytest.raises(UsageError) as error:
            outcomes(Path(path))
        return error.value.cause

    Path("half.zip").write_bytes(zip_bytes(BOT)[:-30])
    assert cause("none") == "There is no zip or folder none"
    assert cause("half.zip") == "half.zip is not a zip, or only part of one"
    assert cause(as_folder({".DS_Store": ""})) == "submissions holds no files"
    path = as_zip(dict.fromkeys("abc", ""))
    monkeypatch.setattr(download, "MAX_AT_TOP", 2)
    assert cause(path) == "submissions.zip holds more than 2 files and folders side by side"
    monkeypatch.setattr(download_listing, "MAX_INDEX_MB", 100 / MB)
    assert cause(path) == "submissions.zip holds too many files for a zip"
