"""A bot's page, its report and the lists of games: each says which competition it is from."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import ROOT, SEED, on_turn, write_bot

pytestmark = pytest.mark.slow

QUICK = "games = 30\ntable_size = 2\nmatch_games = 3\nrule = { dice = 1 }\n"
LADDER = ("ladder", "contest.toml", "--until-idle", "--workers", 1)
FINAL = ("tournament", "contest.toml", "--name", "<i>Final", "--seed", SEED, "--workers", 1)
WINTER = {"title": "The ladder (Winter)", "tournament": None, "season": 1}
CUP = {"title": "Tournament 1 (<i>Final)", "tournament": 1, "season": None}
LONG = "The Unreasonably Overcautious Bluffers"
# The words that a narrow column breaks in two.
BROKEN = r"""() => [...document.querySelectorAll(".games bdi")].flatMap(({firstChild: text}) =>
  [...text.data.matchAll(/\w+/g)].filter((word) => {
    const range = new Range();
    range.setStart(text, word.index);
    range.setEnd(text, word.index + word[0].length);
    return range.getClientRects().length > 1;
  }).map(String))"""


@pytest.fixture
def league(arena):
    """Three bots that have played a ladder and then a final. Ada's crashes once a match."""
    Path("contest.toml").write_text(QUICK)
    secret = arena("token", "create", "ada").stdout.strip()
    arena("submit", write_bot(on_turn("assert view.game, 'old'")), "--owner", "ada", "--no-check")
    for name in ("bo", LONG):
        arena("submit", write_bot(), "--name", name, "--no-check")
    arena(*LADDER, "--season", "Winter")
    arena(*FINAL, "--games", 24)
    return secret


def figure(page, name):
    return page.locator(".figures div").filter(has=page.get_by_text(name, exact=True)).locator("b")


def listed(page):
    return [
        int(text.split()[1]) for text in page.locator(".games td:first-child").all_inner_texts()
    ]


def test_the_winners_page_has_the_finals_figures(league, arena, server, page):
    def shows(origin, row, games):
        expect(page.get_by_role("heading", level=1)).to_have_text(row["name"])
        expect(page.locator("h2 small")).to_have_text([origin["title"]] * 6)
        for name, key in (("Rank", "rank"), ("Games", "games"), ("Won", "wins")):
            expect(figure(page, name)).to_have_text(str(row[key]))
        expect(page.locator("figcaption b")).to_have_text(f"{row['mu']:.1f}")
        expect(page.get_by_role("main")).to_contain_text(f"Its last {row['games']} games")
        assert listed(page)
        assert set(listed(page)) <= {game["id"] for game in games if row["name"] in game["bots"]}

    winner = arena.json("ratings")["bots"][0]
    name = winner["name"]
    (climber,) = (row for row in arena.json("ratings", "--ladder")["bots"] if row["name"] == name)
    page.goto(server.start(QUICK).url)
    page.get_by_role("region", name="Result").get_by_role("link").first.click()
    shows(CUP, winner, arena.export())
    page.get_by_label("Which competition").get_by_role("link", name="The ladder").click()
    shows(WINTER, climber, arena.export("--ladder"))
    page.get_by_role("link", name="Show its games in all competitions").click()
    expect(page.locator(".origin")).to_have_text([CUP["title"]])
    page.get_by_role("link", name="Older games").click()
    expect(page.locator(".origin")).to_have_text([CUP["title"], WINTER["title"]])

    for flags, origin, row in (((), CUP, winner), (("--ladder",), WINTER, climber)):
        arena("report", "site", *flags, "--replays", 6)
        page.goto(Path("site/index.html").resolve().as_uri())
        page.get_by_role("region", name="Ratings").get_by_role("link", name=name).click()
        shows(origin, row, arena.export(*flags))


def test_a_past_competition_keeps_the_version_that_played_in_it(league, arena, server, page):
    arena("submit", write_bot(on_turn("assert view.game, 'new'")), "--owner", "ada", "--no-check")
    arena(*LADDER, "--season", "Spring")
    server.start(QUICK)
    page.set_extra_http_headers({"Authorization": f"Bearer {league}"})
    page.goto(f"{server.url}/bot?name=ada")
    expect(page.locator(".notice.bad")).to_contain_text(["AssertionError: new"])
    for title, flags in (("Season 1", ("--season", 1)), ("Tournament 1", ())):
        (row,) = (row for row in arena.json("ratings", *flags)["bots"] if row["name"] == "ada")
        page.get_by_label("Which competition").get_by_role("link", name=title).click()
        expect(page.locator(".lead")).to_contain_text("Version 1 played here")
        expect(figure(page, "Faults")).to_have_text(str(row["faults"]))
        expect(page.locator(".notice.bad")).to_have_count(1)
        expect(page.locator(".notice.bad")).to_contain_text(
            re.compile(rf"{row['faults']} games, .*AssertionError: old")
        )


