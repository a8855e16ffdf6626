import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from arena import lab


def text_of(path):
    return " ".join(re.sub(r"<[^>]*>", " ", Path(path).read_text(encoding="utf-8")).split())


@pytest.mark.slow
def test_a_report_of_an_export_has_the_tournaments_figures(samples):
    table = samples.json("tournament", "--bots", "odds,honest,random", "--games", 12)["bots"]
    Path("games.jsonl").write_text(samples("export").stdout)
    Path("arena.db").unlink()
    samples("report", "site", "games.jsonl", "--replays", 5)
    rows = re.findall(r"(\d) (\w+) ([\d.]+%) (\S+) to", text_of("site/index.html"))
    assert rows == [
        (str(bot["rank"]), bot["name"], f"{bot['strength']:.1%}", f"{bot['strength_low']:.1%}")
        for bot in table
    ]
    pages = {path.name for path in Path("site").iterdir()}
    assert len([name for name in pages if re.fullmatch(r"game-\d+\.html", name)]) == 5
    assert "&amp;turn=" in Path("site/bot-1.html").read_text(encoding="utf-8")
    for page in Path("site").glob("*.html"):
        assert set(re.findall(r'href="([\w-]+\.\w+)', page.read_text(encoding="utf-8"))) <= pages


def test_games_of_one_id_each_get_a_replay_and_their_own_match(arena):
    bots = [lab.load("odds"), lab.load("odds")]
    games = [*lab.play_match(bots, 2, seed=1), *lab.play_match(bots, 2, seed=2)]
    games[0] = replace(games[0], bots=("<b>rude", "odds"))
    lab.write_games("games.jsonl", games)
    arena("report", "site", "games.jsonl")
    saved = [lab.read_games(f"site/game-{number}.jsonl") for number in (1, 2, 3, 4)]
    assert [[one.deal for one in match] for match in saved] == [
        ["1-0"],
        ["1-1"],
        ["2-0"],
        ["2-0", "2-1"],
    ]
    assert "deal 2-1" in arena("replay", "games.jsonl:4").stdout
    reviewed = arena.json("review", "odds", "games.jsonl", "--worst", 1000)
    assert {move["game"] for move in reviewed["worst"]} == {1, 2, 3, 4}
    assert not [page for page in Path("site").glob("*.html") if b"<b>rude" in page.read_bytes()]


def test_a_report_that_cannot_be_made_writes_nothing(arena):
    lab.write_games("games.jsonl", [lab.play_game([lab.load("odds")] * 2)])
    assert "name the folder first" in arena.error("report", "games.jsonl", "site")
    assert "for the database" in arena.error("report", "site", "games.jsonl", "--ladder")
    assert "can't be read" in arena.error("report", "site", "none.jsonl")
    assert not Path("site").exists()


def test_a_replay_reads_its_matchs_earlier_games_across_a_gap_as_a_review_does(arena):
    games = list(lab.play_match([lab.load("odds"), lab.load("honest")], 3, seed=1))
    lab.write_games("games.jsonl", games[::2])
    arena("report", "site", "games.jsonl")
    saved = [lab.read_games(path) for path in sorted(Path("site").glob("game-*.jsonl"))]
    assert [[one.game for one in match] for match in saved] == [[0], [0, 2]]
