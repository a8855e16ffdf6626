"""The front page, the seasons and the live board, as a spectator meets them."""

import signal
import sqlite3
from pathlib import Path

import pytest
from playwright.sync_api import expect

from arena.store import announcement
from arena.store.database import Database
from tests.support import spawn, wait_until, write_bot

pytestmark = pytest.mark.slow

QUICK = "games = 4\ntable_size = 2\nrule = { dice = 1 }\nmove_time = 2.5\n"
LADDER = ("ladder", "contest.toml", "--until-idle")
NAMES = [f"The Unreasonably Confident Bluffers {end}" for end in (*"ABCDEFGHIJ", "Zoë <b>#%")]
PATIENTLY = {"timeout": 60_000}
# The names that a box cuts short, or that reach beyond their cell.
CUT = """() => [...document.querySelectorAll("[data-bot] .name")].filter((name) => {
  const cell = name.closest("th, span"), text = name.firstChild.getBoundingClientRect();
  return name.scrollWidth > name.clientWidth || text.right > cell.getBoundingClientRect().right + 1;
}).length"""


def announce(target, text):
    with Database(target) as database, database.write() as tx:
        announcement.put(tx, text)


def test_the_front_page_follows_a_league_through_its_seasons(samples, server, page):
    announce("arena.db", "Welcome,\n<b>all</b>")
    server.start(QUICK)
    page.goto(server.url)
    main = page.get_by_role("main")
    assert page.locator("#announcement").inner_text() == "Welcome,\n<b>all</b>"
    samples(*LADDER, "--season", "Winter")
    expect(main).to_contain_text("The ladder isn’t running", **PATIENTLY)

    winner = samples.json("tournament", "contest.toml", "--name", "Final")["bots"][0]["name"]
    expect(page.get_by_role("heading", level=1)).to_have_text("Tournament 1 (Final)", **PATIENTLY)
    first = page.get_by_role("region", name="Result").get_by_role("link").first
    expect(first).to_have_attribute("href", f"/bot?name={winner}&tournament=1")
    below = page.get_by_role("region", name="Ratings").get_by_role("link", name=winner)
    expect(below).to_have_attribute("href", f"/bot?name={winner}&season=1")
    expect(page.locator("#announcement")).to_be_visible()
    page.get_by_role("link", name="See the full result").click()
    expect(main).to_contain_text("Everyone starts with 1 hidden die")
    expect(page.get_by_role("row", name="Time for a move")).to_contain_text("2.5 s")
    expect(page.locator(".lead a[href='/games?tournament=1']")).to_be_visible()

    samples(*LADDER, "--season", "Spring")
    samples("retire", winner)
    page.goto(server.url)
    expect(page.get_by_role("heading", level=1)).to_have_text("The ladder (Spring)", **PATIENTLY)
    page.get_by_role("link", name="all seasons").click()
    page.get_by_role("link", name="Season 1 (Winter)").click()
    expect(main).to_contain_text("This season has ended")
    expect(below).to_be_visible()
    get = server.http.get
    assert get("/api/seasons").json() == samples.json("seasons")
    assert get("/api/ratings?season=Winter").json() == samples.json("ratings", "--season", 1)
    assert get("/seasons/3").status_code == 404


def test_the_site_knows_what_is_running(target, samples, server):
    def says(words, *paths):
        wait_until(lambda: all(words in server.http.get(path).text for path in paths))

    server.start(QUICK)
    assert server.http.get("/healthz").json() == {"database": "ok", "ladder": "not started"}
    for words, paths, going, stopped in (
        (("ladder",), ["/healthz"], '"running"', '"stopped"'),
        (
            ("tournament", "--games", 100_000),
            ["/", "/tournaments", "/tournaments/1"],
            "is under way",
            "has stopped",
        ),
    ):
        run = spawn(*words, "contest.toml", "--workers", 1)
        try:
            says(going, *paths)
            if words == ("ladder",):
                says("Ratings", "/")
                assert "isn’t running" not in server.http.get("/").text
        finally:
            run.kill()
            run.communicate()
        says(stopped, *paths)
    says("isn’t running", "/", "/seasons/1")


def test_a_private_sites_health_is_open_and_fails_with_its_database(server):
    server.start("private = true")
    assert server.http.get("/healthz").status_code == 200
    with sqlite3.connect("arena.db") as database:
        database.execute("ALTER TABLE competitions RENAME TO lost")
    answer = server.http.get("/healthz")
    assert (answer.status_code, "arena.db" in answer.text) == (503, False)


