"""What was observed: the current index, history, and raw readings."""

from datetime import datetime, timedelta
from typing import Annotated, Literal, NamedTuple

from fastapi import APIRouter, Depends, Query, Response
from pydantic import TypeAdapter

from hazecast.errors import HazecastError
from hazecast.protocol.mqtt_messages import Moment
from hazecast.times import DAY, HOUR, Span, days_ending_between, hour_start, hours_between
from hazecast_api import live, observations
from hazecast_api.context import Context
from hazecast_api.dependencies import (
    ALL_FORMS,
    CSV_TOO,
    Cursor,
    Now,
    OneStation,
    Time,
    cursor_at,
    moment,
    place_of,
)
from hazecast_api.formats import csv
from hazecast_api.middleware.response_cache import changes_at
from hazecast_api.schemas import common
from hazecast_store.tables import hourly_values, stations

# Periods times stations in one history reply: a year of hours at one station, or a year of days at fifty.
MAX_HISTORY_INDICES = 20_000
# Late readings may complete or correct the current hour at any time.
_RECHECK = timedelta(seconds=60)
_MOMENT: TypeAdapter[datetime] = TypeAdapter(Moment)
_READING: TypeAdapter[tuple[datetime, int, int]] = TypeAdapter(tuple[Moment, int, int])
_Format = Annotated[Literal["json", "csv"], Query(alias="format")]

router = APIRouter()


class _Page(NamedTuple):
    periods: list[Span]
    next_cursor: str | None


def _page(
    context: Now,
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
        (Span.hour(each) for each in hours_between(hour_start(first, zone), last)) if period == "hour" else ()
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
    response_model=common.AllAqi,
    responses=ALL_FORMS,
)
def all_aqi(
    context: Now,
    response: Response,
    form: Annotated[Literal["json", "csv", "geojson"], Query(alias="format")] = "json",
) -> common.AllAqi | Response:
    """The newest full hour of the city and of every station. Check `stale` and `status`."""
    known = stations.every(context.connection)
    current = observations.all_aqi(context, known)
    rows = [] if form == "json" else list(map(csv.current_row, current.stations))
    other = None if form == "json" else csv.geojson(known, rows) if form == "geojson" else csv.csv_of(rows)
    _next_hour(context, other or response)
    return other or current


@router.get("/stations/{station_id}/aqi", tags=["current"], summary="One Station")
def station_aqi(context: Now, station: OneStation, response: Response) -> common.StationAqi:
    """The station's newest full hour. Check `stale` and `status`."""
    _next_hour(context, response)
    latest = hourly_values.latest_starts(context.connection, context.now, station.key)
    return observations.station_aqi(context, station, latest.get(station.key))


@router.get("/stations/{station_id}/latest", tags=["current"], summary="Latest Readings")
def latest(context: Now, station: OneStation) -> common.Latest:
    """The newest reading of each quantity within a day.

    These are not calibrated, and they are no hourly values.
    """
    return live.latest(context, station)


@router.get("/stations/{station_id}/readings", tags=["history"], summary="Raw Readings")
def readings(
    context: Now,
    station: OneStation,
    start: Time = None,
    end: Time = None,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    cursor: Cursor = None,
) -> common.Readings:
    """What the station's radio nodes sent, oldest first. By default from a day ago."""
    last = min(moment(end, context), context.now) if end else context.now
    span = Span(moment(start, context) if start else last - DAY, last)
    page, place = live.page(context, station, span, place_of(cursor, _READING) if cursor else None, limit)
    return common.Readings(
        id=station.id,
        readings=page,
        next_cursor=place and cursor_at(place),
        **context.labels(station.simulated),
    )


@router.get("/history", tags=["history"], response_model=common.CityHistory, responses=CSV_TOO)
def city_history(
    context: Now, page: _Periods, response: Response, form: _Format = "json"
) -> common.CityHistory | Response:
    """Every period from the one that holds `start` to the last one over by `end`, gaps included."""
    known = stations.every(context.connection)
    _check_size(len(page.periods) * len(known))
    history = observations.city_history(context, known, page.periods, page.next_cursor)
    other = csv.history_csv(history, page.periods) if form == "csv" else None
    _next_hour(context, other or response)
    return other or history


@router.get(
    "/stations/{station_id}/history",
    tags=["history"],
    response_model=common.StationHistory,
    responses=CSV_TOO,
)
def station_history(
    context: Now, station: OneStation, page: _Periods, response: Response, form: _Format = "json"
) -> common.StationHistory | Response:
    """By default the last 48 hours or 30 days. A period without data is listed as `unavailable`."""
    history = observations.station_history(context, station, page.periods, page.next_cursor)
    other = csv.history_csv(history, page.periods) if form == "csv" else None
    _next_hour(context, other or response)
    return other or history
