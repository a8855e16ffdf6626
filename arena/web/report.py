"""Folders of pages that need no server: a report for everyone, or feedback for each owner."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from arena.analysis import replay
from arena.analysis.review.findings import Review
from arena.classroom.feedback import feedback
from arena.classroom.folders import new_folder, require_empty
from arena.classroom.grades import Grade
from arena.contest import private
from arena.errors import Remedy, UsageError
from arena.recorded.files import write_games
from arena.records import GameRecord, match_up_to
from arena.results import course, profile
from arena.results.history import History
from arena.results.leaderboard import leaderboard
from arena.results.replays import replay_from
from arena.results.saved import SavedGames
from arena.store import entrants, public
from arena.store.competitions import Competition, Origin
from arena.store.database import Transaction
from arena.web.links import DiskLinks
from arena.web.render import STATIC, Renderer

_MARK = Path("static", "replay.js")  # An earlier report has it, and may be replaced.


def write_report(tx: Transaction, competition: Competition, folder: Path, replays: int) -> Path:
    """Write the pages, and return the front one."""
    board = leaderboard(public.restrict(tx, showing=competition.id), competition)
    _clear(folder)
    history, versions = History(tx), {row.name: row.version for row in board.standings.bots}
    # Of two versions of a bot, its page is about the later.
    versions |= sorted((row.name, row.version) for row in board.standings.bots)
    ties = [
        (stage, at, tie, course.tie_games(tx, board.competition, stage.number, at))
        for stage in reversed(board.standings.stages)
        for at, tie in enumerate(stage.ties, 1)
    ]
    # Up to half the replays are the bracket's: a game from each tie in turn, from the final back.
    chosen = profile.in_turn(([game.id for game in games] for *_, games in ties), replays // 2)
    reviews = {name: profile.review(tx, name, competition) for name in versions}
    chosen = _with_costly_moves(chosen, reviews.values(), replays)
    picks = profile.highlights(history, board.competition, versions, replays, chosen)
    chosen |= {line.id for lines in picks.values() for line in lines}
    links = DiskLinks({name: at for at, name in enumerate(versions, 1)}, chosen)
    write = _Writer(folder, links)
    write(
        links.home,
        "board",
        board=board,
        drawn=write.renderer.render("_board", board=board),
        latest=None,
    )
    for name, lines in picks.items():
        bot = profile.with_standing(profile.profile(tx, name, competition), board.standings)
        page = profile.GamePage(lines, origin=competition.origin)
        write(links.bot(name), "bot", bot=bot, review=reviews[name], page=page, logs=None)
    for stage, at, tie, games in ties:
        name = links.tie(board.competition.number, stage.number, at)
        write(name, "tie", board=board, stage=stage, tie=tie, games=games)
    write.replays(tx, chosen)
    return folder / links.home


def write_saved_report(saved: SavedGames, folder: Path, replays: int) -> Path:
    """Write the pages for a file of games, and return the front one."""
    bots = saved.bots()
    chosen = _with_costly_moves(set(), (bot.review for bot in bots), replays)
    picks = saved.highlights([bot.name for bot in bots], replays, chosen)
    chosen |= {line.id for lines in picks.values() for line in lines}
    _clear(folder)
    links = DiskLinks({bot.name: at for at, bot in enumerate(bots, 1)}, chosen)
    write = _Writer(folder, links)
    write(links.home, "saved", saved=saved, bots=bots)
    for bot in bots:
        write(links.bot(bot.name), "saved_bot", saved=saved, bot=bot, games=picks[bot.name])
    for at, game in enumerate(saved.games):
        if game.id in chosen:
            write.replay(match_up_to(saved.games, at), saved.origin)
    return folder / links.home


def write_feedback(
    tx: Transaction, competition: Competition, found: Sequence[Grade], parent: Path
) -> Iterator[Path]:
    """Write a folder for each owner, which is whole in itself, and give its path."""
    if not found:
        raise UsageError("There is nobody to give feedback to", Remedy.ADD_ROSTER)
    require_empty(parent)
    public.restrict(tx, showing=competition.id)
    ranked = sum(bool(grade.standing) for grade in found)
    opponents = entrants.versions_in(tx, competition, entrants.fixed(tx, competition)).values()
    shared = {
        "competition": competition,
        "ranked": ranked,
        "against": [bot.name for bot in opponents],
    }
    for grade in found:
        told = feedback(tx, competition, grade)
        folder = new_folder(parent, f"{grade.who} {grade.owner}" if grade.people else grade.owner)
        links = DiskLinks({}, told.replays)
        write = _Writer(folder, links)
        write(links.home, "feedback", told=told, **shared)
        write.replays(tx, told.replays, grade.owner)
        yield folder


class _Writer:
    """Writes pages into a folder, which it first gives their styles and scripts."""

    def __init__(self, folder: Path, links: DiskLinks) -> None:
        self._folder = folder
        self._links = links
        self.renderer = Renderer("Perudo Arena", links)
        shutil.copytree(STATIC, folder / "static", dirs_exist_ok=True)

    def __call__(self, name: str | None, template: str, **values: object) -> None:
        page = self.renderer.render(template, **values)
        (self._folder / str(name)).write_text(page, encoding="utf-8")

    def replays(self, tx: Transaction, games: Iterable[int], owner: str | None = None) -> None:
        history = History(tx)
        for game in games:
            yours = private.seats_in(tx, owner, game)
            self.replay(history.match_up_to(game), history.origin_of(game), yours)

    def replay(
        self, match: Sequence[GameRecord], origin: Origin, yours: Sequence[object] = ()
    ) -> None:
        game = replay_from(match, origin)
        self(self._links.game(game.id), "game", game=game, yours=yours)
        write_games(self._folder / self._links.download(game.id), map(replay.public, match))


def _with_costly_moves(
    chosen: set[int], reviews: Iterable[Review | None], replays: int
) -> set[int]:
    """Give the bots' costliest moves up to half of the replays that are left."""
    games = ([move.game for move in review.worst] for review in reviews if review)
    return profile.in_turn(games, (len(chosen) + replays) // 2, chosen)


def _clear(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()) and not (folder / _MARK).exists():
        raise UsageError(f"{folder} holds other files, and was left alone", "name a new folder.")
    for pattern in ("bot-[0-9]*.html", "tie-[0-9]*.html", "game-[0-9]*.html", "game-[0-9]*.jsonl"):
        for stale in folder.glob(pattern):
            stale.unlink()
