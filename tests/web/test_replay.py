"""The replay and a bot's faults, as a spectator and an owner meet them."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from arena.perudo.rules import MAX_REMARK
from tests.results.test_faults import BUGGY, enter
from tests.support import SEED, on_turn, write_bot

pytestmark = pytest.mark.slow

REMARK = ("I simply do not believe one word of that. " * 2)[:MAX_REMARK]
TALKER = f"""
    from arena.bot import Bid, Dudo
    def play(view):
        if len(view.bids) > 4 or not view.legal:
            return Dudo({REMARK!r})
        return Bid(*view.legal_bids[0], {REMARK!r})
"""
# Steps through the whole game, and gives each bid's odds and each round's heading.
READ_ALL = """() => {
  const odds = [], rounds = new Set(), last = Number(document.getElementById("position").max);
  for (let move = 0; move < last; move++) {
    document.getElementById("forward").click();
    odds.push(...(document.getElementById("middle").innerText.match(/\\d+% likely/) ?? []));
    rounds.add(document.getElementById("round").innerText.split(",")[0]);
  }
  return [odds, [...rounds]];
}"""
# Safari refuses more changes of address than this in 30 seconds.
AS_SAFARI = """
const replaceState = history.replaceState.bind(history), calls = [];
history.replaceState = (...given) => {
  calls.push(performance.now());
  if (calls.filter((at) => at > performance.now() - 30000).length > 100) throw Error("Too often");
  replaceState(...given);
};
"""
NOTHING_IS_CUT = """() => document.documentElement.scrollWidth <= innerWidth
  && [...document.querySelectorAll(".said, .plate, #moves bdi")].every(
    (box) => box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight + 2)"""


def test_an_owner_finds_each_fault_and_its_move(samples, server, token, page):
    ada, grace = token("ada"), token("grace")
    enter(samples, BUGGY)
    for name in ("Heat", "Final"):
        samples("tournament", "--name", name, "--bots", "ada,odds", "--games", 20)
    samples("feedback", "back", "--tournament", 2)
    enter(samples, on_turn("pass"))
    samples("tournament", "--bots", "ada,odds", "--games", 2, "--hold")
    server.start()

    def get(path, secret=None):
        return server.http.get(
            path, headers={"Authorization": f"Bearer {secret}"} if secret else {}
        )

    for secret, status in ((None, 401), (grace, 403)):
        assert get("/bot/faults?name=ada&version=1", secret).status_code == status
        assert get("/api/bot/logs?name=ada&game=1", secret).status_code == 403
        assert not re.search("ZeroDivision|in game 0", get("/games/1", secret).text)
    for query in ("version=3", "game=41", "game=999", "tournament=3", "game=1&version=2"):
        assert get(f"/api/bot/logs?name=ada&{query}", ada).status_code == 404
    logs = get("/api/bot/logs?name=ada&version=1&tournament=1", ada).json()
    assert [fault["count"] for fault in logs["faults"]] == [12, 2]
    assert (
        "ZeroDivision" in get("/api/bot/logs?name=ada&game=11", ada).json()["faults"][0]["detail"]
    )
    assert get("/api/games/21/replay").json()["competition"]["title"] == "Tournament 2 (Final)"

    page.context.add_cookies([{"name": "arena_token", "value": ada, "url": server.url}])
    page.goto(f"{server.url}/bot/faults?name=ada")
    expect(page.get_by_role("main")).to_contain_text("Version 2 has had no faults")
    expect(page.get_by_role("main")).not_to_contain_text("Tournament 3")
    page.get_by_role("link", name="Version 1").click()
    shown = page.locator(".notice.bad")
    expect(shown).to_contain_text([re.compile("24 games.*KeyError"), re.compile("4 games.*Zero")])
    page.get_by_label("Which competition").get_by_role("link", name="Heat").click()
    expect(shown.last).to_contain_text("That was game 11 · Tournament 1 (Heat)")
    expect(page.locator("summary").first).to_contain_text("match of games 11 to 20")

    for game in ("game 11", "game 1"):
        shown.last.get_by_role("link", name=game, exact=True).click()
        expect(page.locator("#middle")).to_contain_text("Forfeits (crash)!ada")
        expect(page.locator(".notice pre")).to_contain_text("ZeroDivisionError")
        expect(page.locator("details pre")).to_contain_text("in game 0")
        page.keyboard.press("Home")
        page.get_by_role("link", name="this move", exact=True).click()
        expect(page.get_by_text("Forfeits (crash)!")).to_be_in_viewport()
        page.go_back()
        page.go_back()

    (folder,) = Path("back").glob("ada*")
    page.goto((folder / "index.html").resolve().as_uri())
    shown.last.get_by_role("link", name="game 21").click()
    expect(page.locator("#middle")).to_contain_text("Forfeits (crash)!")
    expect(page.locator(".notice pre")).to_contain_text("ZeroDivisionError")
    page.get_by_role("link", name="Tournament 2 (Final)").click()
    expect(page).to_have_url(re.compile("index.html$"))


def test_of_two_forfeits_each_owner_is_led_to_their_own(samples, server, token, page):
    secrets = {owner: token(owner) for owner in ("ada", "grace")}
    for owner in secrets:
        enter(samples, on_turn("print('aside')", f"raise KeyError('{owner} alone')"), owner)
    samples("tournament", "--bots", "ada,grace,odds", "--games", 1)
    samples("report", "site")
    server.start()
    for path in ("/games/1", "/games/1/download", "/api/games/1", "/api/games/1/replay"):
        assert "KeyError" not in server.http.get(path).raise_for_status().text
    assert not [path for path in Path("site").glob("*.*") if "KeyError" in path.read_text()]

    for owner, secret in secrets.items():
        page.context.add_cookies([{"name": "arena_token", "value": secret, "url": server.url}])
        page.goto("about:blank")
        page.goto(f"{server.url}/games/1#forfeit")
        expect(page.locator("#middle")).to_have_text(f"Forfeits (crash)!{owner}")
        assert set(re.findall(r"(\w+) alone", page.content())) == {owner}

    page.locator("summary").press("Space")  # The replay leaves it that key.
    expect(page.locator("details pre")).to_be_visible()


def test_a_spectator_follows_twelve_seats_on_a_phone(arena, server, page):
    names = [f"The Unreasonably Confident Society of Liars No. {at}" for at in range(12)]
    for name in names:
        arena("submit", write_bot(TALKER), "--name", name, "--no-check")
    rules = ("--rule", "max_players=12", "--rule", "dice=2", "--seed", SEED)
    arena("tournament", "--name", "Big", "--table-size", 12, "--games", 1, *rules)
    arena("tournament", "--bots", ",".join(names[:4]), "--games", 1, "--seed", SEED)
    server.start()
    page.add_init_script(AS_SAFARI)

    for number in (2, 1):
        game = arena.export("--tournament", number)[0]
        story = arena("replay", game["id"]).stdout
        page.goto(f"{server.url}/games/{game['id']}#move=1")
        expect(page.locator("q")).to_have_text(REMARK)
        assert page.evaluate(NOTHING_IS_CUT)
        page.keyboard.press("Home")
        expect(page.get_by_role("heading", name="Finishing order")).to_be_hidden()
        patterns = (r"bids \w+ \w+ +(\d+% likely)", r"Round \d+")
        told = [re.findall(pattern, story) for pattern in patterns]
        assert page.evaluate(READ_ALL) == told
        order = [name for _, name in sorted(zip(game["places"], game["bots"], strict=True))]
        expect(page.locator("#order li")).to_have_text(order)
        last = page.get_by_label("Move", exact=True).input_value()
        expect(page).to_have_url(re.compile(f"#move={last}$"))
    expect(page.locator("#order a").first).to_have_attribute("href", re.compile("tournament=1$"))
    named = page.get_by_role("link", name="Tournament 1 (Big)")
    expect(named).to_have_attribute("href", "/tournaments/1")

    page.set_viewport_size({"width": 390, "height": 660})
    page.goto(f"{server.url}/games/1#round=1")
    expect(page.locator("#round")).to_contain_text("Round 2")
    page.get_by_label("Whose view").select_option("7")
    expect(page).to_have_url(re.compile("&seat=7$"))
    before = page.url
    page.get_by_role("button", name="Play").click()
    expect(page).not_to_have_url(before)
    page.get_by_role("button", name="Pause").click()
    move = page.get_by_label("Move", exact=True).input_value()
    expect(page).to_have_url(re.compile(f"#move={move}&seat=7$"))
    page.reload()
    expect(page.get_by_label("Move", exact=True)).to_have_value(move)
    expect(page.get_by_label("Whose view")).to_have_value("7")
    for part in (page.get_by_role("heading", level=1), page.locator(".seat").last):
        part.scroll_into_view_if_needed()
        for together in (".claim", ".controls"):
            expect(page.locator(together)).to_be_in_viewport(ratio=1)
    assert page.evaluate(NOTHING_IS_CUT)
    page.keyboard.press("End")
    page.get_by_role("heading", level=1).scroll_into_view_if_needed()
    expect(page.locator("#order li").first).to_be_in_viewport()
