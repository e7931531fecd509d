"""Distances on the globe, and which stations are near each other."""

import heapq
import math
from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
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
    points: Sequence[Point], count: int, within: float = math.inf, among: Collection[int] | None = None
) -> list[list[Neighbour]]:
    """Return, for each point, up to `count` of the others within a distance, the nearest first.

    A point is never its own neighbour, even if another lies at the same spot, as co-located stations do.
    Of two that are equally far, the later one in `points` comes first. With `among`, only the points at
    those positions can be neighbours.
    """
    # The points are walked in their order along the last axis, so that each is measured only against
    # those that can still be nearer than the ones it has.
    candidates = range(len(points)) if among is None else among
    order = sorted(candidates, key=lambda position: points[position][-1])
    return [_search_outwards(points, order, position, count, within) for position in range(len(points))]


def compared_stations(
    locations: Sequence[StationLocation], among: Collection[int]
) -> Mapping[int, Sequence[int]]:
    """Return, by key, the keys of the stations that each is compared with, the nearest first.

    They are chosen among the stations with the given keys. The others have no effect on the choice.
    """
    points = {key: _on_unit_sphere(coordinates) for key, coordinates in locations if coordinates is not None}
    located_keys = list(points)
    nearest = nearest_neighbours(
        list(points.values()),
        COMPARED_NEIGHBOURS,
        within=COMPARED_WITHIN_KM / EARTH_RADIUS_KM,
        among=[position for position, key in enumerate(located_keys) if key in among],
    )
    compared: dict[int, Sequence[int]] = {location.key: [] for location in locations}
    for key, neighbours in zip(located_keys, nearest, strict=True):
        compared[key] = [located_keys[neighbour.position] for neighbour in neighbours]
    if len(among) <= SMALL_NETWORK_STATIONS:
        for key in compared.keys() - points.keys():
            compared[key] = [other_key for other_key in sorted(among) if other_key != key]
    return compared


def _search_outwards(
    points: Sequence[Point], order: Sequence[int], own_position: int, count: int, within: float
) -> list[Neighbour]:
    """Find the neighbours of one point among those in `order`, by walking away from it in both directions."""
    point = points[own_position]
    rank = bisect_left(order, point[-1], key=lambda position: points[position][-1])
    # The heap holds negated distances, so that the farthest of the best so far is on top.
    best: list[tuple[float, int]] = []
    reach = within
    for ranks in (range(rank - 1, -1, -1), range(rank, len(order))):
        for other_rank in ranks:
            position = order[other_rank]
            other = points[position]
            if abs(other[-1] - point[-1]) > reach:
                break
            distance = math.dist(point, other)
            if distance > reach or position == own_position:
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
