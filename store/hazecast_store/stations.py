"""Stations: the places that hourly values and forecasts belong to."""

from dataclasses import dataclass
from difflib import get_close_matches

from sqlalchemy import Connection, exists, select, update

from hazecast.errors import HazecastError
from hazecast.names import folded
from hazecast.places import Place
from hazecast_store.schema import nodes, placements, stations
from hazecast_store.statements import insert

# In place of a station's key, for what belongs to the whole city.
CITY_KEY = 0


class UnknownStationError(HazecastError):
    def __init__(self, finding: str) -> None:
        super().__init__(
            f"{finding} `hazecast station list` shows the stations, and `hazecast station add` adds one."
        )
        self.finding = finding


@dataclass(frozen=True)
class Station:
    key: int
    id: str
    name: str
    latitude: float | None
    longitude: float | None
    # A simulated node stands or once stood here.
    simulated: bool


_SELECT = select(
    stations,
    exists()
    .where(
        placements.c.station_key == stations.c.key, nodes.c.key == placements.c.node_key, nodes.c.simulated
    )
    .label("simulated"),
)


def save(connection: Connection, place: Place) -> Station:
    """Adds the station, or updates what `place` gives of it. Letter case in ids does not count."""
    folded_id = folded(place.id)
    if not _find(connection, folded_id):
        connection.execute(
            insert(connection, stations).values(id=place.id, folded_id=folded_id).on_conflict_do_nothing()
        )
    details = {"name": place.name, "latitude": place.latitude, "longitude": place.longitude}
    if given := {column: value for column, value in details.items() if value is not None}:
        connection.execute(update(stations).where(stations.c.folded_id == folded_id).values(given))
    return get(connection, place.id)


def get(connection: Connection, station_id: str) -> Station:
    if station_id.isprintable() and (found := _find(connection, folded(station_id))):
        return found[0]
    close = get_close_matches(station_id[:80], [station.id for station in every(connection)], n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise UnknownStationError(f"There is no station {station_id[:80]!r}.{hint}")


def every(connection: Connection) -> list[Station]:
    # Sorted here, because the two databases order text differently.
    return sorted(_find(connection, None), key=lambda station: station.id.casefold())


def _find(connection: Connection, folded_id: str | None) -> list[Station]:
    query = _SELECT if folded_id is None else _SELECT.where(stations.c.folded_id == folded_id)
    return [
        Station(row.key, row.id, row.name or row.id, row.latitude, row.longitude, row.simulated)
        for row in connection.execute(query)
    ]