def test_the_chart_draws_the_estimate_in_its_doubt(league, server, page):
    server.start(QUICK)
    points = server.http.get("/api/bot?name=bo&season=1").json()["versions"][0]["ratings"]
    page.goto(f"{server.url}/bot?name=bo&season=1")
    ticks = page.locator(".tick").all()
    (low, bottom), (high, top) = (
        (float(tick.text_content()), float(tick.get_attribute("y").removesuffix("%")))
        for tick in (ticks[0], ticks[-1])
    )

    def skills(shape):
        pairs = page.locator(shape).get_attribute("points").split()
        heights = (float(pair.split(",")[1]) for pair in pairs)
        return [low + (high - low) * (height - bottom) / (top - bottom) for height in heights]

    def edge(side):
        return [point["mu"] + side * 1.96 * point["sigma"] for point in points]

    assert len(points) > 5
    assert skills("polyline") == pytest.approx(edge(0), abs=0.01)
    assert skills("polygon") == pytest.approx(edge(1) + edge(-1)[::-1], abs=0.01)


def test_lists_page_both_ways_on_a_phone(league, arena, server, page):
    for _ in range(4):
        arena(*FINAL, "--games", 2)
    server.start(QUICK)
    page.set_viewport_size({"width": 360, "height": 700})
    games = arena.export("--ladder")[::-1]
    for path, expected in (
        ("/games", [game["id"] for game in games]),
        ("/bot?name=bo", [game["id"] for game in games if "bo" in game["bots"]]),
    ):
        page.goto(server.url + path)
        page.get_by_text("2 earlier competitions").click()
        page.get_by_role("link", name="Tournament 1").click()
        expect(page.locator(".origins [aria-current]")).to_have_text(CUP["title"])
        page.get_by_role("link", name="The ladder").click()
        page.wait_for_url("**season=1")
        assert page.evaluate(BROKEN) == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        starts = range(0, len(expected), 20)
        steps = [("Older games", at) for at in starts[1:]]
        steps += [("Newer games", at) for at in starts[-2::-1]]
        assert steps
        for link, at in steps:
            page.get_by_role("link", name=link).click()
            ids = [f"Game {game}" for game in expected[at : at + 20]]
            expect(page.locator(".games td:first-child")).to_have_text(ids)
        expect(page.locator(".pager a")).to_have_text(["Older games"])


def walk(server, path, **query):
    """Give a whole list, once its pages have been the same on the way back."""
    pages = [server.http.get(path, params=query).json()]
    while key := pages[-1]["next_before"]:
        pages.append(server.http.get(path, params=query | {"before": key}).json())
    back = pages[-1:]
    while key := back[-1]["next_after"]:
        back.append(server.http.get(path, params=query | {"after": key}).json())
    assert [one["games"] for one in back[::-1]] == [one["games"] for one in pages]
    return [game for one in pages for game in one["games"]]


def test_the_api_names_and_filters_by_competition(target, league, arena, server):
    arena(*LADDER, "--season", "Winter", "--games", 45)  # Its games are on both sides of the final.
    get = server.start(QUICK).http.get
    parts = [({"season": 1}, WINTER, ("--ladder",)), ({"tournament": 1}, CUP, ())]
    everywhere = []
    for query, origin, flags in parts:
        games = arena.export(*flags)[::-1]
        assert get("/api/games", params=query).json()["origin"] == origin
        assert [
            (game["id"], [bot["name"] for bot in game["bots"]])
            for game in walk(server, "/api/games", **query)
        ] == [
            (game["id"], [game["bots"][game["places"].index(place)] for place in (1, 2)])
            for game in games
        ]
        for result, wanted in (
            ("all", [one for one in games if "ada" in one["bots"]]),
            ("won", [one for one in games if one["bots"][one["places"].index(1)] == "ada"]),
            ("lost", [one for one in games if one["bots"][one["places"].index(2)] == "ada"]),
            ("faults", [one for one in games if "fault" in one["rounds"][-1]["end"]]),
        ):
            found = walk(server, "/api/bot/games", name="ada", result=result, **query)
            assert [game["id"] for game in found] == sorted(one["id"] for one in wanted)[::-1]
            assert all(game["origin"] == origin for game in found)
        everywhere += [(game["id"], origin) for game in games if "ada" in game["bots"]]

        bot = get("/api/bot", params={"name": "ada", **query}).json()
        (row,) = (row for row in arena.json("ratings", *flags)["bots"] if row["name"] == "ada")
        (version,) = bot["versions"]
        assert (bot["within"]["origin"], bot["within"]["standings"]) == (origin, [row])
        assert version["origins"] == bot["style_origins"] == [origin]
        assert version["ratings"][-1]["mu"] == row["mu"]
        assert bot["style"]["bot"]["games"] == row["games"]

    found = walk(server, "/api/bot/games", name="ada")
    assert [(game["id"], game["origin"]) for game in found] == sorted(everywhere)[::-1]
    bot = get("/api/bot?name=ada").json()
    assert bot["competitions"] == bot["style_origins"] == [WINTER, CUP]
    assert (bot["within"], bot["versions"][0]["origins"]) == (None, [WINTER])

    unknown = ("tournament=9", "season=9", "before=999999", "after=999999")
    for query in ("before=2&after=1", "tournament=1&season=1", *unknown):
        for path in ("/api/games", "/api/bot/games", "/games", "/bot"):
            assert get(f"{path}?name=ada&{query}").status_code in (400, 404), (path, query)


