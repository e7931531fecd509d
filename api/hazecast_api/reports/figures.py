"""The figures of a report."""

import calendar
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Literal, NamedTuple, Self

from pydantic import AwareDatetime

from hazecast.aqi import gb3095
from hazecast.aqi.area_aqi import area_index
from hazecast.aqi.categories import GOOD_UP_TO, HEAVY_ABOVE
from hazecast.aqi.china import rounded
from hazecast.aqi.standard import Index, IndexStatus
from hazecast.errors import HazecastError
from hazecast.geo.station import Station
from hazecast.measurements.quantities import POLLUTANTS, Pollutant
from hazecast.times import DAY, EARLIEST, Period
from hazecast_api.context import Context
from hazecast_api.schemas.common import Labelled, Reply
from hazecast_store.services import station_hours


class ReportPeriod(NamedTuple):
    name: str
    kind: Literal["day", "month", "year"]
    # Those that are over.
    days: list[date]
    is_over: bool

    @classmethod
    def parse(cls, text: str | None, today: date) -> Self:
        found = re.fullmatch(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", text or f"{today - DAY}", re.ASCII)
        try:
            year, month, day = (
                int(part) if part else None for part in (found.groups() if found else ("0", "", ""))
            )
            first = date(year or 0, 1 if month is None else month, 1 if day is None else day)
        except ValueError:
            raise HazecastError(
                "Give the period as a day, a month or a year: 2026-03-01, 2026-03 or 2026."
            ) from None
        if not EARLIEST.date() < first < today:
            raise HazecastError("No day of that period is over yet, or it is before 1980. Choose another.")
        length = (
            1
            if day
            else calendar.monthrange(first.year, month)[1]
            if month
            else 365 + calendar.isleap(first.year)
        )
        days = [first + index * DAY for index in range(min(length, (today - first).days))]
        kind: Literal["day", "month", "year"] = "day" if day else "month" if month else "year"
        return cls(
            first.isoformat()[: {"day": 10, "month": 7, "year": 4}[kind]], kind, days, len(days) == length
        )


class DayFigures(Reply):
    day: date
    aqi: int | None
    level: int | None
    primary: list[Pollutant]
    status: IndexStatus
    values: dict[Pollutant, float]
    """Daily means, and for ozone the highest 8 h mean."""


class PollutantFigures(Reply):
    valid_days: int
    valid_hours_share: float | None
    """Null for the city."""
    complete: bool
    """Whether the period has the valid days that GB 3095 asks for. If not, the figures are no assessment."""
    mean: float | None
    percentile: int
    at_percentile: float | None
    daily_limit: int
    """On the last day. Each day is held against its own."""
    days_over_limit: int | None
    hours_over_limit: int | None
    """Null for the city, and where there is no hourly limit."""
    annual_limit: int | None
    over_annual_limit: bool | None
    """Only for a complete year."""


class PlaceFigures(Reply):
    id: str | None
    """Null for the city."""
    name: str
    valid_days: int
    good_days: int | None
    """With an AQI up to 100. A day that lacks a monitored pollutant is not counted as good."""
    heavy_days: int | None
    days_by_level: dict[int, int | None]
    """These counts are null without a valid day."""
    pollutants: dict[Pollutant, PollutantFigures]
    days: list[DayFigures]


class Report(Labelled):
    city: str
    period: str
    kind: Literal["day", "month", "year"]
    is_over: bool
    """False for a month or a year so far."""
    made_at: AwareDatetime
    places: list[PlaceFigures]


def make_report(
    context: Context, known: Sequence[Station], period: ReportPeriod, *, with_city: bool
) -> Report:
    context = replace(context, standard_choice="cn")
    spans = {day: Period.day(day, context.settings.timezone) for day in period.days}
    whole = Period(spans[period.days[0]].start, spans[period.days[-1]].end)
    places, by_station = [], []
    for record in station_hours.load(context, known, whole):
        station = record.station
        by_station.append({day: record.index(span) for day, span in spans.items()})
        places.append(
            _place(station.id, station.name, by_station[-1], period, _hour_counts(context, record, whole))
        )
    if with_city:
        city = {
            day: area_index(context.standard(span.start), [own[day] for own in by_station], daily=True)
            for day, span in spans.items()
        }
        places.insert(0, _place(None, context.settings.city, city, period, {}))
    return Report(
        city=context.settings.city,
        period=period.name,
        kind=period.kind,
        is_over=period.is_over,
        made_at=context.local(context.now.replace(microsecond=0)),
        places=places,
        **context.labels(any(station.simulated for station in known)),
    )


def _hour_counts(
    context: Context, record: station_hours.StationHours, span: Period
) -> dict[Pollutant, tuple[float, int]]:
    """The share of valid hours, and how many were over the hourly limit."""
    valid: Counter[str] = Counter()
    over: Counter[str] = Counter()
    for start, hour in record.hours.items():
        if span.start <= start < span.end:
            valid.update(hour.values.keys())
            for name, limits in gb3095.limits_on(context.local(start).date()).items():
                over[name] += bool(
                    limits.hour and round(hour.values.get(name, 0), int(name == "co")) > limits.hour
                )
    hours = (span.end - span.start) / (DAY / 24)
    return {name: (round(valid[name] / hours, 4), over[name]) for name in POLLUTANTS}


def _place(
    place_id: str | None,
    name: str,
    days: Mapping[date, Index],
    period: ReportPeriod,
    hours: Mapping[Pollutant, tuple[float, int]],
) -> PlaceFigures:
    counted = {day: aqi for day, index in days.items() if (aqi := gb3095.counted_aqi(index)) is not None}
    levels = Counter(category.level for day in counted if (category := days[day].category))
    return PlaceFigures(
        id=place_id,
        name=name,
        valid_days=len(counted),
        good_days=sum(aqi <= GOOD_UP_TO for aqi in counted.values()) if counted else None,
        heavy_days=sum(aqi > HEAVY_ABOVE for aqi in counted.values()) if counted else None,
        days_by_level={level: levels[level] if counted else None for level in range(1, 7)},
        pollutants={each: _pollutant(each, days, period, hours.get(each)) for each in POLLUTANTS},
        days=[
            DayFigures(
                day=day,
                aqi=index.aqi,
                level=index.category and index.category.level,
                primary=list(index.primary),
                status=index.status,
                values={
                    each: float(rounded(each, value))
                    for each in POLLUTANTS
                    if (value := gb3095.daily_value(index, each)) is not None
                },
            )
            for day, index in days.items()
        ],
    )


def _pollutant(
    name: Pollutant, days: Mapping[date, Index], period: ReportPeriod, hours: tuple[float, int] | None
) -> PollutantFigures:
    found = gb3095.statistics(name, days, range(1, 13) if period.kind == "year" else [period.days[0].month])
    complete = bool(found.valid_days) if period.kind == "day" else found.enough_days
    limits = gb3095.limits_on(period.days[-1])[name]
    is_assessed = period.kind == "year" and period.is_over and complete
    return PollutantFigures(
        valid_days=found.valid_days,
        valid_hours_share=hours and hours[0],
        complete=complete,
        mean=None if found.mean is None else float(found.mean),
        percentile=gb3095.PERCENTILES[name],
        at_percentile=None if found.percentile is None else float(found.percentile),
        daily_limit=limits.day,
        days_over_limit=found.days_over_limit if found.valid_days else None,
        hours_over_limit=hours[1] if hours and hours[0] and limits.hour else None,
        annual_limit=limits.year,
        over_annual_limit=found.mean > limits.year
        if is_assessed and found.mean is not None and limits.year
        else None,
    )
