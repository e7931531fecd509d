"""Analyses and reports of past data."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from hazecast.errors import HazecastError
from hazecast.geo.station import Station
from hazecast.times import DAY, HOUR, Period, hour_start
from hazecast_api.context import Context
from hazecast_api.dependencies import RequestContext
from hazecast_api.middleware.response_cache import changes_at
from hazecast_api.reports import analysis, figures, layout
from hazecast_store.services import stations

# Stations times days. `hazecast report` has no limit.
MAX_REPORT_STATION_DAYS, MAX_ANALYSIS_STATION_DAYS = 40_000, 100_000
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_REPORT_FORMS: dict[int | str, dict[str, Any]] = {200: {"content": {"text/html": {}, _XLSX: {}}}}
_Station = Annotated[str | None, Query(description="By default the city.")]

router = APIRouter(tags=["history"])


def _chosen(context: Context, station_id: str | None, days: int, limit: int) -> list[Station]:
    known = (
        stations.list_all(context.connection)
        if station_id is None
        else [stations.get(context.connection, station_id)]
    )
    if len(known) * days > limit:
        raise HazecastError(
            f"That is over {limit} station days. Ask for one station, or for a shorter period."
        )
    return known


@router.get("/analysis", summary="Analysis")
def get_analysis(
    context: RequestContext,
    response: Response,
    station: _Station = None,
    days: Annotated[int, Query(ge=1, le=1100)] = 90,
) -> analysis.Analysis:
    """The daily cycle, pollution by wind direction, and correlations, from the last days' valid hours."""
    hour = hour_start(context.now, context.settings.timezone)
    changes_at(response, hour + HOUR)
    return analysis.analyse(
        context, _chosen(context, station, days, MAX_ANALYSIS_STATION_DAYS), Period(hour - days * DAY, hour)
    )


@router.get("/report", summary="Report", response_model=figures.Report, responses=_REPORT_FORMS)
def get_report(
    context: RequestContext,
    period: Annotated[
        str | None,
        Query(max_length=10, description="A day, month or year. By default yesterday.", examples=["2026-03"]),
    ] = None,
    station: _Station = None,
    form: Annotated[Literal["json", "html", "xlsx"], Query(alias="format")] = "json",
) -> figures.Report | Response:
    """Of the city and each station, under China's standards as they stood on each date."""
    chosen = figures.ReportPeriod.parse(period, context.local(context.now).date())
    known = _chosen(context, station, len(chosen.days), MAX_REPORT_STATION_DAYS)
    report = figures.make_report(context, known, chosen, with_city=station is None)
    if form == "html":
        policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:"}
        return HTMLResponse(layout.as_html(report, context.language), headers=policy)
    if form == "xlsx":
        name = {"Content-Disposition": f'attachment; filename="air-quality-{report.period}.xlsx"'}
        return Response(layout.as_workbook(report, context.language), headers=name, media_type=_XLSX)
    return report
