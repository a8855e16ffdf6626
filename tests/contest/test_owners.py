import csv
import re
from pathlib import Path

import pytest

from arena.programs.samples import samples_folder
from tests.support import write_bot


def test_every_owner_has_a_row(samples):
    Path("class.csv").write_text('Name\r\nAda\r\n\r\n"Bo, Jr"\r\n=Cy\r\nDee,\r\n', "utf-8-sig")
    made = list(
        csv.DictReader(samples("token", "create", "--from", "class.csv").stdout.splitlines())
    )
    assert len({row["token"] for row in made}) == 4
    for owner in ("Ada", "Bo, Jr"):
        samples("submit", write_bot(), "--owner", owner, "--no-check")
    samples("tournament", "--against", "odds", "--games", 4)
    samples("submit", write_bot(), "--owner", "Dee", "--no-check")
    samples("disqualify", "Bo, Jr")
    rows = list(csv.DictReader(samples("grades").stdout.splitlines()))
    assert [(row["owner"], row["status"], row["games"]) for row in rows] == [
        ("'=Cy", "no entry", ""),
        ("Ada", "played", "4"),
        ("Bo, Jr", "disqualified", ""),
        ("Dee", "did not play", ""),
    ]
    assert samples("token", "create", "--from", "class.csv").stdout == "owner,token\n"
    samples("disqualify", "Bo, Jr", "--undo")
    alike = [row["rank"] for row in csv.DictReader(samples("grades").stdout.splitlines())][1:3]
    assert alike[0] == alike[1] != ""


@pytest.mark.parametrize(
    ("names", "said"),
    [
        ("Ada\nada", "repeats"),
        ("Ada,12", "one column"),
        ("Ada\nodds", "already named"),
        ("a:b", "colon"),
    ],
)
def test_a_doubtful_list_makes_no_token(samples, names, said):
    Path("names.txt").write_text(names)
    assert said in samples.error("token", "create", "--from", "names.txt")
    assert samples.json("token", "list") == {"tokens": []}


def test_the_organiser_cannot_replace_an_entry_by_accident(arena):
    arena("token", "create", "ada")
    assert "--owner" in arena.error("submit", write_bot(name="ada.py"), "--no-check")
    assert "did you mean 'ada'" in arena.error("submit", "ada.py", "--owner", "adda")


def test_sources_flags_copies(samples):
    odds = (samples_folder() / "odds.py").read_text().partition("\n")[2]
    entries = {
        "a/b": "play = sound",
        "a_b": "# mine\nplay  =  sound",
        "c": odds,
        "d": "play = (sound)",
    }
    for owner, source in entries.items():
        samples("token", "create", owner)
        samples("submit", write_bot(source), "--owner", owner, "--no-check")
    listed, likeliest, *_ = samples("sources", "out").stdout.split("\n\n")
    assert listed.splitlines() == [
        "a/b: out/a_b, THE SAME AS a_b",
        "a_b: out/a_b-2, THE SAME AS a/b",
        "c: out/c, THE SAME AS the sample odds.py",
        "d: out/d",
    ]
    assert likeliest.startswith("LIKELY COPIES: a/b and a_b")
    assert re.search(r"out/a_b/bot.py:2-.*\n +def sound\(view\): +\| def sound", likeliest)
    assert Path("out/d/bot.py").read_text().endswith("play = (sound)\n")
    assert "not empty" in samples.error("sources", "out")
