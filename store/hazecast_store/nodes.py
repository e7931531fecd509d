"""Nodes, and where each stood when."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, or_, select, update

from hazecast.times import EARLIEST, LATEST
from hazecast_store import touched
from hazecast_store.schema import nodes, placements, readings, stations
from hazecast_store.statements import insert
from hazecast_store.stations import Station

IMPORT_PREFIX = "import:"


@dataclass(frozen=True)
class Node:
    key: int
    address: str
    simulated: bool
    first_observed_at: datetime | None
    last_observed_at: datetime | None

    @property
    def is_import(self) -> bool:
        return self.address.startswith(IMPORT_PREFIX)


@dataclass(frozen=True)
class Placement:
    node_key: int
    is_import: bool
    station_key: int
    station_id: str
    since: datetime
    until: datetime | None


def register(connection: Connection, simulated_by_address: Mapping[str, bool]) -> dict[str, int]:
    """The keys of these nodes, adding the new ones. A node that once sent simulated data stays marked."""
    query = select(nodes).where(nodes.c.address.in_(simulated_by_address))
    known = {row.address: row for row in connection.execute(query)}
    changed = [
        {"address": address, "simulated": simulated}
        for address, simulated in sorted(
            simulated_by_address.items()
        )  # one order, so workers cannot deadlock
        if address not in known or (simulated and not known[address].simulated)
    ]
    if changed:
        statement = insert(connection, nodes)
        either = nodes.c.simulated | statement.excluded.simulated
        connection.execute(
            statement.on_conflict_do_update(index_elements=["address"], set_={"simulated": either}), changed
        )
        known = {row.address: row for row in connection.execute(query)}
    return {address: row.key for address, row in known.items()}


def import_node(connection: Connection, station: Station, *, simulated: bool) -> int:
    """The key of the stand-in node that holds a station's imported readings."""
    address = IMPORT_PREFIX + station.id
    key = register(connection, {address: simulated})[address]
    placement = insert(connection, placements).values(node_key=key, station_key=station.key, since=EARLIEST)
    connection.execute(placement.on_conflict_do_nothing())
    return key


def every(connection: Connection) -> list[Node]:
    times = select(readings.c.observed_at).where(readings.c.node_key == nodes.c.key).limit(1)
    first = times.order_by(readings.c.observed_at).scalar_subquery()
    last = times.order_by(readings.c.observed_at.desc()).scalar_subquery()
    found = (Node(*row) for row in connection.execute(select(nodes, first, last)))
    return sorted(found, key=lambda node: node.address)


def place(connection: Connection, node_key: int, station_key: int | None, since: datetime) -> list[Placement]:
    """From `since` on the node is at this station, or at none. Returns the placements that it cuts short."""
    affected = (
        placements.c.node_key == node_key,
        or_(placements.c.until.is_(None), placements.c.until > since),
    )
    earlier = _placements(connection, *affected)
    connection.execute(delete(placements).where(*affected, placements.c.since >= since))
    connection.execute(update(placements).where(*affected).values(until=since))
    station_keys = {placement.station_key for placement in earlier}
    if station_key is not None:
        connection.execute(
            placements.insert().values(node_key=node_key, station_key=station_key, since=since)
        )
        station_keys.add(station_key)
    touched.mark(connection, [touched.Span(None, key, since, LATEST) for key in station_keys])
    return earlier


def placements_of(connection: Connection, node_keys: Collection[int]) -> list[Placement]:
    return _placements(connection, placements.c.node_key.in_(node_keys))


def placements_at(connection: Connection, station_key: int) -> list[Placement]:
    return _placements(connection, placements.c.station_key == station_key)


def _placements(connection: Connection, *conditions: ColumnElement[bool]) -> list[Placement]:
    query = select(placements, nodes.c.address, stations.c.id).join(nodes).join(stations).where(*conditions)
    return [
        Placement(
            row.node_key, row.address.startswith(IMPORT_PREFIX), row.station_key, row.id, row.since, row.until
        )
        for row in connection.execute(query.order_by(placements.c.since))
    ]
