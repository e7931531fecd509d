"""Areas, and the stations that count for each.

Every aggregate (index, history, forecast, warning, report and score) is asked of an area. This module alone
decides which stations those figures rest on.
"""

from dataclasses import dataclass

from sqlalchemy import Connection

from hazecast_store.tables import stations
from hazecast_store.tables.stations import CITY_KEY, Station


@dataclass(frozen=True)
class Area:
    """A part of the map that has figures of its own, such as the city."""

    # What is stored for the whole area has this in place of a station's key.
    key: int
    # The stations that its figures rest on, in the order of their ids.
    stations: tuple[Station, ...]

    @property
    def station_keys(self) -> list[int]:
        """The keys of its stations, in the same order."""
        return [station.key for station in self.stations]

    @property
    def simulated(self) -> bool:
        """Whether its figures rest on simulated or replayed data."""
        return any(station.simulated for station in self.stations)


def city(connection: Connection) -> Area:
    """Return the whole city as an area."""
    return Area(CITY_KEY, tuple(stations.list_all(connection)))
