"""A version may be built from a stored source, and may start at a file of any name."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("versions", sa.Column("other_main", sa.Text()))
    # In words, since Alembic would copy the whole table to give SQLite a foreign key.
    op.execute(
        "ALTER TABLE versions ADD COLUMN source TEXT "
        "CONSTRAINT fk_versions_source REFERENCES contents (digest)"
    )
