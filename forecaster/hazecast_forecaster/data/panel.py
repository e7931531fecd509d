"""Hourly values of all stations as one array: all that a model ever sees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple, Self, TypeAlias
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from hazecast.forecast.types import HORIZON_HOURS
from hazecast.measurements.quantities import AMBIENT, POLLUTANTS
from hazecast.times import HOUR, hours_between

Array: TypeAlias = NDArray[Any]


class Hindsight(NamedTuple):
    """A value that counted as valid until later hours showed that it was not."""

    station_id: str
    hour: datetime
    column: int
    value: float


@dataclass(frozen=True)
class Panel:
    station_ids: tuple[str, ...]
    start: datetime
    zone: ZoneInfo
    # [station, hour, quantity in the order of AMBIENT], NaN where missing.
    values: Array
    # [station, latitude and longitude], NaN where unknown.
    coordinates: Array
    # The weather forecast from `end` on: [station, hour, quantity of WEATHER], NaN where missing.
    future: Array | None = None
    # By origin, the values that are missing here but still stood then.
    hindsight: Mapping[datetime, Sequence[Hindsight]] = field(default_factory=dict)

    @property
    def hours(self) -> int:
        return int(self.values.shape[1])

    @property
    def end(self) -> datetime:
        return self.start + self.hours * HOUR

    @property
    def pollutants(self) -> Array:
        return self.values[..., : len(POLLUTANTS)]

    @property
    def weather(self) -> Array:
        return self.values[..., len(POLLUTANTS) :]

    def window(self, end: datetime, hours: int) -> Self:
        """A copy of the hours before `end` as they stood then. Nothing later can be reached through it."""
        first = (end - self.start) // HOUR - hours
        values = np.full((len(self.station_ids), hours, len(AMBIENT)), np.nan, np.float32)
        low, high = max(first, 0), min(first + hours, self.hours)
        if low < high:
            values[:, low - first : high - first] = self.values[:, low:high]
        start = end - hours * HOUR
        for station_id, hour, column, value in self.hindsight.get(end, ()):
            if hour >= start and station_id in self.station_ids:
                values[self.station_ids.index(station_id), (hour - start) // HOUR, column] = value
        return replace(self, start=start, values=values, future=None)

    def of_stations(self, indices: Array) -> Self:
        ids = tuple(self.station_ids[index] for index in indices)
        return replace(
            self,
            station_ids=ids,
            values=self.values[indices],
            coordinates=self.coordinates[indices],
            future=None,
        )

    def observed_future(self, origin: datetime, shift_hours: int = 0) -> Array:
        """The weather that came after `origin`, in place of a forecast. A positive shift makes it late."""
        return self.window(origin + (HORIZON_HOURS - shift_hours) * HOUR, HORIZON_HOURS).weather

    def local_times(self, start: datetime, end: datetime) -> list[datetime]:
        return [hour.astimezone(self.zone) for hour in hours_between(start, end)]


def hours_since_valid(values: Array) -> Array:
    """Along the hour axis: 0 where there is a value, and infinity before the first one."""
    hour = np.arange(values.shape[1], dtype=np.float32)[:, None]
    return np.asarray(hour - np.maximum.accumulate(np.where(np.isnan(values), -np.inf, hour), axis=1))


def fill_forward(values: Array, limit_hours: int) -> Array:
    """Gaps take the value before them, never the one after."""
    age = hours_since_valid(values)
    source = np.arange(values.shape[1])[:, None] - np.where(age <= limit_hours, age, 0).astype(int)
    return np.take_along_axis(values, source, axis=1)


def mean_of_valid(values: Array, axis: int | tuple[int, ...]) -> Array:
    """Like nanmean, but NaN without a warning where nothing is valid."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(values, axis, np.float64) / np.sum(~np.isnan(values), axis), np.float32)


def any_valid(values: Array, axis: int | tuple[int, ...]) -> Array:
    return np.asarray(~np.isnan(values).all(axis=axis))
