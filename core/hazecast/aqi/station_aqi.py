"""Indices of a station or a city, from series of hourly values."""

from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import TypeAlias

from hazecast.aqi.standard import AveragingTime, Hours, Index, Means, Standard
from hazecast.measurements.quantities import POLLUTANTS, Pollutant, Values
from hazecast.times import HOUR, Period, hours_between

# Hourly values by the start of the hour.
Series: TypeAlias = Mapping[datetime, Values]

# How far an index reads before its hour, and after its day (for the US ozone windows).
LOOK_BACK = 23 * HOUR
LOOK_AHEAD = 7 * HOUR


def period_index(
    standard: Standard, series: Series, period: Period, monitored: Collection[Pollutant]
) -> Index:
    if period.is_day:
        day, after = _columns(series, *period), _columns(series, period.end, period.end + LOOK_AHEAD)
        means = {name: standard.daily_means(name, day[name], after[name]) for name in standard.pollutants}
    else:
        recent = _columns(series, *period)
        recent |= _columns(series, period.start - LOOK_BACK, period.end, standard.rolling)
        means = {name: standard.hourly_means(name, recent[name]) for name in standard.pollutants}
    return standard.index(
        {name: _known(each) for name, each in means.items()}, monitored, daily=period.is_day
    )


def hour_indices(
    standard_at: Callable[[datetime], Standard],
    series: Series,
    hours: Period,
    monitored: Collection[Pollutant],
) -> Iterator[Index]:
    """Like `period_index` for each hour of a span, several times faster."""
    columns, length = _columns(series, hours.start - LOOK_BACK, hours.end), LOOK_BACK // HOUR + 1
    for first, start in enumerate(hours_between(*hours)):
        standard = standard_at(start)
        means = {
            name: standard.hourly_means(name, columns[name][first : first + length])
            for name in standard.pollutants
        }
        yield standard.index({name: _known(each) for name, each in means.items()}, monitored, daily=False)


def _columns(
    series: Series, start: datetime, end: datetime, names: Collection[Pollutant] = POLLUTANTS
) -> dict[Pollutant, Hours]:
    rows = [series.get(hour, {}) for hour in hours_between(start, end)]
    return {name: [_as_written(row[name]) if name in row else None for row in rows] for name in names}


@lru_cache(4096)
def _as_written(value: float) -> Decimal:
    """2.2 and not 2.2000000000000002, which would round up to the next index."""
    return Decimal(str(value))


def _known(means: dict[AveragingTime, Decimal | None]) -> Means:
    return {period: value for period, value in means.items() if value is not None}
