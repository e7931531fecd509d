"""The figures of one station or area in a compliance report, from its daily indices and its hours."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from hazecast.aqi import gb3095
from hazecast.aqi.categories import CHINA, GOOD_UP_TO, HEAVY_ABOVE
from hazecast.aqi.china import rounded
from hazecast.aqi.gb3095 import AirQualityLimits
from hazecast.aqi.report_period import ReportPeriod
from hazecast.aqi.standard import Index
from hazecast.aqi.station_aqi import Series
from hazecast.measurements.quantities import POLLUTANTS, Pollutant
from hazecast.times import HOUR, Period


@dataclass(frozen=True)
class DailyIndex:
    """A local day with its Chinese index."""

    day: date
    start: datetime
    index: Index

    def published_values(self) -> dict[Pollutant, Decimal]:
        """Return the day's valid means, and ozone's highest 8 h mean, rounded as they are published."""
        values = {}
        for pollutant in POLLUTANTS:
            value = gb3095.daily_value(self.index, pollutant)
            if value is not None:
                values[pollutant] = rounded(pollutant, value)
        return values


@dataclass(frozen=True)
class HourCounts:
    """How one pollutant's hours went at a station."""

    # The share of the period's hours that have a valid value, from 0 to 1.
    valid_share: float
    # This is None if there is no hourly limit, or no valid hour.
    over_limit: int | None


@dataclass(frozen=True)
class PollutantAssessment:
    """One pollutant's statistics for a period. Those of the daily values are None without a valid day."""

    valid_days: int
    # Whether the period has the valid days that GB 3095 asks for. If not, the figures are no assessment.
    complete: bool
    mean: Decimal | None
    # Which percentile HJ 663 asks for, and its value.
    percentile: int
    at_percentile: Decimal | None
    # The limits on the period's last day. Each day is held against its own.
    limits: AirQualityLimits
    days_over_limit: int | None
    # This is given only for a complete year that is over.
    over_annual_limit: bool | None
    # An area has no such counts.
    hours: HourCounts | None


@dataclass(frozen=True)
class Assessment:
    """The figures of one station or area for a period. The counts are None without a valid day."""

    valid_days: int
    good_days: int | None
    heavy_days: int | None
    days_by_level: dict[int, int | None]
    pollutants: dict[Pollutant, PollutantAssessment]
    days: Sequence[DailyIndex]


def assess(
    period: ReportPeriod, days: Sequence[DailyIndex], hour_counts: Mapping[Pollutant, HourCounts]
) -> Assessment:
    """Work out the figures from an index for each day of the period. For an area, `hour_counts` is empty."""
    valid_aqis = []
    days_by_level: Counter[int] = Counter()
    for day in days:
        aqi = gb3095.counted_aqi(day.index)
        if aqi is not None and day.index.category is not None:
            valid_aqis.append(aqi)
            days_by_level[day.index.category.level] += 1

    def if_any_valid(count: int) -> int | None:
        """Keep a period without data from showing no heavy days, as if it had been clean."""
        return count if valid_aqis else None

    return Assessment(
        valid_days=len(valid_aqis),
        good_days=if_any_valid(sum(1 for aqi in valid_aqis if aqi <= GOOD_UP_TO)),
        heavy_days=if_any_valid(sum(1 for aqi in valid_aqis if aqi > HEAVY_ABOVE)),
        days_by_level={category.level: if_any_valid(days_by_level[category.level]) for category in CHINA},
        pollutants={
            pollutant: _assess_pollutant(pollutant, period, days, hour_counts.get(pollutant))
            for pollutant in POLLUTANTS
        },
        days=days,
    )


def count_hours(series: Series, span: Period) -> dict[Pollutant, HourCounts]:
    """Count, for each pollutant, a station's valid hours in a span and those over the hourly limit."""
    valid_hours: Counter[str] = Counter()
    hours_over_limit: Counter[Pollutant] = Counter()
    for start, values in series.items():
        if not span.start <= start < span.end:
            continue
        valid_hours.update(values.keys())
        for pollutant, limits in gb3095.limits_at(start).items():
            if _is_hour_over_limit(pollutant, values.get(pollutant), limits.hour):
                hours_over_limit[pollutant] += 1

    hours_in_span = (span.end - span.start) / HOUR
    counts = {}
    for pollutant, limits in gb3095.limits_at(span.start).items():
        can_exceed = limits.hour is not None and valid_hours[pollutant] > 0
        counts[pollutant] = HourCounts(
            valid_share=valid_hours[pollutant] / hours_in_span,
            over_limit=hours_over_limit[pollutant] if can_exceed else None,
        )
    return counts


def _is_hour_over_limit(pollutant: Pollutant, value: float | None, limit: int | None) -> bool:
    # Nearly every hour is under its limit, and needs no decimal arithmetic to show it.
    if value is None or limit is None or value <= limit:
        return False
    return gb3095.is_over_limit(pollutant, Decimal(str(value)), limit)


def _assess_pollutant(
    pollutant: Pollutant, period: ReportPeriod, days: Sequence[DailyIndex], hours: HourCounts | None
) -> PollutantAssessment:
    values_by_day = {}
    days_over_limit = 0
    for day in days:
        value = gb3095.daily_value(day.index, pollutant)
        if value is None:
            continue
        values_by_day[day.day] = value
        if gb3095.is_over_limit(pollutant, value, gb3095.limits_at(day.start)[pollutant].day):
            days_over_limit += 1

    mean = None
    at_percentile = None
    if ordered := sorted(values_by_day.values()):
        mean = rounded(pollutant, sum(ordered, Decimal(0)) / len(ordered))
        at_percentile = rounded(pollutant, gb3095.percentile(ordered, gb3095.PERCENTILES[pollutant]))
    complete = _is_complete(period, values_by_day.keys())
    limits = gb3095.limits_at(days[-1].start)[pollutant]
    return PollutantAssessment(
        valid_days=len(values_by_day),
        complete=complete,
        mean=mean,
        percentile=gb3095.PERCENTILES[pollutant],
        at_percentile=at_percentile,
        limits=limits,
        days_over_limit=days_over_limit if values_by_day else None,
        over_annual_limit=_is_over_annual_limit(period, mean, limits) if complete else None,
        hours=hours,
    )


def _is_complete(period: ReportPeriod, valid_days: Collection[date]) -> bool:
    match period.kind:
        case "day":
            return len(valid_days) == 1
        case "month":
            return gb3095.is_month_complete(valid_days, period.days[0].month)
        case "year":
            return gb3095.is_year_complete(valid_days)


def _is_over_annual_limit(
    period: ReportPeriod, mean: Decimal | None, limits: AirQualityLimits
) -> bool | None:
    """Judge the mean of a year that is over. For any other period there is no answer."""
    if period.kind != "year" or not period.is_over or mean is None or limits.year is None:
        return None
    return mean > limits.year
