"""Operations on arrays of hourly series that the checks share.

A station's series has the shape [hour, pollutant], and its neighbours' have [station, hour, pollutant]. A
missing value is NaN, so every comparison with it is False.
"""

from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from hazecast.geo.neighbourhoods import MIN_NEIGHBOURS

FloatArray: TypeAlias = NDArray[np.float64]
IntArray: TypeAlias = NDArray[np.int64]
BoolArray: TypeAlias = NDArray[np.bool_]

_Cell = TypeVar("_Cell", bound=np.generic)


class Runs(NamedTuple):
    """Where each hour stands in its run of consecutive hours. Both arrays are [hour, pollutant]."""

    length: IntArray
    # The first hour of a run has the position 0.
    position: IntArray

    def hours_until_length(self, length: IntArray | int) -> IntArray:
        """Count the later hours that it took, after each hour, for its run to reach a length."""
        return np.maximum(length - 1 - self.position, 0)


class NeighbourSpread(NamedTuple):
    """The range of the neighbours' values. Each is [hour, pollutant], with NaN where too few have one."""

    lowest: FloatArray
    median: FloatArray
    highest: FloatArray

    def or_else(self, other: "NeighbourSpread") -> "NeighbourSpread":
        """Return this spread, with the other in its place wherever too few neighbours have a value."""
        is_missing = np.isnan(self.median)
        return NeighbourSpread(
            lowest=np.where(is_missing, other.lowest, self.lowest),
            median=np.where(is_missing, other.median, self.median),
            highest=np.where(is_missing, other.highest, self.highest),
        )


def hours_before(series: NDArray[_Cell], hours: int = 1, fill: float = np.nan) -> NDArray[_Cell]:
    """Give each hour the value from so many hours before it, or `fill` at the series' start."""
    shifted = np.empty_like(series)
    shifted[..., :hours, :] = fill
    shifted[..., hours:, :] = series[..., :-hours, :]
    return shifted


def hour_after(series: NDArray[_Cell], fill: float = np.nan) -> NDArray[_Cell]:
    """Give each hour the value of the next one, or `fill` at the series' end."""
    shifted = np.empty_like(series)
    shifted[..., :-1, :] = series[..., 1:, :]
    shifted[..., -1:, :] = fill
    return shifted


def runs_of_equal_values(series: FloatArray) -> Runs:
    """Find the runs of hours with the same value. A missing hour is a run by itself."""
    return _runs(series == hours_before(series))


def runs_where(holds: BoolArray) -> Runs:
    """Find the runs of hours in which a condition holds. Any other hour is a run by itself."""
    return _runs(holds & hours_before(holds, fill=False))


def recent_range(series: FloatArray, hours: int) -> FloatArray:
    """Measure how far a series has moved within the last so many hours, the hour itself included."""
    highest = series
    lowest = series
    for hours_back in range(1, min(hours, len(series))):
        earlier = hours_before(series, hours_back)
        highest = np.fmax(highest, earlier)
        lowest = np.fmin(lowest, earlier)
    return highest - lowest


def any_neighbour(holds: BoolArray) -> BoolArray:
    """Reduce a condition on each neighbour, [station, hour, pollutant], to whether it holds for any."""
    return np.asarray(holds.any(axis=0))


def neighbour_spread(neighbours: FloatArray, at_least: int = MIN_NEIGHBOURS) -> NeighbourSpread:
    """Find the neighbours' lowest, median and highest value. This is much faster than `np.nanmedian`."""
    # NaN sorts last, so the values that exist come first.
    ordered = np.sort(neighbours, axis=0)
    count = (~np.isnan(neighbours)).sum(axis=0)

    def at_rank(rank: IntArray) -> FloatArray:
        values = np.take_along_axis(ordered, rank[np.newaxis], axis=0)[0]
        return np.where(count >= at_least, values, np.nan)

    return NeighbourSpread(
        lowest=at_rank(np.zeros_like(count)),
        median=(at_rank((count - 1) // 2) + at_rank(count // 2)) / 2,
        highest=at_rank(count - 1),
    )


def _runs(continues: BoolArray) -> Runs:
    """Find runs, given whether each hour continues the run of the hour before."""
    hour = np.arange(len(continues))[:, np.newaxis]
    # An hour that begins a run hands its number forwards, and one that ends a run hands it backwards.
    beginnings = np.where(continues, 0, hour)
    first_hour = np.maximum.accumulate(beginnings, axis=0)
    endings = np.where(hour_after(continues, fill=False), len(continues), hour)
    last_hour = np.minimum.accumulate(endings[::-1], axis=0)[::-1]
    return Runs(length=last_hour - first_hour + 1, position=hour - first_hour)
