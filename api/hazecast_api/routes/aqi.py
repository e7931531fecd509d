"""The routes for the current AQI of the city and of a station."""

from datetime import timedelta
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from hazecast.times import HOUR, hour_start
from hazecast_api import aqi_replies
from hazecast_api.context import Context
from hazecast_api.dependencies import ALSO_CSV_AND_GEOJSON, OneStation, RequestContext
from hazecast_api.formats import csv, geojson
from hazecast_api.middleware.http_caching import changes_at
from hazecast_api.schemas.aqi import AllAqi, StationAqi
from hazecast_store.services import areas, observed_aqi

# Late readings may complete or correct an hour at any time, so clients ask again this often.
_RECHECK = timedelta(seconds=60)

router = APIRouter(tags=["current"])


@router.get("/aqi", summary="City and All Stations", response_model=AllAqi, responses=ALSO_CSV_AND_GEOJSON)
def all_aqi(
    context: RequestContext,
    response: Response,
    form: Annotated[Literal["json", "csv", "geojson"], Query(alias="format")] = "json",
) -> AllAqi | Response:
    """The newest full hour of the city and of every station. Check `stale` and `status`."""
    city = areas.city(context.connection)
    reply = aqi_replies.all_aqi(context, observed_aqi.current_of_area(context, city))
    if form == "json":
        cache_until_next_hour(context, response)
        return reply
    rows = [csv.current_row(station) for station in reply.stations]
    table = geojson.geojson(city.listed_stations, rows) if form == "geojson" else csv.csv_of(rows)
    cache_until_next_hour(context, table)
    return table


@router.get("/stations/{station_id}/aqi", summary="One Station")
def station_aqi(context: RequestContext, station: OneStation, response: Response) -> StationAqi:
    """The station's newest full hour. Check `stale` and `status`."""
    cache_until_next_hour(context, response)
    return aqi_replies.station_aqi(context, observed_aqi.current_of_station(context, station))


def cache_until_next_hour(context: Context, response: Response) -> None:
    """Let the server keep a reply of observed hours until the next hour ends, unless the store changes."""
    next_hour = hour_start(context.now, context.settings.timezone) + HOUR
    changes_at(response, next_hour, recheck=_RECHECK)