def test_the_live_board_keeps_the_readers_place_and_says_when_it_is_stale(
    samples, server, token, page
):
    secret = token("ada")
    Path("contest.toml").write_text(QUICK)
    samples(*LADDER)
    server.start(QUICK + "private = true")
    page.context.add_cookies([{"name": "arena_token", "value": secret, "url": server.url}])
    page.goto(server.url)
    links = page.get_by_role("region", name="Ratings").get_by_role("link")
    first, *_, selected, focused = links.all_inner_texts()
    links.nth(-2).evaluate("link => getSelection().selectAllChildren(link.firstChild)")
    links.last.focus()

    samples("retire", first)
    expect(links.filter(has_text=first)).to_have_count(0, **PATIENTLY)
    expect(links.filter(has_text=focused)).to_be_focused()
    assert page.evaluate("String(getSelection())") == selected
    # A row that overtakes the others keeps the focus, and one that leaves gives it to no other.
    upside_down = page.evaluate(
        """() => {
          const copy = document.body.cloneNode(true), body = copy.querySelector("tbody");
          body.append(...[...body.children].reverse());
          return copy.outerHTML;
        }"""
    )
    page.route(page.url, lambda route: route.fulfill(body=upside_down))
    expect(links.first).to_have_text(focused, **PATIENTLY)
    page.unroute(page.url)
    expect(links.filter(has_text=focused)).to_be_focused()
    assert page.evaluate("String(getSelection())") == selected
    samples("retire", focused)
    expect(page.get_by_role("region", name="Ratings")).to_be_focused(**PATIENTLY)

    stale = page.locator("#stale")
    (serving,) = server._processes
    serving.send_signal(signal.SIGSTOP)
    try:
        expect(stale).to_contain_text("can’t be reached", **PATIENTLY)
    finally:
        serving.send_signal(signal.SIGCONT)
    expect(stale).to_be_empty(**PATIENTLY)
    samples("token", "revoke", "ada")
    expect(stale).to_contain_text("no longer signed in", **PATIENTLY)
    server.close()
    expect(stale).to_contain_text("can’t be reached", **PATIENTLY)


def test_a_bracket_on_the_front_page_stays_uncovered_through_a_refresh(samples, server, page):
    server.start(QUICK)
    samples("tournament", "contest.toml", "--knockout", "--tie-games", 2, "--no-check")
    page.goto(server.url)
    page.get_by_role("link", name="Uncover it round by round").click()
    page.get_by_role("button", name="Next round").click()
    announce("arena.db", "News")
    expect(page.locator("#announcement")).to_be_visible(**PATIENTLY)
    expect(page.locator(".round.seen")).to_have_count(1)
    expect(page.locator(".winner a")).to_be_hidden()


def test_a_long_name_is_read_and_found_on_a_phone(arena, server, token, page):
    *others, mine = NAMES
    secret = token(mine)
    arena("submit", write_bot(), "--owner", mine, "--no-check")
    for name in others:
        arena("submit", write_bot(), "--name", name, "--no-check")
    server.start(QUICK)
    arena(*LADDER)
    arena("tournament", "contest.toml", "--knockout", "--games", 10, "--tie-games", 2, "--no-check")
    arena("report", "site", "--replays", 0)
    page.context.add_cookies([{"name": "arena_token", "value": secret, "url": server.url}])
    page.set_viewport_size({"width": 360, "height": 700})
    ratings, box = page.get_by_role("region", name="Ratings"), page.get_by_label("Find a bot")
    rows = ratings.locator("tbody tr:visible")

    for address in (Path("site/index.html").absolute().as_uri(), server.url):
        page.goto(address)
        assert page.evaluate(CUT) == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert ratings.evaluate("box => box.scrollWidth <= box.clientWidth")
        box.fill("ZOE bluff")
        expect(rows).to_have_count(1)
        expect(rows).to_contain_text(mine)

    announce("arena.db", "News")
    expect(page.locator("#announcement")).to_be_visible(**PATIENTLY)
    expect(box).to_be_focused()
    expect(rows).to_have_count(1)
    box.fill("nobody")
    page.locator("[data-yours] a").click()
    expect(ratings.locator(".mine")).to_contain_text(mine)
    expect(ratings.locator(".mine:target")).to_be_in_viewport()
    assert "data-yours" not in server.http.get("/").text
    page.get_by_role("region", name="Result").locator(".yours a").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Tournament 1")
    expect(ratings.locator(".mine:target")).to_be_in_viewport()
