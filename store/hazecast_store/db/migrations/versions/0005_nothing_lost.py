"""Add what it takes to hide an import, to undo a placement, and to keep a restored copy silent."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

TIME = sa.DateTime(timezone=True).with_variant(sa.BigInteger(), "sqlite")


def upgrade() -> None:
    """Add the column and the tables."""
    op.add_column("imports", sa.Column("hidden", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "placement_changes",
        sa.Column("key", sa.Integer, primary_key=True),
        sa.Column("made_at", TIME, nullable=False),
        sa.Column("before", sa.Text, nullable=False),
        sa.Column("after", sa.Text, nullable=False),
        sa.Column("undone_at", TIME),
    )
    op.create_table("sending_holds", sa.Column("restored_at", TIME, primary_key=True))


def downgrade() -> None:
    """Remove them, so that an empty database can take a backup of the earlier format."""
    op.drop_table("sending_holds")
    op.drop_table("placement_changes")
    op.drop_column("imports", "hidden")
