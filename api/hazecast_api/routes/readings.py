"""The routes for a station's raw readings."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import TypeAdapter

from hazecast.protocol.mqtt_messages import Moment
from hazecast.times import DAY, Period
from hazecast_api import live
from hazecast_api.dependencies import OneStation, RequestContext, Time, moment
from hazecast_api.pagination import Cursor, cursor_at, place_of
from hazecast_api.schemas.readings import Latest, Readings

_READING: TypeAdapter[tuple[datetime, int, int]] = TypeAdapter(tuple[Moment, int, int])

router = APIRouter()


@router.get("/stations/{station_id}/latest", tags=["current"], summary="Latest Readings")
def latest(context: RequestContext, station: OneStation) -> Latest:
    """The newest reading of each quantity within a day.

    These are not calibrated, and they are no hourly values.
    """
    return live.latest(context, station)


@router.get("/stations/{station_id}/readings", tags=["history"], summary="Raw Readings")
def readings(
    context: RequestContext,
    station: OneStation,
    start: Time = None,
    end: Time = None,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    cursor: Cursor = None,
) -> Readings:
    """What the station's radio nodes sent, oldest first. By default from a day ago."""
    last = min(moment(end, context), context.now) if end else context.now
    span = Period(moment(start, context) if start else last - DAY, last)
    page, place = live.page(context, station, span, place_of(cursor, _READING) if cursor else None, limit)
    return Readings(
        id=station.id,
        readings=page,
        next_cursor=place and cursor_at(place),
        **context.labels(station.simulated),
    )
