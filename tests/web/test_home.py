import io
import os
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import on_turn, write_bot

pytestmark = pytest.mark.slow

BOT = b"def play(view): return 'dudo' if view.bid else view.legal_bids[0]"
CONTEST = "games = 4\nmatch_games = 2\nmove_time = 5\nrule = { dice = 1 }\n"


def heavy(size):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("bot.py", BOT)
        archive.writestr("data", os.urandom(size))
    return packed.getvalue()


def client(server, token):
    def call(request, status=200, **query):
        signed = {"Authorization": f"Bearer {token}"}
        answer = server.http.request(*request.split(), params=query, headers=signed)
        assert answer.status_code == status, answer.text
        return answer.json()

    return call


def test_an_owner_changes_their_bots_only_as_an_upload_could(target, arena, server, token):
    secret, other = token("ada"), token("bo")
    Path("big.zip").write_bytes(heavy(1_200_000))
    for path in (write_bot(on_turn("1 / 0")), "big.zip"):
        arena("submit", path, "--owner", "ada", "--no-check")
    server.start(CONTEST + "max_size = 1")
    ada, bo = client(server, secret), client(server, other)
    for mark in (b" # 3", b" # 4"):
        server.upload(secret, BOT + mark)
    assert "ZeroDivisionError" in ada("POST /api/bot/activate", 422, name="ada", version=1)["error"]
    assert "limit of 1 MB" in ada("POST /api/bot/activate", 422, name="ada", version=2)["error"]
    ada("POST /api/bot/activate", 404, name="ada", version=9)
    assert ada("POST /api/bot/activate", name="ada", version=3)["change"] == "restored"
    for path in ("/api/bot/activate", "/api/bot/retire", "/api/prune"):
        bo(f"POST {path}", 403, name="ada")
        ada(f"POST {path}", 404, name="\0")
        cookie = {"Cookie": f"arena_token={secret}"}
        assert server.http.post(f"{path}?name=ada", headers=cookie).status_code == 401
        form = path.replace("/api/bot", "/home").replace("/api", "/home")
        assert server.http.post(form, data={"name": "ada"}, headers=cookie).status_code == 403
    assert (bo("GET /api/home")["bots"], bo("POST /api/prune")["bots"]) == ([], [])
    assert server.http.get("/api/home").status_code == 401

    assert ada("POST /api/bot/retire", name="ada")["free_slots"] == 1
    assert server.upload(secret, BOT, label="new").status_code == 201
    assert "you have ada:new" in ada("POST /api/bot/activate", 409, name="ada")["error"]
    ada("POST /api/bot/retire", name="ada:new")
    assert ada("POST /api/bot/activate", name="ada")["version"] == 3

    server.upload(other, BOT)
    arena("ladder", "contest.toml", "--until-idle")
    arena("tournament", "contest.toml", "--name", "Final")
    ada("POST /api/bot/activate", name="ada", version=4)
    before = ada("GET /api/home")
    first = before["bots"][0]
    assert [one["competition"]["title"] for one in first["placings"]] == [
        "The ladder",
        "Tournament 1 (Final)",
    ]
    assert [one["standing"]["version"] for one in first["placings"]] == [4, 3]
    assert [one["kept_for"] for one in first["versions"]] == [[], [1], [], []]
    arena("tournament", "contest.toml", "--hold")
    assert ada("GET /api/home") == before

    arena("disqualify", "ada")
    for path in ("/api/bot/activate", "/api/bot/retire"):
        assert "is disqualified" in ada(f"POST {path}", 409, name="ada")["error"]
    ada("POST /api/bot/activate", 409, name="ada:new")
    assert server.upload(secret, BOT, label="new").status_code == 409
    assert ada("POST /api/prune", name="ada")["bots"] == []
    arena("retire", "ada")  # Only the organiser can free its slot.
    assert server.upload(secret, BOT, label="new").status_code == 201


