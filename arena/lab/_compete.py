"""Tournaments and comparisons. What plays them is imported late, since a bot may import the lab."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena.lab._comparison import Compared
    from arena.lab._tournament import Tournament

Word = str | PathLike[str]  # a path, a submitted bot's name, NAME@VERSION or a sample's name


def tournament(
    bots: Iterable[Word],
    *,
    against: Iterable[Word] | None = None,
    check: bool = True,
    config: Word | None = None,
    db: Word | None = None,
    **settings: object,
) -> "Tournament":
    """Play a tournament as `arena tournament` does, with its settings, such as `games=1000`.

    The result has its `ratings` as flat rows, and its games as `records`. Nothing is stored,
    unless `db` names a database. With `check`, each bot that is not from there first plays a trial.
    """
    from arena.lab._bench import Bench
    from arena.lab._tournament import KEYS, play

    with Bench(db) as bench:
        return play(bench, bench.settings(KEYS, config, settings), bots, against, check)


def compare(
    new: Word,
    old: Word,
    *,
    field: Iterable[Word] = (),
    games: int | None = None,
    error: float = 5,
    margin: float = 2,
    max_games: int | None = None,
    params: Mapping[str, float] | None = None,
    config: Word | None = None,
    db: Word | None = None,
    **settings: object,
) -> "Compared":
    """Find out whether `new` is better than `old`, as `arena compare` does, with its settings.

    `error` is in percent and `margin` in percentage points. The result has the fields of that
    command's JSON, such as `verdict`, and the games as `records`.
    """
    from arena.lab._bench import Bench, words
    from arena.lab._comparison import KEYS, play, stopping_rule

    with Bench(db) as bench:
        rule = stopping_rule(error, margin, max_games, games)
        chosen = bench.settings(KEYS, config, settings, at_home=True)
        return play(bench, chosen, words([new, old]) + words(field), params, rule)
