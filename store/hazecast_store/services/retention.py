"""Deleting old raw readings of radio nodes, where the operator asks for it. Hourly values stay."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, delete, func, select, text

from hazecast.errors import HazecastError
from hazecast.times import Period, local_text
from hazecast_store.db.bulk_insert import insert
from hazecast_store.db.schema import nodes, placements, prunings, readings
from hazecast_store.tables.nodes import NodeKind

# By then a backlog has long arrived, so compressed chunks are seldom written to.
COMPRESS_AFTER_DAYS = 60


def pruned_before(connection: Connection) -> datetime | None:
    before: datetime | None = connection.scalar(select(func.max(prunings.c.before)))
    return before


def frozen_periods(
    connection: Connection, station_keys: Collection[int] | None = None
) -> dict[int, list[Period]]:
    """By station, oldest first: when a radio node stood there whose readings of that time are deleted.

    Those hours cannot be derived again, so they are never cleared.
    """
    if (before := pruned_before(connection)) is None:
        return {}
    table = placements.c
    query = select(table.station_key, table.since, table.until).join(nodes).order_by(table.since)
    query = query.where(table.since < before, nodes.c.kind == NodeKind.RADIO.value)
    if station_keys is not None:
        query = query.where(table.station_key.in_(station_keys))
    found = defaultdict(list)
    for key, since, until in connection.execute(query):
        found[key].append(Period(since, min(until or before, before)))
    return dict(found)


@contextmanager
def keeping_frozen_hours(connection: Connection, zone: ZoneInfo) -> Iterator[None]:
    """Refuses a change of placements in the time whose readings are deleted: it could not be taken back."""
    earlier = frozen_periods(connection)
    yield
    later = frozen_periods(connection)
    is_changed = any(
        not any(each.start <= start and end <= each.end for each in other.get(key, ()))
        for one, other in ((earlier, later), (later, earlier))
        for key, periods in one.items()
        for start, end in periods
    )
    if is_changed and (before := pruned_before(connection)):
        raise HazecastError(
            f"Raw radio readings before {local_text(before, zone)} are deleted (keep_raw_days), so their "
            "hours cannot move to a station or from one. Let the change begin then or later, "
            "and declare wrong hours invalid with `hazecast flag set`."
        )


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
