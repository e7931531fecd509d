"""Keep the hourly means of each node where a station has several, and derive every stored hour again.

The hours are only queued here. Ingest, or the next command that changes anything, works through them.
"""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

TIME = sa.DateTime(timezone=True).with_variant(sa.BigInteger(), "sqlite")
POLLUTANTS = ("pm25", "pm10", "so2", "no2", "co", "o3")


def upgrade() -> None:
    """Add the tables and the columns, and queue all hours of every station."""
    op.add_column("hourly", sa.Column("node_key", sa.Integer))
    op.add_column("touched", sa.Column("flags_only", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "node_hourly",
        sa.Column("station_key", sa.Integer, primary_key=True),
        sa.Column("start", TIME, primary_key=True),
        sa.Column("node_key", sa.Integer, primary_key=True),
        sa.Column("counts", sa.Boolean, nullable=False),
        *(sa.Column(name, sa.Text) for name in ("flags", "withheld", "basis", "verdicts")),
        *(sa.Column(pollutant, sa.Double) for pollutant in POLLUTANTS),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_node_hourly_start", "node_hourly", ["start"])
    op.create_table(
        "station_rules",
        sa.Column("station_key", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("references_only", sa.Boolean, nullable=False),
        sa.Column("neighbours", sa.Text, nullable=False),
    )
    _queue_all_hours()


def downgrade() -> None:
    """Remove them, so that an empty database can take a backup of the earlier format."""
    op.drop_table("station_rules")
    op.drop_table("node_hourly")
    op.drop_column("touched", "flags_only")
    op.drop_column("hourly", "node_key")


def _queue_all_hours() -> None:
    ends = [datetime(year, 1, 1, tzinfo=UTC) for year in (1980, 2100)]
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    span = [sa.literal(int(end.timestamp()) * 10**6 if is_sqlite else end, TIME) for end in ends]
    stations = sa.table("stations", sa.column("key"))
    touched = sa.table("touched", sa.column("station_key"), sa.column("first"), sa.column("last"))
    op.execute(
        touched.insert().from_select(["station_key", "first", "last"], sa.select(stations.c.key, *span))
    )
