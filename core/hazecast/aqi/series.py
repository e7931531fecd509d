"""Indices of a station or a city, from series of hourly values."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import TypeAlias

from hazecast.aqi.standard import Hours, Index, Inputs, Means, Period, Standard
from hazecast.quantities import POLLUTANTS, Pollutant, Values
from hazecast.times import DAY, HOUR, Span, hours_between

# Hourly values by the start of the hour.
Series: TypeAlias = Mapping[datetime, Values]

# How far an index reads before its hour, and after its day (for the US ozone windows).
LOOK_BACK = 23 * HOUR
LOOK_AHEAD = 7 * HOUR
# A pollutant with no reading for this long counts as not monitored, and no longer as missing.
MONITORED_WITHIN = 30 * DAY


def period_index(standard: Standard, series: Series, period: Span, monitored: Collection[Pollutant]) -> Index:
    if period.is_day:
        day, after = _columns(series, *period), _columns(series, period.end, period.end + LOOK_AHEAD)
        means = {name: standard.daily_means(name, day[name], after[name]) for name in standard.pollutants}
    else:
        recent = _columns(series, period.start - LOOK_BACK, period.end)
        means = {name: standard.hourly_means(name, recent[name]) for name in standard.pollutants}
    return standard.index(
        {name: _known(each) for name, each in means.items()}, monitored, daily=period.is_day
    )


def city_index(standard: Standard, stations: Sequence[Index], *, daily: bool) -> Index:
    """Concentrations are combined first: a city's index is not the mean of its stations' indices."""
    inputs: Inputs = {}
    for pollutant in standard.pollutants:
        means = [station.inputs[pollutant] for station in stations]
        inputs[pollutant] = {
            period: standard.across_stations([each[period] for each in means if period in each])
            for period in {period for each in means for period in each}
        }
    monitored = {pollutant for station in stations for pollutant in (*station.sub_indices, *station.missing)}
    return standard.index(inputs, monitored, daily=daily)


def _columns(series: Series, start: datetime, end: datetime) -> dict[Pollutant, Hours]:
    rows = [series.get(hour, {}) for hour in hours_between(start, end)]
    return {name: [_as_written(row[name]) if name in row else None for row in rows] for name in POLLUTANTS}


@lru_cache(4096)
def _as_written(value: float) -> Decimal:
    """2.2 and not 2.2000000000000002, which would round up to the next index."""
    return Decimal(str(value))


def _known(means: dict[Period, Decimal | None]) -> Means:
    return {period: value for period, value in means.items() if value is not None}
