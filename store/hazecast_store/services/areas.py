"""Areas, and the stations that count for each.

Every aggregate (index, history, forecast, warning, report and score) is asked of an area. This module alone
decides which stations those figures rest on.
"""

from dataclasses import dataclass

from sqlalchemy import Connection

from hazecast.geo.station import CITY_KEY, Station, any_simulated
from hazecast_store.tables import stations


@dataclass(frozen=True)
class Area:
    """A part of the map that has figures of its own, such as the city."""

    # What is stored for the whole area has this in place of a station's key.
    key: int
    # The stations that its figures rest on, in the order of their ids.
    stations: tuple[Station, ...]
    # The stations that are shown with figures of their own beside the area's. They include `stations`.
    listed_stations: tuple[Station, ...]

    @property
    def station_keys(self) -> list[int]:
        """The keys of the stations that its figures rest on, in the same order."""
        return [station.key for station in self.stations]

    @property
    def simulated(self) -> bool:
        """Whether its figures rest on simulated or replayed data."""
        return any_simulated(self.stations)


def city(connection: Connection) -> Area:
    """Return the whole city as an area. Every station counts for it, and every station is listed."""
    every_station = tuple(stations.list_all(connection))
    return Area(key=CITY_KEY, stations=every_station, listed_stations=every_station)
