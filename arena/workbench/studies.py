"""Studies how a bot played, in the database or in a file."""

from pathlib import Path

from msgspec.structs import replace

from arena import text
from arena.analysis.review.findings import Review
from arena.analysis.style import Stats, study
from arena.errors import UsageError
from arena.records import GameRecord
from arena.results.history import History, Sample
from arena.results.reviews import review_of
from arena.store import bots
from arena.store.competitions import Competition
from arena.store.database import Transaction
from arena.workbench.sources import read_file


def stats_in_file(word: str, path: str) -> Stats:
    name, _, games = _in_file(word, path)
    return study(name, games)


def stats_in_database(tx: Transaction, word: str, competition: Competition | None) -> Stats:
    return History(tx).habits(_in_database(tx, word, competition))


def review_in_file(word: str, path: str, worst: int, most: int | None) -> Review:
    from arena.analysis.review.summary import review  # NumPy is slow to import.

    name, version, games = _in_file(word, path)
    return review(name, reversed(games), worst=worst, version=version, enough_games=most)


def review_in_database(
    tx: Transaction, word: str, competition: Competition | None, worst: int, most: int | None
) -> Review:
    sample = _in_database(tx, word, competition)
    return review_of(History(tx), replace(sample, most=most or sample.most), worst)


def _in_file(word: str, path: str) -> tuple[str, int | None, list[GameRecord]]:
    """Give the bot that a name, a path or NAME@VERSION means, any version, and the name's games."""
    games = read_file(path)
    by_bot: dict[str, dict[int, dict[int, GameRecord]]] = {}  # then by version, and by id
    for game in games:
        for name, number in zip(game.bots, game.versions, strict=True):
            by_bot.setdefault(name, {}).setdefault(number, {})[game.id] = game
    for name, version in ((word, None), (Path(word).stem, None), _versioned(word)):
        its = by_bot.get(name, {})
        if version in its:
            return name, version, list(its[version].values())
        if its and (version is None or its.keys() == {0}):  # A bot from a path has no version.
            return name, None, [game for game in games if name in game.bots]
    names = [
        name + f"@{number}" * bool(number) for name, its in sorted(by_bot.items()) for number in its
    ]
    raise UsageError(f"{word!r} has no game in {path}", f"its bots are {text.listed(names, 8)}.")


def _in_database(tx: Transaction, word: str, competition: Competition | None) -> Sample:
    known, history = bots.by_name(tx), History(tx)
    name, version = _versioned(word)
    if word not in known and name in known and version is not None:
        return history.sample(name, competition, version)
    stem = Path(word).stem
    return history.sample(stem if word not in known and stem in known else word, competition)


def _versioned(word: str) -> tuple[str, int | None]:
    name, _, version = word.rpartition("@")
    return name, int(version) if version.isdecimal() and len(version) < 9 else None