def test_no_rating_reads_minus_zero(league, arena, server):
    with closing(sqlite3.connect("arena.db")) as database, database:
        for table in ("entrants", "rating_history"):
            database.execute(f"UPDATE {table} SET mu = -0.001, sigma = 0.001")
        database.execute("DELETE FROM summaries")
    server.start(QUICK)
    arena("report", "site", "--replays", 0)
    arena("feedback", "feedback")
    paths = ("/", "/seasons/1", "/tournaments/1", "/bot?name=ada", "/bot?name=ada&tournament=1")
    shown = {path: server.http.get(path).raise_for_status().text for path in paths}
    shown |= {str(path): path.read_text() for path in Path().glob("*/**/*.html")}
    for words in (("ratings",), ("ratings", "--format", "csv"), ("grades",)):
        shown[words] = arena(*words).stdout
    assert "-0.004" in shown["ratings", "--format", "csv"]  # It rounds nothing.
    assert "0.0 ± 0.0" in shown["/bot?name=ada"]
    assert [where for where, text in shown.items() if re.search(r"-0\.0+(?!\d)", text)] == []


def test_a_bot_with_no_rank_says_why(league, arena, server):
    arena("submit", write_bot(), "--name", "late", "--no-check")
    arena(*FINAL, "--bots", "ada", "--against", "bo", "--games", 2)
    arena("disqualify", LONG, "--tournament", 1)
    arena("retire", "ada")
    server.start(QUICK)
    for query, said in (
        ({"name": "late"}, "It has no rating yet"),
        ({"name": "late", "tournament": 1}, "It did not play here"),
        ({"name": "bo", "tournament": 2}, "It was a fixed opponent here"),
        ({"name": LONG, "tournament": 1}, "This bot is disqualified"),
        ({"name": LONG, "tournament": 1}, "A void game counts for nobody"),
        ({"name": "ada", "season": 1}, "It is retired"),
    ):
        assert said in server.http.get("/bot", params=query).text, query
    assert "disqualified" not in server.http.get("/bot", params={"name": LONG, "season": 1}).text


@pytest.mark.parametrize("release", ["0002", "0006"])
def test_an_old_databases_games_are_listed_where_they_were_played(release, arena, server):
    """These have a ladder's batches, stages, late entrants and unfinished tournaments."""
    shutil.copy(ROOT / "tests/fixtures" / release / "arena.db", "arena.db")
    numbers = [one["id"] for one in arena.json("tournaments")["tournaments"] if not one["held"]]
    numbers += {game["tournament"] for game in arena.export("--ladder")} - {0}
    get = server.start().http.get
    for number in numbers:
        games = arena.export("--tournament", number)[::-1]
        found = walk(server, "/api/games", tournament=number)
        assert [game["id"] for game in found] == [game["id"] for game in games]
        table = arena.json("ratings", "--tournament", number)
        for name in {row["name"] for row in table["bots"]}:
            query = {"name": name, "tournament": number}
            found = {game["id"] for game in walk(server, "/api/bot/games", **query)}
            assert found == {game["id"] for game in games if name in game["bots"]}
            text = get("/bot", params=query).raise_for_status().text
            assert ("figures are partial" in text) == (not table["complete"])
        bot = get("/api/bot", params=query).json()
        ends = {one["version"]: one["ratings"][-1:] for one in bot["versions"]}
        for row in bot["within"]["standings"]:
            assert [end["mu"] for end in ends[row["version"]]] == [row["mu"]] * bool(row["games"])
