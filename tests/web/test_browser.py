from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import on_turn, write_bot

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)></script>"
TALKER = f"""
from arena.bot import Bid, Dudo
def play(view):
    print({MARKUP!r})
    return Dudo({MARKUP!r}) if view.bid else Bid(1, 2, {MARKUP!r})
"""


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_an_entrant_signs_in_uploads_and_watches_their_bot(samples, server, token, page):
    name = "Zoë <b>&"
    secret = token(name)
    server.start("games = 8\ntable_size = 3")
    page.goto(server.url)
    expect(page.get_by_role("heading", name="No games yet")).to_be_visible()
    page.get_by_role("link", name="Enter a bot").click()
    for typed, said in (("wrong", "unknown or revoked"), (secret, f"Signed in as {name}")):
        page.get_by_label("Your token").fill(typed)
        page.keyboard.press("Enter")
        expect(page.get_by_role("main")).to_contain_text(said)

    for source, role, said in (
        (on_turn("1 / 0"), "alert", "line 6 of bot.py: ZeroDivisionError"),
        (TALKER, "status", "now version 1"),
    ):
        page.get_by_label("Your bot").set_input_files(write_bot(source, "bot.py"))
        page.get_by_role("button", name="Upload").click()
        expect(page.get_by_role(role)).to_contain_text(said, timeout=60_000)

    page.get_by_role("link", name="Leaderboard", exact=True).click()
    log = server.run("ladder", "contest.toml")
    row = page.get_by_role("region", name="Ratings").get_by_role("row").filter(has_text=name)
    expect(row.get_by_role("img")).to_be_visible(timeout=90_000)  # with no reload
    assert "Played" in log.read_text()
    row.get_by_role("link").click()
    expect(page.get_by_role("img", name="The rating of each version")).to_be_visible()
    expect(page.locator("details pre").first).to_contain_text(MARKUP)
    page.get_by_role("link", name="Lost", exact=True).click()
    page.locator("td a", has_text="Game").first.click()

    game = server.http.get(page.url.replace("/games/", "/api/games/")).json()
    first, seat = game["rounds"][0], game["bots"].index(name)
    expect(page.locator(".hand .die")).to_have_count(15)
    page.get_by_label("Whose view").select_option(str(seat))
    expect(page.locator(".hand .die")).to_have_count(5)
    expect(page.locator(".cup")).to_have_count(2)
    page.get_by_role("heading", level=1).click()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#middle")).to_contain_text("likely, by your dice")
    for _ in range(len(first["bids"]) + 1):
        page.keyboard.press("ArrowRight")
    page.reload()  # The address holds the move.
    expect(page.locator(".die.lit")).to_have_count(first["end"]["count"])
    expect(page.locator(".loser .plate")).to_have_text(game["bots"][first["end"]["loser"]])
    page.get_by_label("Speed").select_option("5")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("q", has_text=MARKUP)).to_be_visible(timeout=60_000)
    page.keyboard.press("End")
    expect(page.locator("#middle")).to_contain_text(f"{game['bots'][game['places'].index(1)]} wins")

    with page.expect_download() as download:
        page.get_by_role("link", name="Download the game").click()
    download.value.save_as("game.jsonl")
    assert ": 0 of " in samples("debug", "bot.py", "game.jsonl", "--seat", seat).stdout

    page.set_viewport_size({"width": 360, "height": 700})
    for path in ("/", "/enter", "/tournaments", "/bot?name=odds", "/games/1", "/nowhere"):
        page.goto(server.url + path)
        assert fits(page), path
        if path == "/":
            ratings = page.get_by_role("region", name="Ratings")
            assert ratings.evaluate("box => box.scrollWidth <= box.clientWidth")


def test_a_report_opens_from_disk(samples, page):
    samples(
        "submit",
        write_bot(on_turn("assert view.round, 'my secret'")),
        "--no-check",
        "--name",
        "../" + "x" * 200,
    )
    samples("tournament", "--games", 4, "--table-size", 6)
    for _ in range(2):  # A report may replace an earlier one.
        samples("report", "site", "--replays", 5)
    assert len(list(Path("site").glob("game-*.html"))) == 5
    assert not [path for path in Path("site").glob("*.*") if "my secret" in path.read_text()]
    page.goto(Path("site/index.html").resolve().as_uri())
    assert fits(page)
    page.get_by_role("region", name="Ratings").get_by_role("link").first.click()
    page.locator("td a", has_text="Game").first.click()
    expect(page.locator("#round")).to_have_text("Round 1")
    page.keyboard.press("]")
    expect(page.locator("#round")).to_have_text("Round 2")
    assert "left alone" in samples.error("report", ".")
