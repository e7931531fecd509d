"""Turning a compliance report into the reply of `schemas/reports.py`."""

from decimal import Decimal

from hazecast.aqi.compliance import Assessment, DailyIndex, PollutantAssessment
from hazecast_api.schemas.reports import DayFigures, PlaceFigures, PollutantFigures, Report
from hazecast_store.services.compliance import ComplianceReport

_SHARE_DECIMALS = 4


def report_reply(report: ComplianceReport) -> Report:
    """Return the reply for a report. The area, if there is one, comes before the stations."""
    places = []
    if report.area is not None:
        places.append(_place_figures(report.area, station_id=None, name=report.city))
    for station, assessment in report.stations.items():
        places.append(_place_figures(assessment, station_id=station.id, name=station.name))
    return Report(
        city=report.city,
        period=report.period.name,
        kind=report.period.kind,
        is_over=report.period.is_over,
        made_at=report.made_at,
        places=places,
        simulated=report.simulated,
        notice=report.disclaimer,
    )


def _place_figures(assessment: Assessment, station_id: str | None, name: str) -> PlaceFigures:
    return PlaceFigures(
        id=station_id,
        name=name,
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
