"""The routes that list the stations, describe one, and find the nearest."""

from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import TypeAdapter

from hazecast.geo.station import Coordinates, Station
from hazecast_api import aqi_replies
from hazecast_api.dependencies import ALSO_CSV_AND_GEOJSON, OneStation, RequestContext
from hazecast_api.errors import ProblemError
from hazecast_api.formats import csv, geojson
from hazecast_api.pagination import Cursor, decode_cursor, encode_cursor
from hazecast_api.schemas.aqi import NearestAqi
from hazecast_api.schemas.stations import StationDetail, StationReply, Stations
from hazecast_store.services import areas, issued_forecasts, observed_aqi, stations

_MAX_STATIONS_ON_PAGE = 100_000
# A cursor holds the id of a page's last station, in the case-folded form that stations are ordered by.
_CURSOR_TYPE = TypeAdapter(str)

router = APIRouter(tags=["stations"])


@router.get("/stations", response_model=Stations, responses=ALSO_CSV_AND_GEOJSON)
def list_stations(
    context: RequestContext,
    form: Annotated[Literal["json", "csv", "geojson"], Query(alias="format")] = "json",
    limit: Annotated[
        int | None, Query(ge=1, le=_MAX_STATIONS_ON_PAGE, description="By default all. For JSON.")
    ] = None,
    cursor: Cursor = None,
) -> Stations | Response:
    """The stations, in the order of their ids."""
    listed = areas.city(context.connection).listed_stations
    if form == "json":
        return _page(listed, limit, cursor)
    rows = [_station_reply(station).model_dump() for station in listed]
    if form == "geojson":
        return geojson.geojson(listed, rows)
    return csv.csv_of(rows, StationReply.model_fields)


@router.get("/stations/{station_id}")
def get_station(context: RequestContext, station: OneStation) -> StationDetail:
    """One station, with its neighbours. Letter case in an id does not count."""
    return StationDetail(
        id=station.id,
        name=station.name,
        latitude=station.latitude,
        longitude=station.longitude,
        simulated=station.simulated,
        neighbours=[neighbour.id for neighbour in stations.neighbours_of(context.connection, station)],
        has_forecast=issued_forecasts.has_forecast(context, station),
    )


@router.get("/nearest")
def nearest(
    context: RequestContext,
    lat: Annotated[float, Query(ge=-90, le=90, examples=[39.93])],
    lon: Annotated[float, Query(ge=-180, le=180, examples=[116.42])],
) -> NearestAqi:
    """The nearest station with a current index or, if none has one, the nearest at all.

    Check `distance_km`.
    """
    city = areas.city(context.connection)
    nearest_station = observed_aqi.current_of_nearest(context, city, Coordinates(lat, lon))
    if nearest_station is None:
        raise ProblemError(
            404, "not_found", "No station has coordinates. Add them with `hazecast station add`."
        )
    return aqi_replies.nearest_aqi(context, nearest_station)


def _page(listed: Sequence[Station], limit: int | None, cursor: str | None) -> Stations:
    after_id = decode_cursor(cursor, _CURSOR_TYPE) if cursor else ""
    remaining = [station for station in listed if station.id.casefold() > after_id]
    shown = remaining[:limit]
    next_cursor = None
    if len(shown) < len(remaining):
        next_cursor = encode_cursor(shown[-1].id.casefold())
    return Stations(stations=[_station_reply(station) for station in shown], next_cursor=next_cursor)


def _station_reply(station: Station) -> StationReply:
    return StationReply(
        id=station.id,
        name=station.name,
        latitude=station.latitude,
        longitude=station.longitude,
        simulated=station.simulated,
    )
