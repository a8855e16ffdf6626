"""Organisers and their log, sign-ups, upload limits, pruning, and ratings with their doubt."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_LADDERS = "SELECT id FROM competitions WHERE number IS NULL"


def upgrade() -> None:
    for table, name in (("versions", "pruned"), ("tokens", "organiser")):
        op.add_column(
            table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.create_table(
        "signups",
        sa.Column("id", sa.Integer()),
        *(sa.Column(name, sa.Text()) for name in ("owner", "wanted")),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("hash", "note", "at")),
        sa.PrimaryKeyConstraint("id", name="pk_signups"),
        sa.ForeignKeyConstraint(["owner"], ["owners.name"], name="fk_signups_owners"),
        sa.UniqueConstraint("hash", name="uq_signups_hash"),
    )
    op.create_table(
        "attempts",
        sa.Column("id", sa.Integer()),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_attempts"),
        sa.ForeignKeyConstraint(["owner"], ["owners.name"], name="fk_attempts_owners"),
    )
    op.create_table(
        "actions",
        sa.Column("id", sa.Integer()),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("at", "deed", "detail")),
        *(sa.Column(name, sa.Text()) for name in ("organiser", "subject")),
        sa.Column("failed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_actions"),
    )
    op.create_table("announcements", sa.Column("text", sa.Text(), nullable=False))
    _rate_ladders_again()
    _close_past_ladders()


def _rate_ladders_again() -> None:
    """A history had only mu less three sigmas. The games give it again, with both."""
    op.drop_table("rating_history")
    op.create_table(
        "rating_history",
        sa.Column("competition_id", sa.Integer()),
        sa.Column("entrant", sa.Integer()),
        sa.Column("games", sa.BigInteger()),
        sa.Column("at", sa.Text(), nullable=False),
        *(sa.Column(name, sa.Double(), nullable=False) for name in ("mu", "sigma")),
        sa.PrimaryKeyConstraint("competition_id", "entrant", "games", name="pk_rating_history"),
        sa.ForeignKeyConstraint(
            ["competition_id"], ["competitions.id"], name="fk_rating_history_competitions"
        ),
    )
    op.execute("UPDATE competitions SET rated_matches = 0 WHERE number IS NULL")
    blank = "mu = 25, sigma = :sigma, games = 0, wins = 0, faults = 0"
    reset = sa.text(f"UPDATE entrants SET {blank} WHERE competition_id IN ({_LADDERS})")
    op.execute(reset.bindparams(sigma=25 / 3))


def _close_past_ladders() -> None:
    """Nothing says which versions were active as one ended, so each bot's latest there is."""
    op.execute(
        f"""
        UPDATE entrants SET withdrawn = TRUE
        WHERE competition_id IN ({_LADDERS} AND NOT "current") AND version_id NOT IN (
            SELECT max(versions.id) FROM entrants AS other
            JOIN versions ON versions.id = other.version_id
            WHERE other.competition_id = entrants.competition_id GROUP BY versions.bot_id
        )
        """
    )
