"""What was forecast, and how it turned out."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response

from hazecast.forecast.types import HORIZON_HOURS, MODEL_NAMES, OUTLOOK_HOURS, SETTLE
from hazecast.times import DAY, HOUR, hour_start
from hazecast_api import outlooks, scorecard
from hazecast_api.context import Context
from hazecast_api.dependencies import CSV_TOO, OneStation, RequestContext, Time, moment
from hazecast_api.formats import csv
from hazecast_api.middleware.http_caching import changes_at
from hazecast_api.schemas import forecasts

router = APIRouter(tags=["forecasts"])

_Model = Annotated[
    str | None, Query(description=f"{', '.join(MODEL_NAMES)}. By default auto, once it is trained.")
]
_Hours = Annotated[int, Query(ge=0, le=HORIZON_HOURS)]


def _issued_by(context: RequestContext, issued_at: Time = None) -> datetime:
    return moment(issued_at, context) if issued_at else context.now


_IssuedBy = Annotated[datetime, Depends(_issued_by)]


def _next_run(response: Response, origin: datetime) -> None:
    changes_at(response, origin + HOUR + SETTLE)


def _this_hour(context: Context) -> datetime:
    return hour_start(context.now, context.settings.timezone)


@router.get("/forecast")
def city_forecast(
    context: RequestContext,
    response: Response,
    issued_by: _IssuedBy,
    model: _Model = None,
    hours: _Hours = OUTLOOK_HOURS,
) -> forecasts.CityForecast:
    """By hour and by local day. With `issued_at`, the forecast served at that time."""
    forecast = outlooks.city_forecast(context, model, hours, issued_by)
    _next_run(response, forecast.origin)
    return forecast


@router.get("/forecasts", summary="Days of All Stations")
def all_forecasts(
    context: RequestContext, response: Response, issued_by: _IssuedBy, model: _Model = None
) -> forecasts.AllForecasts:
    found = outlooks.all_forecasts(context, model, issued_by)
    _next_run(response, found.stations[0].origin)
    return found


@router.get("/stations/{station_id}/forecast", response_model=forecasts.StationForecast, responses=CSV_TOO)
def station_forecast(
    context: RequestContext,
    station: OneStation,
    response: Response,
    issued_by: _IssuedBy,
    model: _Model = None,
    hours: _Hours = OUTLOOK_HOURS,
    form: Annotated[Literal["json", "csv"], Query(alias="format")] = "json",
) -> forecasts.StationForecast | Response:
    """Every pollutant that the station measures. With `issued_at`, the forecast served at that time."""
    forecast = outlooks.station_forecast(context, station, model, hours, issued_by)
    other = csv.forecast_csv(forecast) if form == "csv" else None
    _next_run(other or response, forecast.origin)
    return other or forecast


@router.get("/stations/{station_id}/past-forecasts")
def past_forecasts(
    context: RequestContext,
    station: OneStation,
    response: Response,
    lead: Annotated[int, Query(ge=1, le=OUTLOOK_HOURS, description="The least number of hours ahead.")] = 24,
    days: Annotated[int, Query(ge=1, le=31)] = 7,
) -> forecasts.PastForecasts:
    """For each past hour, what the served forecast had said of it `lead` hours ahead, as it was issued."""
    _next_run(response, _this_hour(context))
    return outlooks.past_forecasts(context, station, lead, _this_hour(context) - days * DAY)


@router.get("/scorecard", summary="Scorecard")
def get_scorecard(
    context: RequestContext,
    response: Response,
    days: Annotated[int, Query(ge=1, le=366)] = 30,
    model: Annotated[str | None, Query(description="By default all.")] = None,
) -> forecasts.Scorecard:
    """How the forecasts issued in the last `days` compare with what was observed, beside persistence."""
    outlooks.check_model(model)
    _next_run(response, _this_hour(context))
    return scorecard.scorecard(context, _this_hour(context) - days * DAY, model)
