"""Deleting old raw readings of radio nodes, where the operator asks for it. Hourly values stay."""

from datetime import datetime

from sqlalchemy import Connection, delete, func, select, text

from hazecast_store.schema import prunings, readings
from hazecast_store.statements import insert

# By then a backlog has long arrived, so compressed chunks are seldom written to.
COMPRESS_AFTER_DAYS = 60


def pruned_before(connection: Connection) -> datetime | None:
    """Earlier hours of radio nodes cannot be derived again, so they are never cleared."""
    before: datetime | None = connection.scalar(select(func.max(prunings.c.before)))
    return before


def prune(connection: Connection, before: datetime) -> int:
    """The caller holds the "hourly" lock, and has seen that no earlier hour awaits recomputing."""
    old = readings.c.observed_at < before, readings.c.gateway_id.is_not(None)
    if deleted := connection.execute(delete(readings).where(*old)).rowcount:
        connection.execute(insert(connection, prunings).values(before=before).on_conflict_do_nothing())
    return deleted


def enable_compression(connection: Connection) -> bool:
    """Whether raw readings get compressed. TimescaleDB's Apache edition cannot, nor can plain PostgreSQL."""
    if connection.dialect.name != "postgresql":
        return False
    installed = (
        "SELECT current_setting('timescaledb.license', true) FROM pg_extension WHERE extname = 'timescaledb'"
    )
    if connection.scalar(text(installed)) != "timescale":
        return False
    enabled = connection.scalar(
        text(
            "SELECT compression_enabled FROM timescaledb_information.hypertables "
            "WHERE hypertable_name = 'readings'"
        )
    )
    if enabled is False:
        connection.execute(
            text(
                "ALTER TABLE readings SET (timescaledb.compress, "
                "timescaledb.compress_segmentby = 'node_key', "
                "timescaledb.compress_orderby = 'observed_at, entry')"
            )
        )
        connection.execute(
            text(f"SELECT add_compression_policy('readings', INTERVAL '{COMPRESS_AFTER_DAYS} days')")
        )
    return enabled is not None
