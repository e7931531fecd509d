"""Indices of a station or a city, from series of hourly values."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import TypeAlias

from hazecast.aqi.standard import Hours, Index, Inputs, Means, Period, Standard
from hazecast.measurements.quantities import POLLUTANTS, Pollutant, Values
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
        recent = _columns(series, *period)
        recent |= _columns(series, period.start - LOOK_BACK, period.end, standard.rolling)
        means = {name: standard.hourly_means(name, recent[name]) for name in standard.pollutants}
    return standard.index(
        {name: _known(each) for name, each in means.items()}, monitored, daily=period.is_day
    )


def hour_indices(
    standard_at: Callable[[datetime], Standard], series: Series, hours: Span, monitored: Collection[Pollutant]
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


def city_index(
    standard: Standard, stations: Sequence[Index], *, daily: bool, without_worst: bool = False
) -> Index:
    """Concentrations are combined first: a city's index is not the mean of its stations' indices."""
    inputs: Inputs = {}
    for pollutant in standard.pollutants:
        means = [station.inputs[pollutant] for station in stations]
        by_period = {
            period: sorted(each[period] for each in means if period in each)[: -1 if without_worst else None]
            for period in {period for each in means for period in each}
        }
        inputs[pollutant] = {
            period: standard.across_stations(each) for period, each in by_period.items() if each
        }
    monitored = {pollutant for station in stations for pollutant in (*station.sub_indices, *station.missing)}
    return standard.index(inputs, monitored, daily=daily)


def _columns(
    series: Series, start: datetime, end: datetime, names: Collection[Pollutant] = POLLUTANTS
) -> dict[Pollutant, Hours]:
    rows = [series.get(hour, {}) for hour in hours_between(start, end)]
    return {name: [_as_written(row[name]) if name in row else None for row in rows] for name in names}


@lru_cache(4096)
def _as_written(value: float) -> Decimal:
    """2.2 and not 2.2000000000000002, which would round up to the next index."""
    return Decimal(str(value))


def _known(means: dict[Period, Decimal | None]) -> Means:
    return {period: value for period, value in means.items() if value is not None}
