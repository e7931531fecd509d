"""Each station's nearest others. Their number is fixed, so the cost grows in step with the stations."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from hazecast_forecaster.data.panel import Array

COUNT = 11
_KM_PER_DEGREE = 111.2


class Neighbours(NamedTuple):
    # [station, neighbour], nearest first. Where there is none: the station itself, infinitely far.
    station: Array
    distance_km: Array
    # [station, neighbour, east and north]: a unit vector toward it.
    direction: Array


def find_neighbours(coordinates: Array, active: Array) -> Neighbours:
    """Among the active stations. One without coordinates has none, and is nobody's."""
    count = len(coordinates)
    found = Neighbours(
        np.tile(np.arange(count)[:, None], COUNT),
        np.full((count, COUNT), np.inf),
        np.zeros((count, COUNT, 2)),
    )
    located = np.flatnonzero(active & ~np.isnan(coordinates).any(axis=1))
    if (reach := min(COUNT, len(located) - 1)) > 0:
        latitude, longitude = coordinates[located].T
        km = np.stack([longitude * np.cos(np.radians(latitude.mean())), latitude], axis=1) * _KM_PER_DEGREE
        distance_km, nearest = KDTree(km).query(km, range(2, reach + 2))
        found.station[located, :reach], found.distance_km[located, :reach] = located[nearest], distance_km
        found.direction[located, :reach] = (km[nearest] - km[:, None]) / np.maximum(distance_km, 0.01)[
            ..., None
        ]
    return found
