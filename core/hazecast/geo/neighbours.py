"""Distances on the globe, and which stations are near each other."""

import heapq
import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from hazecast.geo.station import Coordinates

EARTH_RADIUS_KM = 6371.0
# Quality checks compare a station with up to this many others, within this distance.
COMPARED_NEIGHBOURS = 5
COMPARED_WITHIN_KM = 50.0
# A network this small is taken to be one town, so a station without coordinates has all others around it.
SMALL_NETWORK_STATIONS = 15

# A point in a plane or in space, with the same unit along every axis.
Point: TypeAlias = Sequence[float]


class Neighbour(NamedTuple):
    """One of the points near another."""

    # Where it is in the list of points that was searched.
    position: int
    # The length of the straight line to it, in the unit of the points.
    distance: float


class StationLocation(NamedTuple):
    """A station's key, with its coordinates if it has any."""

    key: int
    coordinates: Coordinates | None


def distance_km(one: Coordinates, other: Coordinates) -> float:
    """Return the great-circle distance between two points."""
    chord = math.dist(_on_unit_sphere(one), _on_unit_sphere(other))
    return 2 * EARTH_RADIUS_KM * math.asin(min(chord / 2, 1))


def nearest_neighbours(
    points: Sequence[Point], count: int, within: float = math.inf
) -> list[list[Neighbour]]:
    """Return, for each point, up to `count` of the others within a distance, the nearest first.

    A point is never its own neighbour, even if another lies at the same spot, as co-located stations do.
    Of two that are equally far, the later one in `points` comes first.
    """
    # The points are walked in their order along the last axis, so that each is measured only against
    # those that can still be nearer than the ones it has.
    order = sorted(range(len(points)), key=lambda position: points[position][-1])
    neighbours: list[list[Neighbour]] = [[] for _ in points]
    for rank, position in enumerate(order):
        neighbours[position] = _search_outwards(points, order, rank, count, within)
    return neighbours


@lru_cache(1)
def compared_stations(locations: tuple[StationLocation, ...]) -> Mapping[int, Sequence[int]]:
    """Return, by key, the keys of the stations that quality checks compare each with, the nearest first.

    The last answer is kept, because the checks ask every hour and stations seldom move.
    """
    points = {key: _on_unit_sphere(coordinates) for key, coordinates in locations if coordinates is not None}
    located_keys = list(points)
    nearest = nearest_neighbours(
        list(points.values()), COMPARED_NEIGHBOURS, within=COMPARED_WITHIN_KM / EARTH_RADIUS_KM
    )
    compared: dict[int, Sequence[int]] = {location.key: [] for location in locations}
    for key, neighbours in zip(located_keys, nearest, strict=True):
        compared[key] = [located_keys[neighbour.position] for neighbour in neighbours]
    if len(locations) <= SMALL_NETWORK_STATIONS:
        for key in compared.keys() - points.keys():
            compared[key] = [other.key for other in locations if other.key != key]
    return compared


def _search_outwards(
    points: Sequence[Point], order: Sequence[int], rank: int, count: int, within: float
) -> list[Neighbour]:
    """Find the neighbours of the point `order[rank]`, by walking away from it in both directions."""
    point = points[order[rank]]
    # The heap holds negated distances, so that the farthest of the best so far is on top.
    best: list[tuple[float, int]] = []
    reach = within
    for ranks in (range(rank - 1, -1, -1), range(rank + 1, len(order))):
        for other_rank in ranks:
            position = order[other_rank]
            other = points[position]
            if abs(other[-1] - point[-1]) > reach:
                break
            distance = math.dist(point, other)
            if distance > reach:
                continue
            heapq.heappush(best, (-distance, position))
            if len(best) > count:
                negated_distance, _ = heapq.heappop(best)
                reach = -negated_distance
    return [Neighbour(position, -negated) for negated, position in sorted(best, reverse=True)]


def _on_unit_sphere(coordinates: Coordinates) -> Point:
    latitude = math.radians(coordinates.latitude)
    longitude = math.radians(coordinates.longitude)
    return (
        math.cos(latitude) * math.cos(longitude),
        math.cos(latitude) * math.sin(longitude),
        math.sin(latitude),
    )
