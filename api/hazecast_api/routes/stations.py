"""Stations, and what a client needs to know of this installation."""

import json
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import TypeAdapter

from hazecast.aqi import STANDARDS
from hazecast.errors import HazecastError
from hazecast.geo.neighbours import distance_km
from hazecast.permissions import Scope
from hazecast.settings.model import Settings
from hazecast.times import HOUR
from hazecast_api import observations
from hazecast_api.auth import readable_scopes
from hazecast_api.dependencies import ALL_FORMS, OneStation, RequestContext
from hazecast_api.errors import ProblemError
from hazecast_api.formats import csv, geojson
from hazecast_api.pagination import Cursor, cursor_at, place_of
from hazecast_api.schemas import aqi
from hazecast_api.schemas.stations import CategoryReply, Site, StationDetail, StationReply, Stations
from hazecast_store.tables import forecasts, hourly_values, stations
from hazecast_store.tables.stations import Station

MAX_BOUNDARY_BYTES = 20_000_000
_TEXT = TypeAdapter(str)

router = APIRouter(tags=["stations"])


def read_boundary(settings: Settings) -> bytes | None:
    if settings.boundary_file is None:
        return None
    path = settings.home / settings.boundary_file.expanduser()
    try:
        shape = json.loads(path.read_bytes()) if path.stat().st_size <= MAX_BOUNDARY_BYTES else None
    except (ValueError, RecursionError):
        shape = None
    if not (isinstance(shape, dict) and "type" in shape):
        raise HazecastError(
            f"{path} is not GeoJSON of up to {MAX_BOUNDARY_BYTES // 10**6} MB. Check boundary_file."
        )
    return json.dumps(shape).encode()


@router.get("/site")
def site(
    context: RequestContext, request: Request, scopes: Annotated[list[Scope], Depends(readable_scopes)]
) -> Site:
    """The city, its zone and its standard, and the server's time."""
    settings, standard = context.settings, context.standard(context.now)
    _, run = forecasts.find_run(context.connection, context.now) or (0, None)
    return Site(
        city=settings.city,
        timezone=settings.timezone.key,
        now=context.local(context.now),
        standard=standard.name,
        categories=[
            CategoryReply(
                level=each.level,
                highest_aqi=None if each is standard.categories[-1] else int(each.highest_aqi),
                colour=each.colour,
                name=each.name[context.language],
            )
            for each in STANDARDS[standard.name].categories
        ],
        stale_after_minutes=settings.stale_after_minutes,
        tile_url=settings.tile_url,
        tile_credit=settings.tile_credit,
        has_boundary=request.app.state.boundary is not None,
        scopes=scopes,
        served_model=run.model if run else None,
        **context.labels(any(station.simulated for station in stations.list_all(context.connection))),
    )


@router.get("/boundary", response_class=Response, responses={200: {"content": {"application/geo+json": {}}}})
def boundary(request: Request) -> Response:
    """The city's outline, if the operator has given one."""
    if request.app.state.boundary is None:
        raise ProblemError(404, "not_found", "No boundary_file is set.")
    return Response(request.app.state.boundary, media_type=geojson.GEOJSON)


@router.get("/stations", response_model=Stations, responses=ALL_FORMS)
def list_stations(
    context: RequestContext,
    form: Annotated[Literal["json", "csv", "geojson"], Query(alias="format")] = "json",
    limit: Annotated[int | None, Query(ge=1, le=100_000, description="By default all. For JSON.")] = None,
    cursor: Cursor = None,
) -> Stations | Response:
    known = stations.list_all(context.connection)
    if form != "json":
        rows = [_reply(station).model_dump() for station in known]
        return (
            geojson.geojson(known, rows) if form == "geojson" else csv.csv_of(rows, StationReply.model_fields)
        )
    after = place_of(cursor, _TEXT) if cursor else ""
    rest = [station for station in known if station.id.casefold() > after]
    more = limit is not None and len(rest) > limit
    return Stations(
        stations=list(map(_reply, rest[:limit])),
        next_cursor=cursor_at(rest[:limit][-1].id.casefold()) if more else None,
    )


@router.get("/stations/{station_id}")
def get_station(context: RequestContext, station: OneStation) -> StationDetail:
    """Letter case in an id does not count."""
    names = {each.key: each.id for each in stations.list_all(context.connection)}
    near = stations.neighbours(context.connection)[station.key]
    return StationDetail(
        **dict(_reply(station)),
        neighbours=[names[key] for key in near],
        has_forecast=forecasts.find_run(context.connection, context.now, None, station.key) is not None,
    )


@router.get("/nearest")
def nearest(
    context: RequestContext,
    lat: Annotated[float, Query(ge=-90, le=90, examples=[39.93])],
    lon: Annotated[float, Query(ge=-180, le=180, examples=[116.42])],
) -> aqi.NearestAqi:
    """The nearest station with a current index or, if none has one, the nearest at all.

    Check `distance_km`.
    """
    distances = {
        station: distance_km((lat, lon), (station.latitude, station.longitude))
        for station in stations.list_all(context.connection)
        if station.latitude is not None and station.longitude is not None
    }
    if not distances:
        raise ProblemError(
            404, "not_found", "No station has coordinates. Add them with `hazecast station add`."
        )
    latest, ordered = (
        hourly_values.latest_starts(context.connection, context.now),
        sorted(distances, key=distances.__getitem__),
    )
    fresh = (each for each in ordered if each.key in latest and not context.is_stale(latest[each.key] + HOUR))
    found = ((each, observations.station_aqi(context, each, latest[each.key])) for each in fresh)
    station, current = next((pair for pair in found if pair[1].aqi is not None), None) or (
        ordered[0],
        observations.station_aqi(context, ordered[0], latest.get(ordered[0].key)),
    )
    return aqi.NearestAqi(**dict(current), distance_km=round(distances[station], 2))


def _reply(station: Station) -> StationReply:
    return StationReply.model_validate(station, from_attributes=True)
