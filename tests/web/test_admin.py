"""The organiser's pages."""

import csv
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from arena.web.app import ADMIN_ROUTERS, PREVIEWED_ROUTERS
from arena.web.preview import PREVIEW
from tests.support import PLAIN, ROOT, SEED, on_turn, wait_until, write_bot
from tests.web.server import bearer, form_key, sign_in

PATIENTLY = {"timeout": 90_000}


def admin_routes():
    for prefix, routers in (("", ADMIN_ROUTERS), (PREVIEW, PREVIEWED_ROUTERS)):
        for route in (route for router in routers for route in router.routes):
            for method in route.methods:
                yield method, prefix + re.sub(r"\{\w+\}", "1", route.path)


def dump():
    with closing(sqlite3.connect("arena.db")) as database:
        return list(database.iterdump())


def act(server, token, path, **fields):
    sent = {"key": form_key(token), **fields}
    return server.http.post(f"/admin/{path}", data=sent, headers=bearer(token))


def logged(server, organiser):
    """Give who did what, oldest first."""
    page = server.http.get("/admin/log", headers=bearer(organiser)).text
    rows = re.findall(r"UTC</td>(.*?)</tr>", page, re.DOTALL)
    return [" ".join(re.sub("<.*?>", "", row).split()) for row in reversed(rows)]


def test_no_other_token_reaches_any_of_them(samples, server, token, organiser):
    revoked = samples("token", "create", "gone", "--organiser").stdout.strip()
    samples("token", "revoke", "gone")
    entrant, also_theirs = token("ada"), token("boss")
    samples("tournament", "--bots", "odds,random", "--games", 2, "--hold", "--name", "Secret")
    server.start()
    before, routes = dump(), list(admin_routes())
    assert {("POST", "/admin/erase"), ("GET", "/admin/preview/games/1")} <= set(routes)
    fields = {"name": "odds", "new": "x", "sure": "yes", "words": "x"}
    for secret, status in (
        ("", 401),
        ("wrong", 401),
        (revoked, 401),
        (entrant, 403),
        (also_theirs, 403),
    ):
        ways = [bearer(secret), {"Cookie": f"arena_token={secret}"}] if secret else [{}]
        for method, path in [*routes, ("HEAD", "/admin"), ("GET", "/%61dmin/owners")]:
            for headers in ways:
                sent = {**fields, "key": form_key(secret)} if method == "POST" else None
                answer = server.http.request(
                    method, path, params=fields, data=sent, headers=headers
                )
                assert (answer.status_code, "Secret" in answer.text) == (status, False), path
    for path in (path for method, path in routes if method == "POST"):
        assert server.http.post(path, data=fields, headers=bearer(organiser)).status_code == 403
    assert dump() == before

    for path in (path for method, path in routes if method == "GET" and "/ties/" not in path):
        answer = server.http.get(path, params={"name": "odds"}, headers=bearer(organiser))
        assert answer.status_code == (404 if "/seasons/" in path else 200), path
        assert answer.headers["cache-control"] == "no-store"
    # Outside /admin an organiser sees what everyone does.
    assert server.http.get("/tournaments/1", headers=bearer(organiser)).status_code == 404


@pytest.mark.slow
def test_the_log_has_every_action_and_follows_names(target, arena, server, token, organiser):
    token("ada"), token("bo")
    arena("submit", write_bot(), "--owner", "bo", "--no-check")
    arena("ladder", "--until-idle")
    server.start()
    assert act(server, organiser, "mute", name="ada").status_code == 303
    refused = act(server, organiser, "rename", name="ada", new="bo")
    assert (refused.status_code, "--" in refused.text.partition("<main")[2]) == (400, False)
    act(server, organiser, "rename", name="ada", new="grace")
    act(server, organiser, "disqualify", name="bo")
    act(server, organiser, "rename", name="bo", new="robert")
    assert act(server, organiser, "erase", name="robert").status_code == 200  # It only asks.
    act(server, organiser, "erase", name="robert", sure="yes")
    arena("rename", "boss", "chief")
    assert logged(server, organiser) == [
        "chief Mute: grace",
        "chief Rename: grace (did not succeed) It was named ada.",
        "chief Rename: grace It was named ada.",
        "chief Disqualify: erased",
        "chief Rename: erased",
        "chief Erase: erased",
    ]


