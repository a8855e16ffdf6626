"""The results as a folder of pages that need no server."""

import shutil
from itertools import islice, zip_longest
from pathlib import Path

import msgspec

from arena import lab
from arena.analysis import replay
from arena.errors import UsageError
from arena.results import course, profile
from arena.results.history import History
from arena.results.leaderboard import Leaderboard
from arena.store.database import Transaction
from arena.web.render import STATIC, DiskLinks, Renderer

_MARK = Path("static", "replay.js")  # An earlier report has it, and may be replaced.


def write_report(tx: Transaction, board: Leaderboard, folder: Path, replays: int) -> Path:
    """Write the pages, and return the front one."""
    _clear(folder)
    history, versions = History(tx), {row.name: row.version for row in board.standings.bots}
    ties = [
        (stage, at, tie, course.tie_games(tx, board.competition, stage.number, at))
        for stage in reversed(board.standings.stages)
        for at, tie in enumerate(stage.ties, 1)
    ]
    # Up to half the replays are the bracket's: a game from each tie in turn, from the final back.
    in_turn = zip_longest(*(games for *_, games in ties))
    chosen = set(islice((game.id for turn in in_turn for game in turn if game), replays // 2))
    picks = profile.highlights(history, board.competition, versions, replays - len(chosen))
    chosen |= {line.id for lines in picks.values() for line in lines}
    links = DiskLinks({name: at for at, name in enumerate(versions, 1)}, chosen)
    renderer = Renderer("Perudo Arena", links)

    def write(name: str | None, template: str, **values: object) -> None:
        (folder / str(name)).write_text(renderer.render(template, **values), encoding="utf-8")

    shutil.copytree(STATIC, folder / "static", dirs_exist_ok=True)
    write(
        links.home, "board", board=board, drawn=renderer.render("_board", board=board), latest=None
    )
    for name, lines in picks.items():
        page = profile.GamePage(lines, None)
        write(links.bot(name), "bot", bot=profile.profile(tx, name), page=page, logs=None)
    for stage, at, tie, games in ties:
        name = links.tie(board.competition.number, stage.number, at)
        write(name, "tie", board=board, stage=stage, tie=tie, games=games)
    for game in chosen:
        match = [replay.public(record) for record in history.match_up_to(game)]
        write(links.game(game), "game", game=msgspec.to_builtins(replay.replay_of(match[-1])))
        lab.write_games(folder / links.download(game), match)
    return folder / links.home


def _clear(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()) and not (folder / _MARK).exists():
        raise UsageError(f"{folder} holds other files, and was left alone", "name a new folder.")
    for pattern in ("bot-[0-9]*.html", "tie-[0-9]*.html", "game-[0-9]*.html", "game-[0-9]*.jsonl"):
        for stale in folder.glob(pattern):
            stale.unlink()
