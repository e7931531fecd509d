"""Store each node's kind in a column.

Until now a stand-in for imported files could be told from a radio only by the start of its address.
The addresses stay as they are.
"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    """Add the column, and fill it from the addresses."""
    op.add_column("nodes", sa.Column("kind", sa.Text, nullable=False, server_default="radio"))
    op.execute("UPDATE nodes SET kind = 'import' WHERE address LIKE 'import:%'")


def downgrade() -> None:
    """Remove the column, so that an empty database can take a backup of the earlier format."""
    op.drop_column("nodes", "kind")
