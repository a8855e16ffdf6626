"""A tournament may be played in stages."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column(
        "competitions", sa.Column("stages", sa.Text(), nullable=False, server_default="[]")
    )
