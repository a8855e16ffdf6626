from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import ROOT, SEED

NAME = "<i>odds</i>"


@pytest.mark.slow
def test_a_bracket_is_drawn_uncovered_and_leads_to_its_games(samples, server, page):
    samples("submit", "--no-check", ROOT / "sample_bots/odds.py", "--name", NAME)
    flags = ("--table-size", 2, "--games", 12, "--tie-games", 20, "--rule", "dice=2")
    table = samples.json("tournament", "--knockout", *flags, "--seed", SEED)
    winner, (final,) = table["bots"][0]["name"], table["stages"][-1]["ties"]
    samples("report", "site")
    server.start()
    assert server.http.get("/api/ratings").json() == table
    for missing in ("1/ties/1", "4/ties/2", "9/ties/1"):
        assert server.http.get(f"/tournaments/1/stages/{missing}").status_code == 404

    for address in (f"{server.url}/tournaments/1", Path("site/index.html").absolute().as_uri()):
        page.goto(f"{address}#uncover")
        names, scores = page.locator(".tie .name:visible"), page.locator("b.result:visible")
        expect(page.get_by_role("region", name="Ratings")).to_be_hidden()
        expect(page.get_by_text("won the bracket")).to_be_hidden()
        expect(names.filter(has_text=NAME)).to_have_count(1)
        for shown, scored in ((7, 0), (11, 7), (13, 11)):
            expect(names).to_have_count(shown)
            expect(scores).to_have_count(scored)
            expect(page.locator(".winner .name")).to_be_hidden()
            page.get_by_role("button", name="Next round").click()
        expect(page.locator(".winner .name:visible")).to_have_text(winner)
        page.keyboard.press("ArrowLeft")
        expect(names).to_have_count(13)

        page.get_by_role("link", name="Show all the results").click()
        expect(page.get_by_text(f"{winner} won the bracket")).to_be_visible()
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        page.get_by_role("link", name="20 games").last.click()
        expect(page.get_by_role("heading", name="Final")).to_be_visible()
        winners = page.locator("tbody td:nth-child(2)").all_inner_texts()
        assert (len(winners), winners.count(winner)) == (20, final["bots"][0]["points"])
        page.get_by_role("link", name=f"Game {final['first_game']}").click()
        expect(page.locator(".hand .die")).to_have_count(4)
