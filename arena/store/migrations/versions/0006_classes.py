"""Rosters, refused uploads, held tournaments, late entrants, and muted and erased bots."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    marks = {"bots": "erased", "competitions": "held", "entrants": "withdrawn", "uploads": "late"}
    for table, name in marks.items():
        op.add_column(
            table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.add_column("uploads", sa.Column("handin", sa.Text()))
    op.create_table(
        "mutes", sa.Column("name", sa.Text()), sa.PrimaryKeyConstraint("name", name="pk_mutes")
    )
    known_by = ("name", "id", "login", "email", "canvas_id", "moodle_id", "team")
    op.create_table(
        "people",
        sa.Column("number", sa.Integer()),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("owner", *known_by)),
        sa.PrimaryKeyConstraint("number", name="pk_people"),
        sa.ForeignKeyConstraint(["owner"], ["owners.name"], name="fk_people_owners"),
    )
    op.create_table(
        "former_owners",
        sa.Column("person", sa.Integer()),
        sa.Column("owner", sa.Text()),
        sa.PrimaryKeyConstraint("person", "owner", name="pk_former_owners"),
        sa.ForeignKeyConstraint(["person"], ["people.number"], name="fk_former_owners_people"),
        sa.ForeignKeyConstraint(["owner"], ["owners.name"], name="fk_former_owners_owners"),
    )
    op.create_table(
        "refusals",
        sa.Column("id", sa.Integer()),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("by_organiser", sa.Boolean(), nullable=False),
        sa.Column("late", sa.Boolean(), nullable=False),
        sa.Column("handin", sa.Text()),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("arena_failed", sa.Boolean(), nullable=False),
        sa.Column("mended", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_refusals"),
        sa.ForeignKeyConstraint(["owner"], ["owners.name"], name="fk_refusals_owners"),
    )
    # In words, since Alembic would copy the whole table to give SQLite a foreign key.
    op.execute(
        "ALTER TABLE tokens ADD COLUMN person INTEGER "
        "CONSTRAINT fk_tokens_people REFERENCES people (number)"
    )
