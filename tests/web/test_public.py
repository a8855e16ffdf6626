"""What the site keeps from the public, and what it records of those whom it turns away."""

import csv
from pathlib import Path

from arena.store.database import Database
from arena.store.uploads import KEPT_REFUSALS, Arrival, refuse
from arena.web.app import ROUTERS
from tests.support import SEED, write_bot

RUDE = """
    from arena.bot import Bid, Dudo
    def play(view):
        print("its dice", view.dice)
        assert view.game != 1, "its crash"
        return Dudo("RUDE") if view.bid else Bid(*view.legal_bids[0], "RUDE")
"""


def answers(server, token, name):
    """Ask every route that can be read, for the first tournament and game and for this bot."""
    values = dict.fromkeys(("number", "game", "stage", "tie"), 1) | {"language": "python"}
    found = {}
    for route in (route for router in ROUTERS for route in router.routes):
        for query in ({}, {"tournament": 1}) if "GET" in route.methods else ():
            answer = server.http.get(
                route.path.format(**values),
                params={"name": name, **query},
                headers={"Authorization": f"Bearer {token}"},
            )
            found[route.path, *query] = (answer.status_code, answer.text)
    return found


def text_in(folder):
    return "".join(path.read_text() for path in Path(folder).rglob("*.*"))


def test_a_held_tournament_changes_no_answer_until_it_is_published(target, samples, server, token):
    ada = token("ada")
    samples("submit", write_bot(RUDE), "--owner", "ada", "--no-check")
    before = answers(server.start(), ada, "ada")
    flags = ("--bots", "ada,odds", "--games", 4, "--seed", SEED, "--name", "The final")
    assert samples.json("tournament", *flags, "--hold")["held"]
    assert answers(server.start(), ada, "ada") == before  # A new server remembers no answers.
    assert "is held" in samples("report", "report").stderr
    assert SEED not in text_in("report")

    assert "now public" in samples("publish", "--tournament", 1).stdout
    assert "already public" in samples("publish", "--tournament", 1).stdout
    shown = str(answers(server, ada, "ada"))
    assert all(secret in shown for secret in (SEED, "The final", "its dice", "its crash"))


def test_real_names_and_muted_remarks_are_on_no_page(samples, server):
    Path("class.csv").write_text("Name,Student ID,Team\nRealname,7654321,Realteam\n")
    (row,) = csv.DictReader(samples("roster", "class.csv").stdout.splitlines())
    samples("submit", write_bot(RUDE), "--owner", "7654321", "--name", "x", "--no-check")
    name = f"{row['owner']}:x"
    samples("submit", write_bot(RUDE.replace("RUDE", "KIND"), "kind.py"), "--no-check")
    samples("tournament", "--bots", f"{name},kind", "--games", 4, "--match-games", 1)
    server.start()

    def public():
        samples("report", "report")
        return str(answers(server, "none", name)), text_in("report")

    assert ["RUDE" in shown for shown in public()] == [True, True]
    samples("mute", row["owner"])
    for shown in public():
        assert [word for word in ("RUDE", "KIND", "Real", "7654321") if word in shown] == ["KIND"]
    assert "RUDE" in samples("export").stdout
    samples("verify")
    assert "undo that" in samples.error("mute", name, "--undo")
    samples("rename", row["owner"], "ada")
    assert "RUDE" not in server.http.get("/games/1").text
    samples("mute", "ada", "--undo")
    assert "RUDE" in server.http.get("/games/1").text


def test_a_refused_upload_is_recorded_with_its_time_and_reason(arena, server, token):
    ada, bo = token("ada"), token("bo")
    server.start()
    server.upload(ada, b"def play(view):\n    return 1 / 0")
    server.start("closes_at = 2001-02-03T04:05:00Z")
    assert [server.upload(bo, b"").status_code for _ in range(3)] == [403] * 3
    broken, late = arena.json("uploads")["refusals"]
    assert (broken["owner"], broken["late"], broken["arena_failed"]) == ("ada", False, False)
    assert "ZeroDivisionError" in broken["reason"]
    assert "Traceback" in broken["detail"]
    assert (late["owner"], late["late"]) == ("bo", True)
    assert f"{late['at']}  bo, late: refused. Uploads closed" in arena("uploads").stdout
    assert arena("uploads", "--format", "csv").stdout.count("\n") == 1


def test_only_an_owners_first_and_latest_refusals_are_kept(arena, token):
    token("ada")
    with Database("arena.db") as database, database.write() as tx:
        for number in range(2 * KEPT_REFUSALS + 5):
            refuse(tx, Arrival(owner="ada", at="", by_organiser=False), str(number), "", False)
    kept = [int(one["reason"]) for one in arena.json("uploads")["refusals"]]
    assert kept == [*range(100), *range(105, 205)]
