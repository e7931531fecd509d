"""Distances on the globe, and which stations are near each other."""

import heapq
import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

EARTH_RADIUS_KM = 6371.0
NEIGHBOURS, NEIGHBOURS_WITHIN_KM = 5, 50.0
# A network this small is taken to be one town, so a station without coordinates has all others around it.
SMALL_NETWORK_STATIONS = 15


def distance_km(one: tuple[float, float], other: tuple[float, float]) -> float:
    """Between two pairs of latitude and longitude."""
    return 2 * EARTH_RADIUS_KM * math.asin(min(math.dist(_point(*one), _point(*other)) / 2, 1))


@lru_cache(1)
def nearest_neighbours(
    located: tuple[tuple[int, float | None, float | None], ...],
) -> Mapping[int, Sequence[int]]:
    """From keys with their latitude and longitude. The nearest comes first."""
    points = {key: _point(lat, lon) for key, lat, lon in located if lat is not None and lon is not None}
    reach = NEIGHBOURS_WITHIN_KM / EARTH_RADIUS_KM
    # Along one axis, so that each station is measured only against those that can still be nearer.
    ordered = sorted(points, key=lambda key: points[key][2])
    found: dict[int, Sequence[int]] = {}
    for index, key in enumerate(ordered):
        best = [(-reach, key)] * NEIGHBOURS
        for step in (-1, 1):
            at = index + step
            while 0 <= at < len(ordered) and abs(points[ordered[at]][2] - points[key][2]) <= -best[0][0]:
                heapq.heappushpop(best, (-math.dist(points[key], points[ordered[at]]), ordered[at]))
                at += step
        found[key] = [other for _, other in sorted(best, reverse=True) if other != key]
    everyone = [key for key, *_ in located] if len(located) <= SMALL_NETWORK_STATIONS else []
    return {key: found.get(key, [other for other in everyone if other != key]) for key, *_ in located}


def _point(latitude: float, longitude: float) -> tuple[float, float, float]:
    north, east = math.radians(latitude), math.radians(longitude)
    return math.cos(north) * math.cos(east), math.cos(north) * math.sin(east), math.sin(north)
