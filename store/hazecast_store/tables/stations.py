"""The table of stations: the sites that hourly values and forecasts belong to."""

from collections.abc import Sequence

from sqlalchemy import Connection, Row, exists, select, update

from hazecast.geo.neighbours import StationLocation
from hazecast.geo.station import Coordinates, Place, Station
from hazecast.identifiers import folded
from hazecast_store.db.bulk_insert import insert
from hazecast_store.db.schema import nodes, placements, stations

_HAD_SIMULATED_NODE = exists().where(
    placements.c.station_key == stations.c.key, nodes.c.key == placements.c.node_key, nodes.c.simulated
)
_SELECT = select(
    stations.c.key,
    stations.c.id,
    stations.c.name,
    stations.c.latitude,
    stations.c.longitude,
    _HAD_SIMULATED_NODE.label("simulated"),
)


def add_all(connection: Connection, places: Sequence[Place]) -> None:
    """Insert stations that are not stored yet."""
    rows = [{"id": place.id, "folded_id": folded(place.id), **_details(place)} for place in places]
    if rows:
        connection.execute(insert(connection, stations), rows)


def replace_details(connection: Connection, place: Place) -> None:
    """Overwrite the name and the coordinates of a stored station."""
    connection.execute(
        update(stations).where(stations.c.folded_id == folded(place.id)).values(_details(place))
    )


def find(connection: Connection, station_id: str) -> Station | None:
    """Return the station with this id in any letter case, or None."""
    row = connection.execute(_SELECT.where(stations.c.folded_id == folded(station_id))).first()
    return None if row is None else _station(row)


def list_all(connection: Connection) -> list[Station]:
    """Return every station, in the order of their ids."""
    # They are sorted here, because the two databases order text differently.
    return sorted(map(_station, connection.execute(_SELECT)), key=lambda station: station.id.casefold())


def places(connection: Connection) -> list[Place]:
    """Return what is stored of each station. Unlike in `list_all`, a name that was never given is None."""
    query = select(stations.c.id, stations.c.name, stations.c.latitude, stations.c.longitude)
    return [Place(row.id, row.name, row.latitude, row.longitude) for row in connection.execute(query)]


def locations(connection: Connection) -> tuple[StationLocation, ...]:
    """Return the key and the coordinates of every station, in the order of the keys."""
    query = select(stations.c.key, stations.c.latitude, stations.c.longitude).order_by(stations.c.key)
    return tuple(
        StationLocation(key, None if latitude is None else Coordinates(latitude, longitude))
        for key, latitude, longitude in connection.execute(query)
    )


def _details(place: Place) -> dict[str, str | float | None]:
    return {"name": place.name, "latitude": place.latitude, "longitude": place.longitude}


def _station(row: Row[int, str, str | None, float | None, float | None, bool]) -> Station:
    key, station_id, name, latitude, longitude, simulated = row
    return Station(
        key=key,
        id=station_id,
        name=name or station_id,
        latitude=latitude,
        longitude=longitude,
        simulated=simulated,
    )
