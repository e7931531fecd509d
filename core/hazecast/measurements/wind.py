"""The mean of wind directions, which is taken as a vector so that 350° and 10° give north, not south."""

import math
from collections.abc import Sequence
from operator import mul

from hazecast.measurements.quantities import DECIMALS

# A mean vector that is shorter than this is only rounding error: the winds cancel each other.
_SHORTEST_VECTOR = 1e-9


def mean_direction(directions: Sequence[float], weights: Sequence[float]) -> float | None:
    """Return the weighted mean of directions in degrees, or None if they cancel each other."""
    angles = list(map(math.radians, directions))
    total_weight = math.fsum(weights)
    east = math.fsum(map(mul, map(math.sin, angles), weights)) / total_weight
    north = math.fsum(map(mul, map(math.cos, angles), weights)) / total_weight
    return direction_of(east, north)


def direction_of(east: float, north: float) -> float | None:
    """Return the direction of a mean of unit vectors, in [0, 360), or None if it has no length.

    `east` is the mean sine of the directions, and `north` is their mean cosine.
    """
    if math.hypot(east, north) < _SHORTEST_VECTOR:
        return None
    degrees = math.degrees(math.atan2(east, north)) % 360
    # Rounding may give 360.
    return round(degrees, DECIMALS) % 360
