"""Tournaments and ladders in one table, with each ladder's batches folded into it."""

import contextlib
import json
from collections import Counter
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.drop_table("assessments")  # They are worked out again, by another method.
    _alter_tables()
    _add_tables()
    _run("UPDATE competitions SET number = id")
    _mark_sampled_extensions()
    last_id = _run("SELECT max(id) FROM competitions").scalar() or 0
    for ladder in _run("SELECT * FROM ladders").all():
        _fold_ladder(ladder, last_id + ladder.id)
    for table in ("rungs", "batches", "ladders"):
        op.drop_table(table)
    _run("DELETE FROM competitions WHERE id IN (SELECT batch FROM matches WHERE batch > 0)")


def _alter_tables() -> None:
    op.rename_table("tournaments", "competitions")
    for table in ("entrants", "matches", "seats", "games", "faults"):
        op.execute(f"ALTER TABLE {table} RENAME COLUMN tournament_id TO competition_id")
    for table, column in (
        ("bots", _flag("disqualified")),
        ("competitions", sa.Column("number", sa.Integer())),
        ("competitions", _flag("current")),
        ("competitions", _flag("cancelled")),
        ("competitions", _count("dropped_games", sa.BigInteger())),
        ("competitions", sa.Column("plan", sa.Text())),
        ("entrants", sa.Column("set_aside", sa.Text())),
        ("matches", sa.Column("seed", sa.Text())),
        ("matches", sa.Column("played_at", sa.Text())),
        ("matches", sa.Column("batch", sa.Integer())),
        ("matches", _count("before_batch", sa.Integer())),
    ):
        op.add_column(table, column)
    op.create_index("ix_competitions_number", "competitions", ["number"], unique=True)
    op.create_index("ix_matches_batch", "matches", ["batch"])


