"""Statistics of a month or a year under GB 3095 and HJ 663, against the limits in force on each date."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from hazecast.aqi.categories import GOOD_UP_TO
from hazecast.aqi.china import rounded
from hazecast.aqi.standard import Index
from hazecast.measurements.quantities import Pollutant

MIN_DAYS_IN_YEAR, MIN_DAYS_IN_MONTH, MIN_DAYS_IN_FEBRUARY = 324, 27, 25
PERCENTILES: dict[Pollutant, int] = {"pm25": 95, "pm10": 95, "so2": 98, "no2": 98, "co": 95, "o3": 90}


class AirQualityLimits(NamedTuple):
    """Grade 2, which applies to cities. For ozone, `day` is for the highest 8 h mean."""

    year: int | None
    day: int
    hour: int | None


_2012: dict[Pollutant, AirQualityLimits] = {
    "pm25": AirQualityLimits(35, 75, None),
    "pm10": AirQualityLimits(70, 150, None),
    "so2": AirQualityLimits(60, 150, 500),
    "no2": AirQualityLimits(40, 80, 200),
    "co": AirQualityLimits(None, 4, 10),
    "o3": AirQualityLimits(None, 160, 200),
}
_2026: dict[Pollutant, AirQualityLimits] = _2012 | {
    "pm25": AirQualityLimits(30, 60, None),
    "pm10": AirQualityLimits(60, 120, None),
}
_2031: dict[Pollutant, AirQualityLimits] = _2026 | {
    "pm25": AirQualityLimits(25, 50, None),
    "pm10": AirQualityLimits(50, 100, None),
    "so2": AirQualityLimits(20, 50, 150),
    "no2": AirQualityLimits(30, 50, 200),
}


class Statistics(NamedTuple):
    valid_days: int
    # Of the daily values.
    mean: Decimal | None
    percentile: Decimal | None
    days_over_limit: int
    enough_days: bool


def limits_on(day: date) -> Mapping[Pollutant, AirQualityLimits]:
    """GB 3095-2012, then the transitional and the final limits of GB 3095-2026."""
    return _2031 if day >= date(2031, 1, 1) else _2026 if day >= date(2026, 3, 1) else _2012


def daily_value(index: Index, pollutant: Pollutant) -> Decimal | None:
    return index.inputs.get(pollutant, {}).get("8h" if pollutant == "o3" else "24h")


def counted_aqi(index: Index) -> int | None:
    """With a pollutant missing, a day is known to be polluted if its index says so, but never to be good."""
    return None if index.aqi is None or (index.missing and index.aqi <= GOOD_UP_TO) else index.aqi


def statistics(pollutant: Pollutant, days: Mapping[date, Index], months: Sequence[int]) -> Statistics:
    """`months` are those of the period: one, or all twelve."""
    values = {
        day: value for day, index in days.items() if (value := daily_value(index, pollutant)) is not None
    }
    by_month = Counter(day.month for day in values)
    enough = all(
        by_month[month] >= (MIN_DAYS_IN_FEBRUARY if month == 2 else MIN_DAYS_IN_MONTH) for month in months
    )
    ordered = sorted(values.values())
    return Statistics(
        len(values),
        rounded(pollutant, sum(ordered, Decimal(0)) / len(ordered)) if ordered else None,
        rounded(pollutant, percentile(ordered, PERCENTILES[pollutant])) if ordered else None,
        sum(rounded(pollutant, value) > limits_on(day)[pollutant].day for day, value in values.items()),
        enough and (len(months) == 1 or len(values) >= MIN_DAYS_IN_YEAR),
    )


def percentile(ordered: Sequence[Decimal], percent: int) -> Decimal:
    """Linear between the two values around rank 1 + (n − 1) p, as in HJ 663."""
    below, rest = divmod((len(ordered) - 1) * percent, 100)
    return ordered[below] + (ordered[below + 1] - ordered[below]) * rest / 100 if rest else ordered[below]
