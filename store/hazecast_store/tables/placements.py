"""Which node stood at which station, and when."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, or_, select, update

from hazecast.times import LATEST
from hazecast_store.db.schema import placements, stations
from hazecast_store.tables import recompute_queue


@dataclass(frozen=True)
class Placement:
    node_key: int
    station_key: int
    station_id: str
    since: datetime
    until: datetime | None

    def covers(self, moment: datetime) -> bool:
        return self.since <= moment < (self.until or LATEST)


def place(connection: Connection, node_key: int, station_key: int | None, since: datetime) -> list[Placement]:
    """From `since` on the node is at this station, or at none. Returns the placements that it cuts short."""
    affected = (
        placements.c.node_key == node_key,
        or_(placements.c.until.is_(None), placements.c.until > since),
    )
    earlier = _placements(connection, *affected)
    if [(each.station_key, each.until) for each in earlier if each.since <= since] == [(station_key, None)]:
        return []  # it is there already
    connection.execute(delete(placements).where(*affected, placements.c.since >= since))
    connection.execute(update(placements).where(*affected).values(until=since))
    station_keys = {placement.station_key for placement in earlier}
    if station_key is not None:
        connection.execute(
            placements.insert().values(node_key=node_key, station_key=station_key, since=since)
        )
        station_keys.add(station_key)
    recompute_queue.mark(
        connection, [recompute_queue.DirtyRange((), key, since, LATEST) for key in station_keys]
    )
    return earlier


def end_placement(connection: Connection, placement: Placement, until: datetime) -> None:
    """Unlike `place`, it leaves the node's later placements as they are."""
    this = placements.c.node_key == placement.node_key, placements.c.since == placement.since
    if until > placement.since:
        connection.execute(update(placements).where(*this).values(until=until))
    else:
        connection.execute(delete(placements).where(*this))
    recompute_queue.mark(connection, [recompute_queue.DirtyRange((), placement.station_key, until, LATEST)])


def placements_of(connection: Connection, node_keys: Collection[int]) -> list[Placement]:
    return _placements(connection, placements.c.node_key.in_(node_keys))


def placements_at(connection: Connection, station_keys: Collection[int]) -> list[Placement]:
    return _placements(connection, placements.c.station_key.in_(station_keys))


def placements_when(connection: Connection, moment: datetime) -> list[Placement]:
    running = or_(placements.c.until.is_(None), placements.c.until > moment)
    return _placements(connection, placements.c.since <= moment, running)


def _placements(connection: Connection, *conditions: ColumnElement[bool]) -> list[Placement]:
    table = placements.c
    query = select(table.node_key, table.station_key, stations.c.id, table.since, table.until).join(stations)
    return [Placement(*row) for row in connection.execute(query.where(*conditions).order_by(table.since))]
