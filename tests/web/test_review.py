"""A review's place on a bot's page, in feedback and in the replay."""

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
    assert server.http.get("/api/bot?name=ada").json()["review"]["worst"][0] == worst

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
