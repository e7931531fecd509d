"""Patterns in past hours: the daily cycle, pollution by wind direction, and correlations."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import AwareDatetime

from hazecast.geo.station import Station
from hazecast.measurements.quantities import AMBIENT, POLLUTANTS, Pollutant, Quantity
from hazecast.measurements.wind import direction_of
from hazecast.times import HOUR, Period, hours_between
from hazecast_api.context import Context
from hazecast_api.schemas.common import Labelled, Reply
from hazecast_store.tables import hourly_arrays

SECTORS = 16
# In less wind than this, a direction says nothing about where the air came from.
CALM_BELOW_M_S = 0.5
MIN_HOURS_FOR_MEAN, MIN_HOURS_FOR_CORRELATION = 3, 48
_CORRELATED: tuple[Quantity, ...] = (
    *POLLUTANTS,
    "temperature",
    "humidity",
    "dew_point",
    "pressure",
    "wind_speed",
)

_Array = NDArray[Any]


class Spread(Reply):
    q25: float
    q50: float
    q75: float


class Sector(Reply):
    direction: float
    """Degrees that the wind came from."""
    hours: int
    means: dict[Pollutant, float]


class Analysis(Labelled):
    start: AwareDatetime
    end: AwareDatetime
    hours: int
    """Those with a value. For the city, each hour is the mean of its stations."""
    cycle: dict[Pollutant, list[Spread | None]]
    """By local hour of the day, from 0."""
    rose: list[Sector]
    """Without calm hours. Empty if no wind was measured."""
    correlations: dict[Quantity, dict[Quantity, float | None]]
    """Spearman's, of hourly values."""


def analyse(context: Context, known: Sequence[Station], span: Period) -> Analysis:
    series = _mean_series(context, known, span)
    hour_of_day = np.array([context.local(start).hour for start in hours_between(*span)])
    pollutants = [name for name in POLLUTANTS if not np.isnan(series[name]).all()]
    correlated = [name for name in _CORRELATED if not np.isnan(series[name]).all()]
    return Analysis(
        start=context.local(span.start),
        end=context.local(span.end),
        hours=int((~np.isnan([series[name] for name in POLLUTANTS])).any(axis=0).sum()),
        cycle={
            name: [_spread(series[name][hour_of_day == hour]) for hour in range(24)] for name in pollutants
        },
        rose=_rose(series, pollutants),
        correlations={
            one: {other: _spearman(series[one], series[other]) for other in correlated} for one in correlated
        },
        **context.labels(any(station.simulated for station in known)),
    )


def _mean_series(context: Context, known: Sequence[Station], span: Period) -> dict[Quantity, _Array]:
    # The last two columns are the wind's direction as a vector.
    totals, counts = np.zeros((2, (span.end - span.start) // HOUR, len(AMBIENT) + 2))
    for station in known:
        arrays = hourly_arrays.load(context.connection, [station.key], *span)
        angle = np.radians(arrays.values_of("wind_direction")[0])
        cells = np.column_stack([arrays.values[0], np.sin(angle), np.cos(angle)])
        totals += np.nan_to_num(cells)
        counts += ~np.isnan(cells)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        *means, east, north = (totals / counts).T
    return {
        **dict(zip(AMBIENT, means, strict=True)),
        "wind_direction": np.array(list(map(direction_of, east.tolist(), north.tolist())), float),
    }


def _spread(values: _Array) -> Spread | None:
    if len(valid := values[~np.isnan(values)]) < MIN_HOURS_FOR_MEAN:
        return None
    q25, q50, q75 = np.percentile(valid, [25, 50, 75]).round(2).tolist()
    return Spread(q25=q25, q50=q50, q75=q75)


def _rose(series: dict[Quantity, _Array], pollutants: Sequence[Pollutant]) -> list[Sector]:
    direction = np.where(series["wind_speed"] < CALM_BELOW_M_S, np.nan, series["wind_direction"])
    sector_of = np.floor(direction * SECTORS / 360 + 0.5) % SECTORS
    rose = []
    for sector in range(SECTORS if not np.isnan(direction).all() else 0):
        own = {name: series[name][(sector_of == sector) & ~np.isnan(series[name])] for name in pollutants}
        means = {
            name: round(float(each.mean()), 2)
            for name, each in own.items()
            if len(each) >= MIN_HOURS_FOR_MEAN
        }
        rose.append(
            Sector(direction=sector * 360 / SECTORS, hours=int((sector_of == sector).sum()), means=means)
        )
    return rose


def _spearman(one: _Array, other: _Array) -> float | None:
    both = ~np.isnan(one + other)
    ranks = [_ranks(each[both]) for each in (one, other)]
    if both.sum() < MIN_HOURS_FOR_CORRELATION or not all(each.std() for each in ranks):
        return None
    return round(float(np.corrcoef(ranks[0], ranks[1])[0, 1]), 2)


def _ranks(values: _Array) -> _Array:
    """Ties share their mean rank."""
    _, group, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[group])
