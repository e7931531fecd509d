"""What was observed: the current index, history, and raw readings."""

from datetime import datetime, timedelta
from typing import Annotated, Literal, NamedTuple

from fastapi import APIRouter, Depends, Query, Response
from pydantic import TypeAdapter

from hazecast.errors import HazecastError
from hazecast.protocol.mqtt_messages import Moment
from hazecast.times import DAY, HOUR, Period, days_ending_between, hour_start, hours_between
from hazecast_api import observations
from hazecast_api.context import Context
from hazecast_api.dependencies import ALL_FORMS, CSV_TOO, OneStation, RequestContext, Time, moment
from hazecast_api.formats import csv, geojson
from hazecast_api.middleware.response_cache import changes_at
from hazecast_api.pagination import Cursor, cursor_at, place_of
from hazecast_api.schemas import aqi
from hazecast_store.tables import hourly_values, stations

# Periods times stations in one history reply: a year of hours at one station, or a year of days at fifty.
MAX_HISTORY_INDICES = 20_000
# Late readings may complete or correct the current hour at any time.
_RECHECK = timedelta(seconds=60)
_MOMENT: TypeAdapter[datetime] = TypeAdapter(Moment)
_Format = Annotated[Literal["json", "csv"], Query(alias="format")]

router = APIRouter()


class _Page(NamedTuple):
    periods: list[Period]
    next_cursor: str | None


def _page(
    context: RequestContext,
    start: Time = None,
    end: Time = None,
    period: Literal["hour", "day"] = "hour",
    limit: Annotated[
        int | None, Query(ge=1, le=MAX_HISTORY_INDICES, description="Periods on a page. By default all.")
    ] = None,
    cursor: Cursor = None,
) -> _Page:
    zone, step = context.settings.timezone, DAY if period == "day" else HOUR
    last = moment(end, context) if end else context.now
    first = moment(start, context) if start else min(last, context.now) - (30 if period == "day" else 2) * DAY
    if first >= last:
        raise HazecastError("start must be before end, which by default is now.")
    first, last = place_of(cursor, _MOMENT) if cursor else first, min(last, context.now)
    if limit:
        last = min(last, first + (limit + 3) * step)
    else:
        _check_size((last - first) // step)
    hours = (
        (Period.hour(each) for each in hours_between(hour_start(first, zone), last))
        if period == "hour"
        else ()
    )
    periods = days_ending_between(first, last, zone) if period == "day" else list(hours)
    return _Page(periods[:limit], cursor_at(periods[limit].start) if limit and len(periods) > limit else None)


def _check_size(indices: int) -> None:
    if indices > MAX_HISTORY_INDICES:
        raise HazecastError(
            f"The reply would need over {MAX_HISTORY_INDICES} station periods. "
            "Ask for a shorter range, or give limit."
        )


def _next_hour(context: Context, response: Response) -> None:
    """Clients hear of it within a minute, and the server remembers it for as long as it holds."""
    changes_at(response, hour_start(context.now, context.settings.timezone) + HOUR, recheck=_RECHECK)


_Periods = Annotated[_Page, Depends(_page)]


@router.get(
    "/aqi",
    tags=["current"],
    summary="City and All Stations",
    response_model=aqi.AllAqi,
    responses=ALL_FORMS,
)
def all_aqi(
    context: RequestContext,
    response: Response,
    form: Annotated[Literal["json", "csv", "geojson"], Query(alias="format")] = "json",
) -> aqi.AllAqi | Response:
    """The newest full hour of the city and of every station. Check `stale` and `status`."""
    known = stations.list_all(context.connection)
    current = observations.all_aqi(context, known)
    rows = [] if form == "json" else list(map(csv.current_row, current.stations))
    other = (
        None if form == "json" else geojson.geojson(known, rows) if form == "geojson" else csv.csv_of(rows)
    )
    _next_hour(context, other or response)
    return other or current


@router.get("/stations/{station_id}/aqi", tags=["current"], summary="One Station")
def station_aqi(context: RequestContext, station: OneStation, response: Response) -> aqi.StationAqi:
    """The station's newest full hour. Check `stale` and `status`."""
    _next_hour(context, response)
    latest = hourly_values.latest_starts(context.connection, context.now, station.key)
    return observations.station_aqi(context, station, latest.get(station.key))


@router.get("/history", tags=["history"], response_model=aqi.CityHistory, responses=CSV_TOO)
def city_history(
    context: RequestContext, page: _Periods, response: Response, form: _Format = "json"
) -> aqi.CityHistory | Response:
    """Every period from the one that holds `start` to the last one over by `end`, gaps included."""
    known = stations.list_all(context.connection)
    _check_size(len(page.periods) * len(known))
    history = observations.city_history(context, known, page.periods, page.next_cursor)
    other = csv.history_csv(history, page.periods) if form == "csv" else None
    _next_hour(context, other or response)
    return other or history


@router.get(
    "/stations/{station_id}/history",
    tags=["history"],
    response_model=aqi.StationHistory,
    responses=CSV_TOO,
)
def station_history(
    context: RequestContext, station: OneStation, page: _Periods, response: Response, form: _Format = "json"
) -> aqi.StationHistory | Response:
    """By default the last 48 hours or 30 days. A period without data is listed as `unavailable`."""
    history = observations.station_history(context, station, page.periods, page.next_cursor)
    other = csv.history_csv(history, page.periods) if form == "csv" else None
    _next_hour(context, other or response)
    return other or history
