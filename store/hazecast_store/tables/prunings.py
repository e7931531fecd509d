"""The record of the times before which the raw readings of radio nodes have been deleted."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, or_, select

from hazecast.times import Period
from hazecast_store.db.bulk_insert import insert
from hazecast_store.db.column_types import an_hour_after
from hazecast_store.db.schema import hourly, nodes, placements, prunings, readings
from hazecast_store.tables.nodes import NodeKind


class RadioPlacement(NamedTuple):
    """A time during which some radio node stood at a station. It has no end while the node is there."""

    station_key: int
    since: datetime
    until: datetime | None


def add(connection: Connection, before: datetime) -> None:
    """Record that the radio readings before a time have been deleted."""
    connection.execute(insert(connection, prunings).values(before=before).on_conflict_do_nothing())


def set_back(connection: Connection, before: datetime) -> None:
    """Replace the records of later times than this, which are wrong."""
    connection.execute(delete(prunings).where(prunings.c.before > before))
    add(connection, before)


def last_hour_without_readings(connection: Connection, period: Period) -> datetime | None:
    """Return the start of the last stored hour in a period of a radio's station with no live reading left."""
    start = hourly.c.start
    end = an_hour_after(connection, start)
    placed_then = (
        placements.c.station_key == hourly.c.station_key,
        placements.c.since < end,
        or_(placements.c.until.is_(None), placements.c.until > start),
    )
    radio = select(placements).join(nodes).where(*placed_then, nodes.c.kind == NodeKind.RADIO.value)
    reading = select(readings.c.node_key).where(
        *placed_then,
        readings.c.node_key == placements.c.node_key,
        readings.c.gateway_id.is_not(None),
        readings.c.observed_at >= start,
        readings.c.observed_at < end,
    )
    query = select(start).where(start >= period.start, start < period.end, radio.exists(), ~reading.exists())
    last: datetime | None = connection.scalar(query.order_by(start.desc()).limit(1))
    return last


def pruned_before(connection: Connection) -> datetime | None:
    """Return the time before which radio readings have been deleted, or None if none ever were."""
    before: datetime | None = connection.scalar(select(func.max(prunings.c.before)))
    return before


def radio_placements_before(
    connection: Connection, before: datetime, station_keys: Collection[int] | None
) -> list[RadioPlacement]:
    """Read the placements of radio nodes that begin before a time, oldest first. None is every station."""
    query = select(placements.c.station_key, placements.c.since, placements.c.until).join(nodes)
    query = query.where(placements.c.since < before, nodes.c.kind == NodeKind.RADIO.value)
    if station_keys is not None:
        query = query.where(placements.c.station_key.in_(station_keys))
    return [RadioPlacement(*row) for row in connection.execute(query.order_by(placements.c.since))]
