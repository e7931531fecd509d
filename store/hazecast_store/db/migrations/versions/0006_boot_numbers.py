"""Store the boot number with a live reading, and where in time each boot's samples lie.

Readings that are stored already have no boot number, so nothing is read or rewritten.
"""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

TIME = sa.DateTime(timezone=True).with_variant(sa.BigInteger(), "sqlite")


def upgrade() -> None:
    """Add the column and the table."""
    op.add_column("readings", sa.Column("boot", sa.Integer))
    op.create_table(
        "sequence_blocks",
        sa.Column("node_key", sa.Integer, primary_key=True),
        sa.Column("boot", sa.Integer, primary_key=True),
        sa.Column("block", sa.Integer, primary_key=True),
        sa.Column("gateway_id", sa.Text, primary_key=True),
        sa.Column("first_at", TIME, nullable=False),
        sa.Column("last_at", TIME, nullable=False),
    )
    op.create_index("ix_sequence_blocks_last_at", "sequence_blocks", ["node_key", "last_at"])


def downgrade() -> None:
    """Remove them, so that an empty database can take a backup of the earlier format."""
    op.drop_table("sequence_blocks")
    op.drop_column("readings", "boot")
