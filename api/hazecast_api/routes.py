"""The routes under /v1: parameters in, one read of the store, a typed reply out."""

import re
from collections.abc import AsyncIterator, Iterator
from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response

from hazecast.aqi import StandardChoice
from hazecast.errors import HazecastError
from hazecast.forecasts import HORIZON_HOURS, MODEL_NAMES, OUTLOOK_HOURS
from hazecast.times import DAY, HOUR, Span, days_ending_between, hour_start, hours_between, parse_time
from hazecast_api import observations, outlooks, replies, scorecard
from hazecast_api.context import Context
from hazecast_api.history_csv import history_csv
from hazecast_store import hourly, stations
from hazecast_store.stations import Station

# Periods times stations in one history reply: a year of hours at one station, or a year of days at fifty.
MAX_HISTORY_INDICES = 20_000

router = APIRouter(prefix="/v1")

_Time = Annotated[
    str | None,
    Query(
        max_length=40,
        description="ISO 8601. Without an offset it is the city's time.",
        examples=["2026-03-01T08:00+08:00"],
    ),
]
_Model = Annotated[
    str | None, Query(description=f"{', '.join(MODEL_NAMES)}. By default auto, once it is trained.")
]
_Hours = Annotated[int, Query(ge=1, le=HORIZON_HOURS)]
_Format = Annotated[Literal["json", "csv"], Query(alias="format")]


async def _turn(request: Request) -> AsyncIterator[None]:
    """Requests wait here. Waiting for a connection on a thread would starve those that hold one."""
    async with request.app.state.turns:
        yield


def read_context(
    request: Request,
    _: Annotated[None, Depends(_turn, scope="function")],
    standard: Annotated[
        StandardChoice | None, Query(description="`cn` is the edition in force at the time.")
    ] = None,
) -> Iterator[Context]:
    state = request.app.state
    with state.database.read() as connection:
        yield Context(connection, state.settings, state.clock(), standard or state.settings.standard)


Now = Annotated[Context, Depends(read_context, scope="function")]


def _station(station_id: str, context: Now) -> Station:
    return stations.get(context.connection, station_id)


def _moment(text: str, context: Context) -> datetime:
    # An unescaped + in a query string arrives as a space.
    return parse_time(re.sub(r"(?<=:\d\d)(\.\d+)? (?=\d\d:?\d\d$)", r"\1+", text), context.settings.timezone)


def _issued_by(context: Now, issued_at: _Time = None) -> datetime:
    return _moment(issued_at, context) if issued_at else context.now


def _periods(
    context: Now, start: _Time = None, end: _Time = None, period: Literal["hour", "day"] = "hour"
) -> list[Span]:
    zone = context.settings.timezone
    last = _moment(end, context) if end else context.now
    first = (
        _moment(start, context) if start else min(last, context.now) - (30 if period == "day" else 2) * DAY
    )
    if first >= last:
        raise HazecastError("start must be before end, which by default is now.")
    last = min(last, context.now)
    _check_size((last - first) // (DAY if period == "day" else HOUR))
    if period == "day":
        return days_ending_between(first, last, zone)
    return [Span.hour(each) for each in hours_between(hour_start(first, zone), last)]


def _check_size(indices: int) -> None:
    if indices > MAX_HISTORY_INDICES:
        raise HazecastError(
            f"The reply would need over {MAX_HISTORY_INDICES} station periods. Ask for a shorter range."
        )


_Station = Annotated[Station, Depends(_station)]
_Periods = Annotated[list[Span], Depends(_periods)]
_IssuedBy = Annotated[datetime, Depends(_issued_by)]
_CSV_TOO: dict[int | str, dict[str, object]] = {200: {"content": {"text/csv": {}}}}


@router.get("/stations", tags=["stations"])
def list_stations(context: Now) -> replies.Stations:
    return replies.Stations(stations=[get_station(station) for station in stations.every(context.connection)])


@router.get("/stations/{station_id}", tags=["stations"])
def get_station(station: _Station) -> replies.StationReply:
    """Letter case in an id does not count."""
    return replies.StationReply.model_validate(station, from_attributes=True)


@router.get("/aqi", tags=["current"], summary="City and All Stations")
def all_aqi(context: Now) -> replies.AllAqi:
    """The newest full hour of the city and of every station. Check `stale` and `status`."""
    return observations.all_aqi(context)


@router.get("/stations/{station_id}/aqi", tags=["current"], summary="One Station")
def station_aqi(context: Now, station: _Station) -> replies.StationAqi:
    """The station's newest full hour. Check `stale` and `status`."""
    latest = hourly.latest_starts(context.connection, context.now, station.key)
    return observations.station_aqi(context, station, latest.get(station.key))


@router.get("/forecast", tags=["forecasts"])
def city_forecast(
    context: Now, issued_by: _IssuedBy, model: _Model = None, hours: _Hours = OUTLOOK_HOURS
) -> replies.CityForecast:
    """By hour and by local day. With `issued_at`, the forecast served at that time."""
    return outlooks.city_forecast(context, model, hours, issued_by)


@router.get("/stations/{station_id}/forecast", tags=["forecasts"])
def station_forecast(
    context: Now, station: _Station, issued_by: _IssuedBy, model: _Model = None, hours: _Hours = OUTLOOK_HOURS
) -> replies.StationForecast:
    """Every pollutant that the station measures. With `issued_at`, the forecast served at that time."""
    return outlooks.station_forecast(context, station, model, hours, issued_by)


@router.get("/scorecard", tags=["forecasts"], summary="Scorecard")
def get_scorecard(
    context: Now,
    days: Annotated[int, Query(ge=1, le=366)] = 30,
    model: Annotated[str | None, Query(description="By default all.")] = None,
) -> replies.Scorecard:
    """How the forecasts issued in the last `days` compare with what was observed, beside persistence."""
    outlooks.check_model(model)
    return scorecard.scorecard(context, context.now - days * DAY, model)


@router.get("/history", tags=["history"], response_model=replies.CityHistory, responses=_CSV_TOO)
def city_history(context: Now, periods: _Periods, form: _Format = "json") -> replies.CityHistory | Response:
    """Every period from the one that holds `start` to the last one over by `end`, gaps included."""
    known = stations.every(context.connection)
    _check_size(len(periods) * len(known))
    history = observations.city_history(context, known, periods)
    return history if form == "json" else Response(history_csv(history), media_type="text/csv")


@router.get(
    "/stations/{station_id}/history",
    tags=["history"],
    response_model=replies.StationHistory,
    responses=_CSV_TOO,
)
def station_history(
    context: Now, station: _Station, periods: _Periods, form: _Format = "json"
) -> replies.StationHistory | Response:
    """By default the last 48 hours or 30 days. A period without data is listed as `unavailable`."""
    history = observations.station_history(context, station, periods)
    return history if form == "json" else Response(history_csv(history), media_type="text/csv")
