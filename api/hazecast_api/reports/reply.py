"""Turning a compliance report into the reply of `schemas/reports.py`."""

import re
from decimal import Decimal
from typing import TypedDict

from hazecast.aqi.compliance import Assessment, DailyIndex, PollutantAssessment
from hazecast.measurements.quantities import Pollutant
from hazecast.measurements.weakest_basis import weakest_basis
from hazecast_api.schemas.reports import DayFigures, PlaceFigures, PollutantFigures, Report
from hazecast_store.services.compliance import AreaReport, ComplianceReport, StationReport

_SHARE_DECIMALS = 4
_NOT_FOR_FILE_NAMES = re.compile(r"\W+")


def report_reply(report: ComplianceReport) -> Report:
    """Return the reply for a report. The area, if there is one, comes before the stations."""
    area = report.area
    places = [_station_figures(station) for station in report.stations]
    if area is not None:
        places.insert(0, _area_figures(area, report.city))
    return Report(
        city=report.city,
        area=area.district if area else None,
        indicative=area is not None and area.indicative,
        period=report.period.name,
        kind=report.period.kind,
        is_over=report.period.is_over,
        made_at=report.made_at,
        places=places,
        stations_left_out=report.left_out_count,
        hours_pending=report.hours_pending,
        simulated=any(place.simulated for place in places),
        notice=report.disclaimer,
    )


def file_stem(report: Report) -> str:
    """Return a name for the report's file, without a suffix. It names the district or the station."""
    subject = report.places[0].id or report.area
    if subject is None:
        return f"air-quality-{report.period}"
    return f"air-quality-{_NOT_FOR_FILE_NAMES.sub('-', subject)}-{report.period}"


class _AssessmentFields(TypedDict):
    valid_days: int
    good_days: int | None
    heavy_days: int | None
    days_by_level: dict[int, int | None]
    pollutants: dict[Pollutant, PollutantFigures]
    days: list[DayFigures]


def _area_figures(area: AreaReport, city_name: str) -> PlaceFigures:
    return PlaceFigures(
        id=None,
        name=area.district or city_name,
        role=None,
        district=area.district,
        stations=area.station_count,
        basis=area.basis,
        simulated=area.simulated,
        **_assessment_fields(area.assessment),
    )


def _station_figures(report: StationReport) -> PlaceFigures:
    station = report.station
    return PlaceFigures(
        id=station.id,
        name=station.name,
        role=station.role,
        district=station.district,
        stations=1,
        basis=weakest_basis(report.daily_bases),
        simulated=report.simulated,
        **_assessment_fields(report.assessment),
    )


def _assessment_fields(assessment: Assessment) -> _AssessmentFields:
    return _AssessmentFields(
        valid_days=assessment.valid_days,
        good_days=assessment.good_days,
        heavy_days=assessment.heavy_days,
        days_by_level=assessment.days_by_level,
        pollutants={
            pollutant: _pollutant_figures(figures) for pollutant, figures in assessment.pollutants.items()
        },
        days=[_day_figures(day) for day in assessment.days],
    )


def _pollutant_figures(assessment: PollutantAssessment) -> PollutantFigures:
    hours = assessment.hours
    return PollutantFigures(
        valid_days=assessment.valid_days,
        valid_hours_share=round(hours.valid_share, _SHARE_DECIMALS) if hours else None,
        complete=assessment.complete,
        mean=_as_float(assessment.mean),
        percentile=assessment.percentile,
        at_percentile=_as_float(assessment.at_percentile),
        daily_limit=assessment.limits.day,
        days_over_limit=assessment.days_over_limit,
        hours_over_limit=hours.over_limit if hours else None,
        annual_limit=assessment.limits.year,
        over_annual_limit=assessment.over_annual_limit,
    )


def _day_figures(day: DailyIndex) -> DayFigures:
    index = day.index
    return DayFigures(
        day=day.day,
        aqi=index.aqi,
        level=index.category.level if index.category else None,
        primary=list(index.primary),
        status=index.status,
        values={pollutant: float(value) for pollutant, value in day.published_values().items()},
    )


def _as_float(value: Decimal | None) -> float | None:
    return None if value is None else float(value)