def _add_tables() -> None:
    def add(name: str, key: list[str], *columns: sa.Column[Any]) -> None:
        op.create_table(
            name,
            sa.Column("competition_id", sa.Integer(), autoincrement=False, nullable=False),
            *columns,
            sa.ForeignKeyConstraint(
                ["competition_id"], ["competitions.id"], name=op.f(f"fk_{name}_competitions")
            ),
            sa.PrimaryKeyConstraint("competition_id", *key, name=op.f(f"pk_{name}")),
        )

    add(
        "rating_history",
        ["entrant", "games"],
        sa.Column("entrant", sa.Integer(), nullable=False),
        sa.Column("games", sa.BigInteger(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("rating", sa.Double(), nullable=False),
    )
    add(
        "summaries",
        [],
        sa.Column("method", sa.Integer(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
    )


def _mark_sampled_extensions() -> None:
    """Mark each full round-robin to which an extension added only a sample of the tables."""
    query = "SELECT id, setup FROM competitions WHERE id NOT IN (SELECT tournament_id FROM batches)"
    for one, written in _run(query).all():
        ours = "WHERE competition_id = :one"
        out = _run(f"SELECT number FROM entrants {ours} AND disqualified", one=one).scalars()
        left_out, tables = set(map(str, out)), Counter[frozenset[str]]()
        for seating, times in _run(
            f"SELECT seating, count(*) FROM matches {ours} GROUP BY seating", one=one
        ):
            tables[frozenset(str(seating).split(","))] += times
        counts = {times for table, times in tables.items() if table.isdisjoint(left_out)}
        with contextlib.suppress(ValueError, TypeError, KeyError):  # Damage is reported on reading.
            setup = json.loads(written)
            if len(counts) > 1 and setup["table_size"] > 2 and not setup.get("against"):
                marked = json.dumps({**setup, "sampled": True})
                _run(
                    "UPDATE competitions SET setup = :marked WHERE id = :one",
                    marked=marked,
                    one=one,
                )


def _fold_ladder(ladder: sa.Row[*tuple[Any, ...]], new: int) -> None:
    batches = _run(
        "SELECT competitions.*, rated FROM competitions JOIN batches ON tournament_id = id "
        "WHERE ladder_id = :old ORDER BY id",
        old=ladder.id,
    ).all()
    setup = json.loads(ladder.conditions)
    _run(
        "INSERT INTO competitions (id, setup, seed, seed_hash, sandboxed, arena_version, "
        'started_at, matches, games, played_games, rated_matches, "current") VALUES (:new, :setup, '
        "'', '', :sandboxed, '', :started_at, :matches, :games, :played, :rated, :current)",
        new=new,
        setup=json.dumps({**setup, "table_size": setup["table_size"] or 0}),
        sandboxed=all(batch.sandboxed for batch in batches),
        started_at=batches[0].started_at if batches else "",
        matches=sum(batch.matches for batch in batches),
        games=sum(batch.games for batch in batches),
        played=sum(batch.played_games for batch in batches),
        rated=sum(batch.matches for batch in batches if batch.rated),
        current=bool(ladder.current),
    )
    _fold_entrants(ladder.id, new)
    before = 0
    for batch in batches:
        _fold_batch(batch, new, before)
        before += batch.matches


def _fold_entrants(old: int, new: int) -> None:
    """Give each version one entrant, with its latest tally.

    A bot that was disqualified from any batch is now out of the whole ladder. If it had played on
    since, the tallies are left blank, to be worked out again without those games.
    """
    rows = _run(
        "SELECT version_id, bot_id, disqualified FROM entrants "
        "JOIN batches ON tournament_id = competition_id JOIN versions ON id = version_id "
        "WHERE ladder_id = :old",
        old=old,
    ).all()
    out = {row.bot_id for row in rows if row.disqualified}
    played_on = any(row.bot_id in out and not row.disqualified for row in rows)
    rungs = _run(
        "SELECT rungs.*, started_at FROM rungs JOIN competitions ON id = tournament_id "
        "WHERE ladder_id = :old AND rungs.games > 0 ORDER BY tournament_id",
        old=old,
    ).all()
    if played_on:
        rungs = []
        _run("UPDATE competitions SET rated_matches = 0 WHERE id = :new", new=new)
    blank = {"mu": 25.0, "sigma": 25 / 3, "games": 0, "wins": 0, "faults": 0}
    latest = {rung.version_id: rung._asdict() for rung in rungs}
    _run_each(
        "INSERT INTO entrants (competition_id, number, version_id, disqualified, mu, sigma, "
        "games, wins, faults) "
        "VALUES (:new, :version, :version, :out, :mu, :sigma, :games, :wins, :faults)",
        [
            {**latest.get(version, blank), "new": new, "version": version, "out": bot in out}
            for version, bot in {row.version_id: row.bot_id for row in rows}.items()
        ],
    )
    points = {(rung.version_id, rung.games): rung for rung in rungs}.values()
    _run_each(
        "INSERT INTO rating_history VALUES (:new, :version_id, :games, :started_at, :rating)",
        [{**rung._asdict(), "new": new, "rating": rung.mu - 3 * rung.sigma} for rung in points],
    )
    _run_each("UPDATE bots SET disqualified = TRUE WHERE id = :bot", [{"bot": bot} for bot in out])


def _fold_batch(batch: sa.Row[*tuple[Any, ...]], new: int, before: int) -> None:
    """Move a batch's matches to the ladder, and number its entrants by their versions' ids."""
    ours = "WHERE competition_id = :old"
    move = {"old": batch.id, "new": new, "before": before}
    versions = {
        str(number): str(version)
        for number, version in _run(f"SELECT number, version_id FROM entrants {ours}", **move)
    }
    _run_each(
        "INSERT INTO matches VALUES (:new, :number, :seating, :deal_set, :first_game, :games, "
        ":played, :seed, :played_at, :old, :before)",
        [
            {
                **match._asdict(),
                **move,
                "number": before + match.number,
                "deal_set": before + match.deal_set,
                "seating": ",".join(versions.get(at, "?") for at in str(match.seating).split(",")),
                "seed": batch.seed,
                "played_at": batch.started_at,
            }
            for match in _run(f"SELECT * FROM matches {ours}", **move)
        ],
    )
    entrant = f"entrant = (SELECT version_id FROM entrants {ours} AND number = entrant)"
    match = '"match" = "match" + :before'
    for table, changes in (("games", match), ("seats", f"{match}, {entrant}"), ("faults", entrant)):
        _run(f"UPDATE {table} SET competition_id = :new, {changes} {ours}", **move)
    for table in ("matches", "entrants"):
        _run(f"DELETE FROM {table} {ours}", **move)


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())


def _count(name: str, kind: sa.Integer) -> sa.Column[int]:
    return sa.Column(name, kind, nullable=False, server_default="0")


def _run(statement: str, **values: object) -> sa.CursorResult[*tuple[Any, ...]]:
    return op.get_bind().execute(sa.text(statement), values)


def _run_each(statement: str, rows: list[dict[str, Any]]) -> None:
    if rows:
        op.get_bind().execute(sa.text(statement), rows)
