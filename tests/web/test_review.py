"""A review's place on a bot's page, in feedback and in the replay."""

import re
from html import unescape
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import SEED, write_bot


@pytest.mark.slow
def test_a_bots_page_and_its_feedback_lead_to_the_costliest_move(samples, server, token, page):
    token("ada")
    samples("submit", write_bot(), "--owner", "ada", "--no-check")
    samples("tournament", "--bots", "ada,odds", "--games", 6, "--seed", SEED)
    samples("feedback", "back")
    worst = samples.json("review", "ada")["worst"][0]
    server.start()
    assert server.http.get("/api/bot/review?name=ada").json()["worst"][0] == worst

    (folder,) = Path("back").iterdir()
    for address in (f"{server.url}/bot?name=ada", (folder / "index.html").resolve().as_uri()):
        page.goto(address)
        expect(page.locator(".costly li").first).to_contain_text(worst["reason"])
        page.locator(".costly a").first.click()
        expect(page.locator("#moves li").last).to_contain_text(worst["reason"])

    # From the other seat, the reason would tell of the hidden dice.
    page.select_option("#seat", str(1 - worst["seat"]))
    expect(page.locator("#moves")).not_to_contain_text(worst["reason"])
    page.select_option("#seat", "")
    page.evaluate("document.activeElement.blur()")
    page.keyboard.press("Home")
    expect(page.locator("#legend b")).to_have_count(2)
    expect(page.locator(".mark")).to_have_count(0)
    page.keyboard.press("m")
    expect(page.locator(".mark").first).to_be_visible()
    page.keyboard.press("End")
    assert sorted(page.locator("#legend b").all_inner_texts()) == ["0%", "100%"]
    expect(page.locator("#next-mark")).to_be_disabled()


def test_a_bots_page_waits_for_no_review_and_links_to_that_of_its_competition(samples, server):
    for opponent in ("odds", "honest"):
        samples("tournament", "--bots", f"random,{opponent}", "--games", 2, "--seed", SEED)
    first, second = (samples.json("review", "random", "--tournament", at) for at in (1, 2))
    server.start()
    get = server.http.get
    assert get("/api/bot/review?name=random&tournament=1").json()["worst"] == first["worst"][:3]
    for query, review in (("&tournament=1", first), ("", second)):
        shown = get(f"/bot?name=random{query}").text
        assert 'class="costly"' not in shown
        link = unescape(re.search(r'href="(/bot/review[^"]+)"', shown)[1])
        assert review["worst"][0]["reason"] in unescape(get(link).text)

    assert "/bot/review" not in get("/bot?name=reader").text
    assert "has made no move" in get("/bot/review?name=reader").text
    for name, why in (("reader", "no move"), ("nobody", "no bot")):
        answer = get(f"/api/bot/review?name={name}")
        assert (answer.status_code, why in answer.json()["error"]) == (404, True)
