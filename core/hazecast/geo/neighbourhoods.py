"""Which stations' values are evidence in the quality checks of which others.

A sensor is never evidence against a reference. A supplementary station is evidence only for other
supplementary and outside stations, and an outside station for none. So adding, breaking or removing one
changes no figure that it does not count for.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from hazecast.geo.neighbours import StationLocation, compared_stations
from hazecast.geo.roles import Role
from hazecast.geo.station import Station

# A comparison with the neighbours needs this many of them with a value.
MIN_NEIGHBOURS = 2

_UNOFFICIAL_ROLES: tuple[Role, ...] = ("supplementary", "outside")


class Neighbourhood(NamedTuple):
    """The keys of the stations that one station is compared with, the nearest first."""

    # The reference values of these stations are evidence on all of the station's values.
    references: tuple[int, ...]
    # The values of these other stations are evidence only on the values of its sensors.
    peers: tuple[int, ...]

    @property
    def keys(self) -> tuple[int, ...]:
        """The keys of all of these stations."""
        return self.references + self.peers


def neighbourhoods(stations: list[Station]) -> Mapping[int, Neighbourhood]:
    """Return the neighbourhood of each station, by key."""
    in_key_order = sorted(stations, key=lambda station: station.key)
    official = [station for station in stations if station.role not in _UNOFFICIAL_ROLES]
    return _neighbourhoods(
        tuple(StationLocation(station.key, station.coordinates) for station in in_key_order),
        reference_keys=frozenset(station.key for station in official if station.has_reference),
        official_keys=frozenset(station.key for station in official),
        city_keys=frozenset(station.key for station in stations if station.role != "outside"),
    )


def main_neighbours(station: Station, neighbourhood: Neighbourhood) -> tuple[int, ...]:
    """Return the keys of the stations that a station's level is held against."""
    if station.has_reference or len(neighbourhood.references) >= MIN_NEIGHBOURS:
        return neighbourhood.references
    return neighbourhood.keys


@lru_cache(1)
def _neighbourhoods(
    locations: tuple[StationLocation, ...],
    *,
    reference_keys: frozenset[int],
    official_keys: frozenset[int],
    city_keys: frozenset[int],
) -> Mapping[int, Neighbourhood]:
    """Find the neighbourhoods. The last answer is kept, since stations seldom change."""
    # In a city of references alone, the three sets are the same, and are searched once.
    nearest_among = {
        keys: compared_stations(locations, among=keys) for keys in {reference_keys, official_keys, city_keys}
    }
    by_key = {}
    for key, _ in locations:
        references = tuple(nearest_among[reference_keys][key])
        nearest = nearest_among[official_keys if key in official_keys else city_keys][key]
        by_key[key] = Neighbourhood(references, tuple(other for other in nearest if other not in references))
    return by_key
