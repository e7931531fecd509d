"""Node settings and counts, radio commands, quality flags, calibrations, alerts and token scopes."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

TIME = sa.DateTime(timezone=True).with_variant(sa.BigInteger(), "sqlite")
BIG_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _extend_tables()
    _create_network()
    _create_quality()
    _create_alerts()
    _create_running()


def _required(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _columns(kind: Any, *names: str, nullable: bool = True) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=nullable) for name in names]


def _node_key(**options: Any) -> sa.Column[Any]:
    return sa.Column("node_key", sa.Integer, sa.ForeignKey("nodes.key"), **options)


def _extend_tables() -> None:
    added: dict[str, list[sa.Column[Any]]] = {
        "nodes": [
            sa.Column("grade", sa.Text, nullable=False, server_default="sensor"),
            sa.Column("payload", sa.JSON),
            sa.Column("interval_s", sa.Integer),
            sa.Column("redecode", sa.Boolean, nullable=False, server_default=sa.false()),
        ],
        "imports": [sa.Column("changed_values", sa.BigInteger), sa.Column("undone_at", TIME)],
        "readings": _columns(sa.Text, "flags"),
        "hourly": _columns(sa.Text, "withheld", "basis"),
        "rejected": _columns(TIME, "decoded_at"),
        "gateways": [sa.Column("received_at", TIME), sa.Column("skew_s", sa.Double)],
        # Posting weather is all that a token could do.
        "tokens": [sa.Column("scopes", sa.Text, nullable=False, server_default="weather")],
    }
    for table, columns in added.items():
        for column in columns:
            op.add_column(table, column)
    op.execute("UPDATE nodes SET grade = 'reference' WHERE address LIKE 'import:%'")
    op.create_index("ix_rejected_node_address", "rejected", ["node_address", "received_at"])


def _create_network() -> None:
    op.create_table(
        "node_states",
        sa.Column("node_key", sa.Integer, primary_key=True, autoincrement=False),
        *_columns(sa.BigInteger, "stored", "undecodable", nullable=False),
        *_columns(TIME, "last_reading_at", "last_undecodable_at"),
        *_columns(sa.Text, "gateway_id", "flags"),
        sa.Column("interval_s", sa.Integer),
        sa.Column("battery_v", sa.Double),
    )
    op.execute(
        "INSERT INTO node_states (node_key, stored, undecodable, last_reading_at, gateway_id, interval_s) "
        "SELECT key, coalesce(n, 0), (SELECT count(*) FROM rejected WHERE node_address = address), "
        "at, gateway, seconds FROM nodes LEFT JOIN ("
        "  SELECT node_key, count(*) AS n, max(observed_at) AS at, max(gateway_id) AS gateway,"
        "  max(interval_s) AS seconds FROM readings WHERE gateway_id IS NOT NULL GROUP BY node_key"
        ") AS totals ON node_key = key WHERE address NOT LIKE 'import:%'"
    )
    op.create_table(
        "node_links",
        _node_key(primary_key=True),
        sa.Column("gateway_id", sa.Text, primary_key=True),
        _required("status", sa.Text),
    )
    op.create_table(
        "radio_commands",
        sa.Column("id", sa.Text, primary_key=True),
        *_columns(sa.Text, "gateway_id", "connection", "author", nullable=False),
        _required("request", sa.JSON),
        *_columns(sa.Text, "secret", "outcome", "error"),
        sa.Column("created_at", TIME, nullable=False, index=True),
        sa.Column("relayed_at", TIME),
    )
    op.create_table(
        "radio_findings",
        sa.Column("command_id", sa.Text, sa.ForeignKey("radio_commands.id"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        _required("json", sa.Text),
    )


def _create_quality() -> None:
    op.drop_table("touched")
    touched = op.create_table(
        "touched",
        sa.Column("key", BIG_KEY, primary_key=True),
        sa.Column("node_keys", sa.Text),
        sa.Column("station_key", sa.Integer),
        sa.Column("first", TIME, nullable=False, index=True),
        _required("last", TIME),
    )
    # Every stored hour is derived again, which gives it its flags and its basis.
    ends = [datetime(year, 1, 1, tzinfo=UTC) for year in (1980, 2100)]
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    span = [sa.literal(int(end.timestamp()) * 10**6 if is_sqlite else end, TIME) for end in ends]
    stations = sa.table("stations", sa.column("key"))
    op.execute(
        touched.insert().from_select(["station_key", "first", "last"], sa.select(stations.c.key, *span))
    )
    op.create_table(
        "marks",
        sa.Column("key", sa.Integer, primary_key=True),
        _required("kind", sa.Text),
        _node_key(),
        sa.Column("station_key", sa.Integer, sa.ForeignKey("stations.key")),
        sa.Column("quantity", sa.Text),
        _required("since", TIME),
        sa.Column("until", TIME),
        *_record_columns("reason"),
    )
    op.create_table(
        "calibrations",
        sa.Column("key", sa.Integer, primary_key=True),
        _node_key(nullable=False),
        _required("quantity", sa.Text),
        _required("since", TIME),
        _required("correction", sa.JSON),
        *_record_columns("note"),
    )


def _record_columns(why: str) -> list[sa.Column[Any]]:
    return [
        *_columns(sa.Text, why, "author", nullable=False),
        _required("created_at", TIME),
        sa.Column("revoked_at", TIME),
    ]


def _create_alerts() -> None:
    op.create_table(
        "alerts",
        sa.Column("key", sa.Integer, primary_key=True),
        *_columns(sa.Text, "kind", "rule", "subject", "cause", nullable=False),
        *_columns(TIME, "raised_at", "updated_at", nullable=False),
        sa.Column("closed_at", TIME, index=True),
        sa.Column("easing_since", TIME),
        *_columns(sa.Text, "public", "dismissed_level"),
    )
    op.create_table(
        "alert_events",
        sa.Column("key", sa.Integer, primary_key=True),
        sa.Column("alert_key", sa.Integer, sa.ForeignKey("alerts.key"), nullable=False, index=True),
        _required("at", TIME),
        *_columns(sa.Text, "event", "cause", nullable=False),
        sa.Column("author", sa.Text),
        sa.Column("queued", sa.Boolean, nullable=False, index=True),
    )
    op.create_table(
        "deliveries",
        sa.Column("event_key", sa.Integer, sa.ForeignKey("alert_events.key"), primary_key=True),
        sa.Column("channel", sa.Text, primary_key=True),
        _required("attempts", sa.Integer),
        sa.Column("next_at", TIME, index=True),
        sa.Column("delivered_at", TIME),
        sa.Column("error", sa.Text),
    )


def _create_running() -> None:
    op.create_table(
        "audit",
        sa.Column("key", BIG_KEY, primary_key=True),
        _required("at", TIME),
        *_columns(sa.Text, "author", "action", nullable=False),
    )
    op.create_table(
        "revisions", sa.Column("name", sa.Text, primary_key=True), _required("number", sa.BigInteger)
    )
    op.create_table(
        "heartbeats",
        sa.Column("service", sa.Text, primary_key=True),
        _required("at", TIME),
        sa.Column("detail", sa.Text),
    )
    op.create_table("prunings", sa.Column("before", TIME, primary_key=True))
