"""Signing up, in and out, a private site, and what any request may count on."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from arena.web.app import ROUTERS
from tests.support import on_turn, write_bot
from tests.web.server import bearer, sign_in


def routes():
    for route in (route for router in ROUTERS for route in router.routes):
        for method in route.methods:
            yield method, re.sub(r"\{\w+\}", "1", route.path.replace("{language}", "python"))


def sign_up(server, name, **fields):
    answer = server.http.post("/sign-up", data={"name": name, **fields})
    server.http.cookies.clear()
    return answer


@pytest.mark.slow
def test_someone_asks_for_a_token_and_is_approved(arena, server, organiser, page):
    server.start("signup = 'approval'\nsignup_terms = 'Be <kind>.'\nprivate = true")
    main = page.get_by_role("main")
    page.goto(server.url)
    page.get_by_role("link", name="Ask for one").click()
    expect(main).to_contain_text("Be <kind>.")
    page.get_by_label("Your name").fill("Zoë")
    page.get_by_label("Who you are").fill("From <room> 4")
    page.get_by_label("I accept").check()
    page.get_by_role("button", name="Ask for a token").dblclick()
    secret = page.input_value("#secret")
    page.get_by_role("link", name="try it").click()
    page.get_by_label("Your token").fill(secret)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not approved that token yet")
    assert server.http.get("/api/bots", headers=bearer(secret)).status_code == 401
    assert [one["owner"] for one in arena.json("token", "list", "--waiting")["signups"]] == ["Zoë"]

    sign_in(page, server.url, organiser)
    expect(main).to_contain_text("From <room> 4")
    page.get_by_role("button", name="Approve").click()
    page.get_by_role("button", name="Sign out").click()
    sign_in(page, server.url, secret)
    expect(page.get_by_role("link", name="Admin")).to_have_count(0)
    assert server.http.get("/api/bots", headers=bearer(secret)).status_code == 200


@pytest.mark.slow
def test_sign_ups_keep_to_the_terms_free_names_and_the_limit(target, samples, server, token):
    token("ada")
    assert sign_up(server.start(), "bo").status_code == 403
    settings = "signup = 'open'\nsignup_terms = 'Be kind.'\nsignups_per_hour = 2"
    assert "not accepted the terms" in sign_up(server.start(settings), "bo").text
    for name in ("ada", "ADA", "odds", "ada:x", "", "\0", "x" * 5000):
        assert sign_up(server, name, agreed="on").status_code == 400, name
    secret = re.search(
        r'id="secret" readonly value="(.*?)"', sign_up(server, "bo", agreed="on").text
    )[1]
    assert server.http.get("/api/home", headers=bearer(secret)).status_code == 200

    server.start(settings.replace("open", "approval"))  # The count outlasts a server.
    assert sign_up(server, "cy", agreed="on").status_code == 201
    refused = sign_up(server, "di", agreed="on")
    assert (refused.status_code, 3000 < int(refused.headers["retry-after"]) <= 3600) == (429, True)
    assert "No sign-up of 'di'" in samples.error("token", "approve", "di")
    samples("token", "approve", "cy", "--decline")
    assert [one["owner"] for one in samples.json("token", "list")["tokens"]] == ["ada", "bo"]
    assert samples.json("token", "list", "--waiting") == {"signups": []}


def test_nobody_else_is_taken_for_a_person_on_the_roster(arena, server, organiser):
    server.start("signup = 'approval'")
    sign_up(server, "1002")
    arena("token", "create", "1001")
    Path("class.csv").write_text("Name,ID,Team\nCarol Diaz,1001,Red\nEve Adams,1002,Red\n")
    alias = arena("roster", "class.csv").stdout.splitlines()[1].split(",")[0]
    for name in ("Eve Adams", "Red"):
        assert "is taken" in sign_up(server, name).text
    assert "on the roster" in arena.error("token", "approve", "1002")
    page = server.http.get("/admin/owner", params={"name": alias}, headers=bearer(organiser)).text
    assert set(re.findall('name="name" value="(.*?)"', page)) == {alias, "Carol Diaz", "1002"}


def test_a_private_site_answers_only_tokens(samples, server, token):
    ada = token("ada")
    server.start("private = true")
    answered = set()
    for method, path in [*routes(), ("GET", "/openapi.json"), ("GET", "/nowhere")]:
        answer = server.http.request(method, path, params={"name": "odds"}, data={"x": ""})
        assert "odds" not in re.sub(r'name="back" value=".*?"', "", answer.text), path
        if answer.status_code != 401:
            answered.add(path)
    assert answered == {"/sign-in", "/sign-out", "/sign-up", "/healthz"}
    assert "odds" in server.http.get("/api/bots", headers=bearer(ada)).text


def test_head_is_answered_as_get_is_and_no_person_is_shown_bare_json(samples, server):
    samples("tournament", "--bots", "odds,random", "--games", 2)
    http = server.start().http
    for method, path in [*routes(), ("GET", "/static/site.css"), ("GET", "/nowhere")]:
        get, head = (http.request(way, path, params={"name": "odds"}) for way in ("GET", "HEAD"))
        assert (head.status_code, head.content) == (get.status_code, b""), path
        assert head.headers["content-length"] == get.headers["content-length"], path
        if method == "POST" or get.is_error:
            seen = http.get(path, headers={"Accept": "text/html"})
            assert "Method Not Allowed" not in seen.text
            assert seen.is_success or "text/html" in seen.headers["content-type"], path
    assert http.delete("/api/bots").json()["error"] == "That address can't be used in that way."


def test_signing_in_leads_to_no_other_site(server, token):
    ada = token("ada")
    server.start()
    for back in ("/bot?name=a%20b", "//a.example", "/\\a.example", "https://a.example", "/\t/a"):
        answer = server.http.post("/sign-in", data={"token": ada, "back": back})
        assert answer.headers["location"] == (back if back.startswith("/bot") else "/home")


@pytest.mark.slow
def test_signing_out_works_from_a_stale_tab_and_leaves_nothing_behind(samples, server, token, page):
    first, second = token("ada"), token("ada")
    crash = write_bot(on_turn("assert view.round, 'my secret'"))
    samples("submit", crash, "--owner", "ada", "--no-check")
    samples("tournament", "--bots", "ada,odds", "--games", 2)
    server.start()
    sign_in(page, server.url, first)
    page.goto(f"{server.url}/bot?name=ada")
    expect(page.get_by_role("main")).to_contain_text("my secret")
    # As if another tab had signed in again since this page was loaded.
    page.request.post(f"{server.url}/sign-in", form={"token": second})
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("status")).to_have_text("You are signed out.")
    assert page.context.cookies() == []
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("ada")
    assert "my secret" not in page.content()
    for path in ("/api/bot/logs", "/api/bot/source", "/bot/faults", "/games/1", "/home"):
        answer = server.http.get(path, params={"name": "ada"}, headers=bearer(first))
        assert (answer.status_code, answer.headers["cache-control"]) == (200, "no-store")
