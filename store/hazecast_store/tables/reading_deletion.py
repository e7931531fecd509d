"""Deleting readings in small steps, each bounded by one node and a period.

The bounds keep a step short, and they are what lets TimescaleDB leave other compressed batches alone.
"""

from collections.abc import Iterator
from datetime import timedelta

from sqlalchemy import ColumnElement, Connection, delete, select

from hazecast.times import Period
from hazecast_store.db.schema import readings
from hazecast_store.tables import reading_compression

ROWS_PER_STEP = 10_000


def delete_in_steps(
    connection: Connection, node_key: int, period: Period, condition: ColumnElement[bool]
) -> Iterator[int]:
    """Delete a node's readings in a period that meet a condition, and yield the number after each step."""
    time = readings.c.observed_at
    start = period.start
    while start < period.end:
        reading_compression.allow_changes(connection)
        from_start = (readings.c.node_key == node_key, time >= start)
        remaining_times = select(time).where(*from_start, time < period.end).order_by(time)
        last = connection.scalar(remaining_times.offset(ROWS_PER_STEP - 1).limit(1))
        end = period.end if last is None else last + timedelta.resolution
        yield connection.execute(delete(readings).where(*from_start, time < end, condition)).rowcount
        start = end