@pytest.mark.slow
def test_an_organiser_looks_after_entrants(samples, server, token, organiser, page):
    name, main = "Zoë <b>&", page.get_by_role("main")
    secret = token(name)
    server.start()
    assert server.upload(secret, b"def play(view):\n    return 1 / 0").status_code == 422
    for source in (PLAIN, on_turn("assert view.round, 'its own secret'")):
        samples("submit", write_bot(source), "--owner", name, "--no-check")
    samples("ladder", "contest.toml", "--until-idle")

    page.goto(f"{server.url}/admin/owners")  # Signing in leads back here.
    page.get_by_label("Your token").fill(organiser)
    page.keyboard.press("Enter")
    page.get_by_label("Make a token for").fill("newcomer")
    page.get_by_role("button", name="Make a token").dblclick()
    assert server.http.get("/api/home", headers=bearer(page.input_value("#secret"))).is_success

    def visit_them():
        page.get_by_role("link", name="Owners", exact=True).click()
        page.get_by_role("link", name=name).click()

    visit_them()
    expect(main).to_contain_text("ZeroDivisionError")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the source").click()
    assert "its own secret" in Path(download.value.path()).read_text()
    page.get_by_role("link", name="Faults and output").click()
    expect(main).to_contain_text("AssertionError: its own secret")
    page.get_by_role("link", name=re.compile(r"^game \d")).first.click()
    expect(main).to_contain_text("AssertionError: its own secret")
    page.get_by_role("link", name="Admin").click()

    visit_them()
    page.get_by_role("link", name="Prune their old versions").click()
    page.get_by_role("button", name="Delete them").click()
    expect(page.get_by_role("status")).to_contain_text("Deleted the files of 1 version")
    visit_them()
    for button, said in (
        ("Mute", "are hidden"),
        ("Disqualify", "is disqualified"),
        ("Revoke all", "Revoked 1 token"),
    ):
        page.get_by_role("button", name=button).click()
        expect(page.get_by_role("status")).to_contain_text(said)
    assert [bot["name"] for bot in samples.json("bots")["bots"] if bot["disqualified"]] == [name]
    assert server.upload(secret, PLAIN.encode()).status_code == 401
    page.get_by_label("A new name").fill("zoe")
    page.get_by_role("button", name="Rename").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("zoe")
    page.get_by_role("button", name="Erase…").click()
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_role("status")).to_contain_text("anonymous-1")
    assert not [line for line in dump() if re.search("Zoë|zoe|own secret", line)]
    samples("verify", "--ladder")

    page.get_by_role("link", name="Desk").click()
    page.get_by_label("Plain text for the front page").fill("Pizza at <b>six</b>")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Leaderboard", exact=True).click()
    expect(main).to_contain_text("Pizza at <b>six</b>")
    assert [line.split()[1].rstrip(":") for line in logged(server, organiser)] == [
        *("Make", "Prune", "Mute", "Disqualify", "Revoke", "Rename", "Erase", "Announce")
    ]


@pytest.mark.slow
def test_a_final_is_started_looked_over_and_published(samples, server, token, organiser, page):
    main = page.get_by_role("main")
    for owner in ("ada", "bo"):
        token(owner)
        copied = ROOT / "tests/fixtures/0002/veteran.py"
        samples("submit", copied, "--owner", owner, "--no-check")
    server.start(f"games = 8\nseed = '{SEED}'")
    sign_in(page, server.url, organiser)
    page.get_by_role("link", name="Competitions", exact=True).click()
    page.get_by_label("Its name").fill("--Grand final")
    page.get_by_role("button", name="Start the final").click()
    expect(main).to_contain_text("finished, held", **PATIENTLY)
    assert "Grand final" not in server.http.get("/").text + server.http.get("/tournaments").text

    winner = samples.json("ratings")["bots"][0]["name"]
    page.get_by_role("link", name="--Grand final").click()
    page.get_by_role("region", name="Ratings").get_by_role("link").first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(winner)
    page.locator("td a", has_text="Game").first.click()
    expect(page.locator("#round")).to_have_text("Round 1")

    def report(link):
        page.goto(f"{server.url}/admin/competitions")
        page.get_by_role("link", name=link).click()

    report("Collusion")
    expect(main).to_contain_text(f"of {samples.json('collusion')['examined_pairs']} pairs flagged")
    report("Copies")
    expect(page.get_by_role("heading", level=3)).to_contain_text("ada and bo")
    report("Grades")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the CSV").click()
    samples("grades", "--output", "grades.csv")
    assert Path(download.value.path()).read_bytes() == Path("grades.csv").read_bytes()
    with open("grades.csv", encoding="utf-8-sig") as file:
        assert {row["owner"] for row in csv.DictReader(file)} == {"ada", "bo"}

    page.goto(f"{server.url}/admin/competitions")
    page.get_by_role("button", name="Publish").click()
    expect(main).to_contain_text("finished, public")
    assert "--Grand final" in server.http.get("/").text


@pytest.mark.slow
def test_a_final_stops_with_the_site_and_can_be_resumed_or_cancelled(samples, server, organiser):
    def listed():
        return server.http.get("/admin/competitions", headers=bearer(organiser)).text

    def played():
        return sum(one["played_games"] for one in samples.json("tournaments")["tournaments"])

    server.start()
    act(server, organiser, "final", games="many")
    wait_until(lambda: "did not finish" in listed())
    assert "many" in listed()
    act(server, organiser, "final", games="100000")
    assert "is playing a tournament" in act(server, organiser, "final").text
    wait_until(played)
    server.close()
    so_far = played()
    server.start("workers = 1")
    assert "stopped, public" in listed()
    assert played() == so_far
    act(server, organiser, "tournaments/1/resume")
    wait_until(lambda: played() > so_far)
    assert act(server, organiser, "tournaments/1/cancel", sure="yes").status_code == 303
    wait_until(lambda: "is playing" not in listed())
    assert "cancelled, public" in listed()
