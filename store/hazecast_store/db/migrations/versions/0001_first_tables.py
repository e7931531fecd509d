"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

TIME = sa.DateTime(timezone=True).with_variant(sa.BigInteger(), "sqlite")
BIG_KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
AMBIENT = (
    *("pm25", "pm10", "so2", "no2", "co", "o3", "temperature", "dew_point"),
    *("humidity", "pressure", "wind_speed", "wind_direction", "precipitation"),
)


def upgrade() -> None:
    _create_network()
    _create_series()
    _create_forecasts()
    _create_outside_inputs()
    if _has_timescaledb():
        op.execute("CREATE EXTENSION IF NOT EXISTS timescaledb")
        for table, column, days in (("readings", "observed_at", 30), ("hourly", "start", 180)):
            op.execute(
                f"SELECT create_hypertable('{table}', '{column}', "
                f"chunk_time_interval => INTERVAL '{days} days', create_default_indexes => false)"
            )


def _has_timescaledb() -> bool:
    """The setting exists once the library is preloaded. Without that, creating the extension fails."""
    connection = op.get_bind()
    return connection.dialect.name == "postgresql" and bool(
        connection.scalar(sa.text("SELECT current_setting('timescaledb.disable_load', true) = 'off'"))
    )


def _required(name: str, *definition: Any) -> sa.Column[Any]:
    return sa.Column(name, *definition, nullable=False)


def _key_of(table: str, **options: Any) -> sa.Column[int]:
    return sa.Column(f"{table}_key", sa.Integer, sa.ForeignKey(f"{table}s.key"), **options)


def _create_network() -> None:
    op.create_table(
        "stations",
        sa.Column("key", sa.Integer, primary_key=True),
        _required("id", sa.Text),
        sa.Column("folded_id", sa.Text, nullable=False, unique=True),
        sa.Column("name", sa.Text),
        sa.Column("latitude", sa.Double),
        sa.Column("longitude", sa.Double),
    )
    op.create_table(
        "nodes",
        sa.Column("key", sa.Integer, primary_key=True),
        sa.Column("address", sa.Text, nullable=False, unique=True),
        _required("simulated", sa.Boolean),
    )
    op.create_table(
        "placements",
        _key_of("node", primary_key=True),
        sa.Column("since", TIME, primary_key=True),
        sa.Column("until", TIME),
        _key_of("station", nullable=False, index=True),
    )
    op.create_table("gateways", sa.Column("id", sa.Text, primary_key=True), _required("status", sa.JSON))


def _create_series() -> None:
    op.create_table(
        "imports",
        sa.Column("key", sa.Integer, primary_key=True),
        _required("source", sa.Text),
        _required("imported_at", TIME),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "readings",
        sa.Column("node_key", sa.Integer, primary_key=True),
        sa.Column("observed_at", TIME, primary_key=True),
        sa.Column("entry", sa.BigInteger, primary_key=True),
        _required("interval_s", sa.Integer),
        sa.Column("sequence", sa.BigInteger),
        sa.Column("gateway_id", sa.Text),
        *(sa.Column(quantity, sa.Double) for quantity in (*AMBIENT, "battery")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "hourly",
        sa.Column("station_key", sa.Integer, primary_key=True),
        sa.Column("start", TIME, primary_key=True, index=True),
        sa.Column("flags", sa.Text),
        *(sa.Column(quantity, sa.Double) for quantity in AMBIENT),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "touched",
        sa.Column("key", BIG_KEY, primary_key=True),
        _key_of("node"),
        _key_of("station"),
        _required("first", TIME),
        _required("last", TIME),
    )
    op.create_table(
        "rejected",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("received_at", TIME, nullable=False, index=True),
        _required("topic", sa.Text),
        sa.Column("node_address", sa.Text),
        _required("reason", sa.Text),
        _required("content", sa.LargeBinary),
    )


def _create_forecasts() -> None:
    op.create_table(
        "model_versions",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
        _required("trained_at", TIME),
        _required("data_until", TIME),
        _required("seed", sa.BigInteger),
        _required("steps", sa.Integer),
        sa.Column("skill", sa.Double),
        _required("simulated", sa.Boolean),
        sa.Column("verdict", sa.Text),
        _required("parameters", sa.LargeBinary),
    )
    op.create_table(
        "forecast_runs",
        sa.Column("key", BIG_KEY, primary_key=True),
        _required("origin", TIME),
        _required("model", sa.Text),
        _required("version", sa.Integer),
        _required("revision", sa.Integer),
        _required("data_checksum", sa.BigInteger),
        _required("issued_at", TIME),
        _required("preference", sa.Double),
        sa.UniqueConstraint("origin", "model", "revision", name="uq_forecast_runs_once"),
    )
    op.create_table(
        "forecasts",
        _key_of("station", primary_key=True),
        sa.Column("run_key", BIG_KEY, sa.ForeignKey("forecast_runs.key"), primary_key=True),
        sa.Column("quantity", sa.Text, primary_key=True),
        _required("model", sa.Text),
        _required("version", sa.Integer),
        sa.Column("fallback_reason", sa.Text),
        sa.Column("observed_until", TIME),
        _required("quantiles", sa.LargeBinary),
    )
    op.create_table(
        "served_models",
        sa.Column("name", sa.Text, primary_key=True),
        _required("version", sa.Integer),
        _required("pinned", sa.Boolean),
    )
    op.create_table(
        "tuning_trials",
        sa.Column("key", sa.Integer, primary_key=True),
        _required("model", sa.Text),
        _required("study", sa.Text),
        _required("data_until", TIME),
        _required("settings", sa.JSON),
        _required("error", sa.Double),
    )
    op.create_table(
        "outlooks",
        sa.Column("run_key", BIG_KEY, sa.ForeignKey("forecast_runs.key"), primary_key=True),
        sa.Column("station_key", sa.Integer, primary_key=True),
        _required("json", sa.Text),
    )
    op.create_table(
        "verifications",
        sa.Column("run_key", BIG_KEY, sa.ForeignKey("forecast_runs.key"), primary_key=True),
        _required("leads", sa.Integer),
        _required("tally", sa.JSON),
    )


def _create_outside_inputs() -> None:
    op.create_table(
        "weather",
        sa.Column("start", TIME, primary_key=True),
        sa.Column("station_key", sa.Integer, primary_key=True),
        sa.Column("issued_at", TIME, primary_key=True),
        sa.Column("source", sa.Text, primary_key=True),
        *(sa.Column(quantity, sa.Double) for quantity in AMBIENT[6:]),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tokens",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        _required("created_at", TIME),
    )