def test_a_full_quota_refuses_until_the_owner_prunes(target, arena, server, token):
    secret = token("ada")
    server.start(CONTEST + "quota = 1")
    ada, files = client(server, secret), [heavy(400_000) for _ in range(3)]

    def upload(at):
        return server.upload(secret, files[at], "bot.zip")

    assert [upload(at).status_code for at in (0, 1, 2, 1)] == [201, 201, 409, 201]
    (refusal,) = arena.json("uploads")["refusals"]
    assert "of your 1 MB; prune old versions" in refusal["reason"]
    assert ada("GET /api/prune", keep=2)["bots"] == []
    ada("GET /api/prune", 400, version=1)
    shown = ada("GET /api/prune")
    assert ada("POST /api/prune") == shown
    assert shown["bots"] == [{"name": "ada", "versions": [1], "output_bytes": 0}]
    for request in ("GET /api/bot/source", "POST /api/bot/activate"):
        assert "were pruned" in ada(request, 410, name="ada", version=1)["error"]
    logs = (ada("GET /api/bot/logs", name="ada", version=at) for at in (1, 2))
    assert [one["pruned"] for one in logs] == [True, False]
    assert [upload(at).status_code for at in (2, 0)] == [201, 409]
    ada("POST /api/prune", name="ada", version=2)
    assert upload(0).json()["change"] == "restored"
    Path("big.zip").write_bytes(heavy(900_000))
    arena("submit", "big.zip", "--owner", "ada", "--config", "contest.toml")
    home = ada("GET /api/home")
    assert home["used_bytes"] > home["quota_bytes"]
    ada("POST /api/bot/activate", name="ada", version=3)


def test_nothing_changes_after_closing_time(arena, server, token):
    secret = token("ada")
    for mark in (1, 2):
        arena("submit", write_bot(f"play = sound  # {mark}"), "--owner", "ada", "--no-check")
    server.start("closes_at = 2020-01-01T00:00:00Z")
    ada = client(server, secret)
    for path in ("/api/bot/activate", "/api/bot/retire"):
        assert "Uploads closed" in ada(f"POST {path}", 403, name="ada", version=1)["error"]
    shown = server.http.get("/home", headers={"Cookie": f"arena_token={secret}"}).text
    assert ("Version 2 is active" in shown, "/home/retire" in shown) == (True, False)
    assert "/home/activate" not in shown


def test_an_entrant_looks_after_their_bot_in_a_browser(arena, server, token, page):
    name = "Zoë <b>&"
    secret = token(name)
    arena("submit", write_bot(), "--no-check")
    server.start(CONTEST, "--root-path", "/league")
    page.set_viewport_size({"width": 390, "height": 750})
    page.goto(f"{server.url.rstrip('/')}/home")
    page.get_by_label("Your token").fill(secret)
    page.keyboard.press("Enter")
    main = page.get_by_role("main")
    expect(main).to_contain_text("You have no bot yet")

    def enter(source):
        arena("submit", write_bot(source, "bot.py"), "--owner", name, "--no-check")

    def press(button, said, **how):
        main.get_by_role("button", name=button).click(**how)
        expect(main).to_contain_text(said, timeout=60_000)

    for source in (on_turn("1 / 0"), "play = sound  # 2", "play = sound  # 3"):
        enter(source)
    arena("ladder", "contest.toml", "--until-idle")
    page.reload()
    expect(main.get_by_role("listitem").filter(has_text="Rank")).to_contain_text("The ladder")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    press("Go back to version 1", "ZeroDivisionError")
    page.get_by_role("link", name="Back to your bots").click()
    press("Go back to version 2", f"{name} is back at version 2.", click_count=2)
    press("Retire it", "its slot is free")
    press("Bring it back", "Version 2 is active")

    press("See what would go", f"{name}: version 1")
    enter("play = sound  # 4")
    press("Delete them", "nothing was deleted")
    page.get_by_role("link", name="Back to your bots").click()
    page.get_by_role("link", name="Prune version 3").click()
    press("Delete them", "Deleted the files of 1 version")
    expect(main.get_by_text("Its files were pruned")).to_have_count(1)
    with page.expect_download() as download:
        page.get_by_role("link", name="Source of version 2").click()
    assert "# 2" in download.value.path().read_text()

    expect(main).to_contain_text("running just now")
    press("Retire it", "its slot is free")
    page.get_by_label("Keep nothing of a retired bot").check()
    press("See what would go", f"{name}: versions 1, 2 and 4")
    press("Delete them", "Deleted the files of 3 versions")
    expect(main.get_by_role("button", name="back")).to_have_count(0)
    page.get_by_role("link", name="Its faults and output").click()
    expect(main).to_contain_text("Version 4 was pruned")
    expect(main).not_to_contain_text("printed nothing")
