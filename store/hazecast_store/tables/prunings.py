"""The record of the times before which the raw readings of radio nodes have been deleted."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from hazecast_store.db.bulk_insert import insert
from hazecast_store.db.schema import nodes, placements, prunings
from hazecast_store.tables.nodes import NodeKind


class RadioPlacement(NamedTuple):
    """A time during which some radio node stood at a station. It has no end while the node is there."""

    station_key: int
    since: datetime
    until: datetime | None


def add(connection: Connection, before: datetime) -> None:
    """Record that the radio readings before a time have been deleted."""
    connection.execute(insert(connection, prunings).values(before=before).on_conflict_do_nothing())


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
