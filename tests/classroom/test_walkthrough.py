"""The manual's page on a class, run as it is written, with forty students and their accidents."""

import csv
import shlex
from collections import Counter
from pathlib import Path

import pytest

from arena.programs.samples import samples_folder
from tests.classroom import downloads, sheets
from tests.docs.pages import blocks, save_files
from tests.support import write_bot

SOUND = """
from arena.bot import Dudo

def play(view):
    if view.bid and (view.chance(view.bid) < {doubt} or not view.legal_bids):
        return Dudo()
    return max(view.legal_bids, key=view.chance)
"""
PEOPLE = [sheets.student(417 + at, f"Zoë Sample{chr(65 + at % 20)}") for at in range(40)]
ACCIDENTS = {
    0: {"bot.py": "def play(view)\n    return 'dudo'"},
    1: None,
    2: {"report.pdf": "%PDF"},
    3: {"My Bot (final).py": SOUND.format(doubt=0.3).encode("utf-16")},
    4: {"bot.py": "from helper import play", "helper.py": SOUND.format(doubt=0.3)},
    5: {"work.zip": downloads.zip_bytes({"work/bot.py": SOUND.format(doubt=0.35)}), "a.pdf": "%"},
    6: {"bot.py": "def play(view):\n    while True: pass"},
    7: {"bot.py": (samples_folder() / "odds.py").read_text()},
    8: {"bot.py": "import requests"},
}


def hand_in(platform, at, person):
    files = ACCIDENTS.get(at, {"bot.py": SOUND.format(doubt=at / 80)})
    if files is None:
        return {}
    if platform == "moodle":
        return downloads.moodle(person.name, person.moodle_id, files)
    name = " ".join(reversed(person.name.split()))
    return downloads.canvas(name, person.canvas_id, files, late=at == 9, attempt=1 + (at == 4))


@pytest.mark.slow
@pytest.mark.parametrize("platform", ["canvas", "moodle"])
def test_forty_entries_come_back_as_a_gradebook(arena, platform, page):
    export, column, heading = {
        "canvas": (sheets.canvas_gradebook, "Perudo", sheets.POINTS_COLUMN),
        "moodle": (sheets.moodle_worksheet, "Grade", "Grade"),
    }[platform]
    book = export(Path("gradebook.csv"), PEOPLE)
    files = [hand_in(platform, *numbered) for numbered in enumerate(PEOPLE)]
    downloads.as_zip({name: its for each in files for name, its in each.items()})
    write_bot(SOUND.format(doubt=0.4), "mended.py")
    save_files("class.md")
    # All but the number of games is as the page has it.
    Path("class.toml").write_text(Path("class.toml").read_text().replace("400", "12"))
    script = "".join(blocks("class.md", "sh")).replace("--column Perudo", f"--column {column}")
    if platform == "moodle":  # Its worksheet has no school ids.
        script = script.replace("0000417", PEOPLE[0].email)
    for _, *words in map(shlex.split, script.splitlines()):
        arena(*words, status=1 if words[0] == "import" else 0)

    rows = list(csv.DictReader(arena("grades").stdout.splitlines()))
    assert Counter(row["status"] for row in rows) == {"played": 36, "refused": 3, "no entry": 1}
    assert [row["late"] for row in rows].count("True") == (platform == "canvas")
    by_id = {row[f"{platform}_id"]: row for row in rows}
    rates = [by_id[getattr(person, f"{platform}_id")]["win_rate"] for person in PEOPLE]
    wanted = [min(40 + 200 * float(rate), 100) if rate else 0 for rate in rates]
    before, after = (
        list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
        for path in (book, Path("filled.csv"))
    )
    changed = [new[heading] for old, new in zip(before, after, strict=True) if old != new]
    assert list(map(float, changed)) == pytest.approx(wanted, abs=0.02)
    assert [row | {heading: ""} for row in after] == [row | {heading: ""} for row in before]
    assert len(list(Path("feedback").iterdir())) == 40
    arena("verify")

    (folder,) = Path("feedback").glob(f"* {by_id[getattr(PEOPLE[20], f'{platform}_id')]['owner']}")
    page.goto(folder.rename("handed back").resolve().as_uri() + "/index.html")
    page.get_by_role("link", name="Game ").first.click()
    page.click("#forward")
    assert page.locator("#moves li").count()
