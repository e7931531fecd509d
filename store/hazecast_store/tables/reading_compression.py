"""Switching on TimescaleDB's compression of old raw readings, and changing readings that are compressed."""

from sqlalchemy import Connection, text

# By then a backlog has long arrived, so compressed chunks are seldom written to.
COMPRESS_AFTER_DAYS = 60

_LICENCE = text(
    "SELECT current_setting('timescaledb.license', true) FROM pg_extension WHERE extname = 'timescaledb'"
)
_IS_ENABLED = text(
    "SELECT compression_enabled FROM timescaledb_information.hypertables WHERE hypertable_name = 'readings'"
)
_ENABLE = text(
    "ALTER TABLE readings SET (timescaledb.compress, timescaledb.compress_segmentby = 'node_key', "
    "timescaledb.compress_orderby = 'observed_at, entry')"
)
_ADD_POLICY = text(f"SELECT add_compression_policy('readings', INTERVAL '{COMPRESS_AFTER_DAYS} days')")
_DECOMPRESSION_LIMIT = "timescaledb.max_tuples_decompressed_per_dml_transaction"
# TimescaleDB skips a batch only by conditions on constants, and a generic plan keeps parameters in them.
_ALLOW_CHANGES = text(
    f"SELECT set_config('{_DECOMPRESSION_LIMIT}', '0', true), "
    "set_config('plan_cache_mode', 'force_custom_plan', true) "
    f"WHERE current_setting('{_DECOMPRESSION_LIMIT}', true) IS NOT NULL"
)


def allow_changes(connection: Connection) -> None:
    """Lift, for this transaction, TimescaleDB's limit of 100,000 rows that it decompresses to change them.

    Deleting decompresses rows, and so does inserting among them. At the limit it would fail every time.
    """
    if connection.dialect.name == "postgresql":
        connection.execute(_ALLOW_CHANGES)


def enable(connection: Connection) -> bool:
    """Switch compression on where the database has it, and return whether it is on.

    Only TimescaleDB's community edition has it. SQLite, plain PostgreSQL and the Apache edition do not.
    """
    if connection.dialect.name != "postgresql" or connection.scalar(_LICENCE) != "timescale":
        return False
    is_enabled = connection.scalar(_IS_ENABLED)
    if is_enabled is None:
        # The extension was installed after the table was made, so the table is not a hypertable.
        return False
    if not is_enabled:
        connection.execute(_ENABLE)
        connection.execute(_ADD_POLICY)
    return True
