"""Pages of games: nothing is lost between them, and a longer ladder makes them cost no more."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from arena.results import paging, profile
from arena.results.game_list import game_list
from arena.results.paging import Key
from arena.store import competitions
from arena.store.database import Database
from tests.support import write_bot


def test_a_page_never_ends_between_two_versions_in_one_game():
    found = [(50, "alone"), *((game, version) for game in range(49, 0, -1) for version in "ab")]
    page = paging.cut(found, Key())
    assert (len(page.items), page.items[-2:], page.next_before) == (21, ["a", "b"], 40)


def test_a_filter_that_finds_nothing_gives_up_and_says_where_to_go_on():
    older = paging.cut(((game, game) for game in range(4999, 0, -1)), Key(5000), lambda _: False)
    assert older == paging.Page([], next_before=3000, next_after=4999)
    newer = paging.cut(((game, game) for game in range(2, 5000)), Key(after=1), lambda _: False)
    assert newer == paging.Page([], next_before=2, next_after=2001)


def lengthen(matches):
    """Repeat the ladder's one match, of one game, until it has so many."""
    with closing(sqlite3.connect("arena.db")) as database, database:
        for table, numbers in (
            ("matches", ("number", "first_game")),
            ("games", ("match", "id")),
            ("seats", ("match",)),
        ):
            columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            values = ", ".join(":at" if name in numbers else name for name in columns)
            database.executemany(
                f"INSERT OR IGNORE INTO {table} SELECT {values} FROM {table} "
                f"WHERE competition_id = 1 AND {numbers[0]} = 1 "
                + "AND entrant IN (1, 2)"
                * (table == "seats"),
                [{"at": at} for at in range(2, matches + 1)],
            )


def steps_to_read(matches):
    """Count SQLite's steps for each thing that the pages ask."""
    lengthen(matches)
    middle, counts = matches // 2, []
    with Database("arena.db") as database, database.read() as tx:
        ladder = competitions.current_ladder(tx)

        def step():
            counts[-1] += 1

        def counted(read, *arguments):
            counts.append(0)
            return read(tx, *arguments)

        counts.append(0)
        tx.connection.driver_connection.set_progress_handler(step, 1)
        for within in (ladder, None):
            assert counted(profile.profile, "a", within).style.bot.games == 400
        for key, first in ((Key(), matches), (Key(middle), middle - 1), (Key(after=9), 29)):
            for page in (
                counted(game_list, ladder, key),
                counted(profile.game_page, "a", ladder, "all", key),
                counted(profile.game_page, "a", None, "all", key),
            ):
                assert [game.id for game in page.games] == list(range(first, first - 20, -1))
        assert counted(profile.game_page, "a", None, "faults", Key()).games == []
    return counts


@pytest.mark.slow
def test_a_ladder_ten_times_as_long_costs_its_pages_no_more(arena):
    for name in "ab":
        arena("submit", write_bot(), "--name", name, "--no-check")
    Path("short.toml").write_text("games = 1\nmatch_games = 1\nrule = { dice = 1 }")
    arena("ladder", "short.toml", "--until-idle", "--workers", 1)
    few, many = steps_to_read(1000), steps_to_read(10_000)
    assert many == pytest.approx(few, rel=0.25)
