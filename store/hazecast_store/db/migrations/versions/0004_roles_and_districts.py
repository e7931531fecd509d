"""Give stations a role, a district and a time of retirement.

No role is set here. A station without one is an assessment station if it has reference values of a
pollutant, so each stand-in is marked with whether it holds a pollutant.
"""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

TIME = sa.DateTime(timezone=True).with_variant(sa.BigInteger(), "sqlite")


def upgrade() -> None:
    """Add the table and the columns, and mark the stand-ins."""
    op.create_table(
        "districts",
        sa.Column("key", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("folded_name", sa.Text, nullable=False, unique=True),
    )
    op.add_column("stations", sa.Column("role", sa.Text))
    op.add_column("stations", sa.Column("district_key", sa.Integer))
    op.add_column("stations", sa.Column("retired_at", TIME))
    op.add_column("nodes", sa.Column("has_pollutants", sa.Boolean, nullable=False, server_default=sa.false()))
    # With LIMIT, the search of each node's readings ends at the first that has a pollutant.
    op.execute(
        "UPDATE nodes SET has_pollutants = TRUE WHERE kind = 'import' AND ("
        "SELECT 1 FROM readings WHERE readings.node_key = nodes.key "
        "AND COALESCE(pm25, pm10, so2, no2, co, o3) IS NOT NULL LIMIT 1) IS NOT NULL"
    )


def downgrade() -> None:
    """Remove them, so that an empty database can take a backup of the earlier format."""
    op.drop_column("nodes", "has_pollutants")
    for column in ("retired_at", "district_key", "role"):
        op.drop_column("stations", column)
    op.drop_table("districts")
