"""Stations: the places that hourly values and forecasts belong to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from sqlalchemy import Connection, exists, select, update

from hazecast.errors import HazecastError
from hazecast.geo.neighbours import nearest_neighbours
from hazecast.geo.station import Place
from hazecast.identifiers import folded
from hazecast.times import EARLIEST, LATEST
from hazecast_store.db.bulk_insert import insert
from hazecast_store.db.schema import nodes, placements, stations
from hazecast_store.tables import recompute_queue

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
    return save_all(connection, [place])[0][place]


def save_all(connection: Connection, places: Sequence[Place]) -> tuple[dict[Place, Station], bool]:
    """Adds each station, or updates what its place gives of it. Also tells whether anything changed.

    Letter case in ids does not count. The caller holds the "network" lock.
    """
    if not places:
        return {}, False
    rows = {row.folded_id: row._asdict() for row in connection.execute(select(stations))}
    new: dict[str, dict[str, object]] = {}
    changed, moved = False, set()
    for place in places:
        details = {"name": place.name, "latitude": place.latitude, "longitude": place.longitude}
        given = {column: value for column, value in details.items() if value is not None}
        if (folded_id := folded(place.id)) not in rows:
            new.setdefault(folded_id, {"id": place.id, "folded_id": folded_id, **details}).update(given)
        elif not given.items() <= rows[folded_id].items():
            connection.execute(update(stations).where(stations.c.folded_id == folded_id).values(given))
            changed, row = True, rows[folded_id]
            if place.latitude is not None and (place.latitude, place.longitude) != (
                row["latitude"],
                row["longitude"],
            ):
                moved.add(row["key"])
    if new:
        connection.execute(insert(connection, stations), list(new.values()))
    if moved:
        located = sorted((row["key"], row["latitude"], row["longitude"]) for row in rows.values())
        _touch_moved(connection, moved, nearest_neighbours(tuple(located)))
    saved = {folded(station.id): station for station in _find(connection, None)}
    return {place: saved[folded(place.id)] for place in places}, changed or bool(new)


def get(connection: Connection, station_id: str) -> Station:
    if station_id.isprintable() and (found := _find(connection, folded(station_id))):
        return found[0]
    close = get_close_matches(station_id[:80], [station.id for station in list_all(connection)], n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise UnknownStationError(f"There is no station {station_id[:80]!r}.{hint}")


def list_all(connection: Connection) -> list[Station]:
    # Sorted here, because the two databases order text differently.
    return sorted(_find(connection, None), key=lambda station: station.id.casefold())


def neighbours(connection: Connection) -> Mapping[int, Sequence[int]]:
    """By key, the keys of the stations that each is compared with."""
    query = select(stations.c.key, stations.c.latitude, stations.c.longitude).order_by(stations.c.key)
    return nearest_neighbours(tuple(map(tuple, connection.execute(query))))


def _touch_moved(connection: Connection, moved: set[int], before: Mapping[int, Sequence[int]]) -> None:
    """Flags rest on neighbours. Whoever has one of these as a neighbour now is checked along with it."""
    after = neighbours(connection)
    left = {
        key for key, near in before.items() if not moved.isdisjoint(near) and moved.isdisjoint(after[key])
    }
    recompute_queue.mark(
        connection, [recompute_queue.DirtyRange((), key, EARLIEST, LATEST) for key in sorted(moved | left)]
    )


def _find(connection: Connection, folded_id: str | None) -> list[Station]:
    query = _SELECT if folded_id is None else _SELECT.where(stations.c.folded_id == folded_id)
    return [
        Station(row.key, row.id, row.name or row.id, row.latitude, row.longitude, row.simulated)
        for row in connection.execute(query)
    ]
