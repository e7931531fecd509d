"""Hourly values of all stations as one array: all that a model ever sees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self, TypeAlias
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from hazecast.quantities import AMBIENT, POLLUTANTS, Quantity
from hazecast.times import HOUR, hours_between
from hazecast_store import hourly
from hazecast_store.database import Connection
from hazecast_store.stations import Station

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True)
class Panel:
    station_ids: tuple[str, ...]
    start: datetime
    zone: ZoneInfo
    # [station, hour, quantity in the order of AMBIENT], NaN where missing.
    values: Array

    @property
    def hours(self) -> int:
        return int(self.values.shape[1])

    @property
    def end(self) -> datetime:
        return self.start + self.hours * HOUR

    @property
    def pollutants(self) -> Array:
        return self.values[..., : len(POLLUTANTS)]

    def quantity(self, name: Quantity) -> Array:
        return self.values[..., AMBIENT.index(name)]

    def window(self, end: datetime, hours: int) -> Self:
        """A copy of the hours before `end`, so that nothing later can be reached through it."""
        first = (end - self.start) // HOUR - hours
        values = np.full((len(self.station_ids), hours, len(AMBIENT)), np.nan, np.float32)
        low, high = max(first, 0), min(first + hours, self.hours)
        if low < high:
            values[:, low - first : high - first] = self.values[:, low:high]
        return replace(self, start=end - hours * HOUR, values=values)

    def local_times(self, start: datetime, end: datetime) -> list[datetime]:
        return [hour.astimezone(self.zone) for hour in hours_between(start, end)]


def load_panel(
    connection: Connection, stations: Sequence[Station], start: datetime, end: datetime, zone: ZoneInfo
) -> Panel:
    values = np.full((len(stations), (end - start) // HOUR, len(AMBIENT)), np.nan, np.float32)
    for row, station in zip(values, stations, strict=True):
        if hours := list(hourly.between(connection, station.key, start, end)):
            cells = [list(map(hour.values.get, AMBIENT)) for hour in hours]
            row[[(hour.start - start) // HOUR for hour in hours]] = np.array(cells, np.float32)
    return Panel(tuple(station.id for station in stations), start, zone, values)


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
