"""Taking in an office's own weather forecast."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from pydantic import Field

from hazecast.errors import HazecastError
from hazecast.geo.station import CITY_KEY
from hazecast.measurements.quantities import Values, Weather
from hazecast.measurements.weather import SOURCE_PATTERN, checked_hour
from hazecast.protocol.mqtt_messages import Moment, Number
from hazecast_api.auth import needs
from hazecast_api.schemas.common import Body
from hazecast_api.schemas.weather import WeatherStored
from hazecast_store.services import stations
from hazecast_store.services.context import Actor
from hazecast_store.tables import audit_log, weather

MAX_HOURS = 10_000

router = APIRouter()


class PostedHour(Body):
    start: Moment
    values: dict[Weather, Number | None] = Field(
        examples=[{"wind_speed": 3.5, "wind_direction": 315, "humidity": 40}]
    )
    """In °C, %, hPa, m/s, degrees that the wind comes from, and mm in the hour."""


class PostedWeather(Body):
    source: Annotated[str, Field(pattern=SOURCE_PATTERN)] = "office"
    issued_at: Moment | None = None
    """By default now. Forecasts use it from the first full hour after this."""
    station: str | None = None
    """By default it holds for the whole city."""
    hours: Annotated[list[PostedHour], Field(min_length=1, max_length=MAX_HOURS)]


@router.post("/weather", tags=["weather"])
def post_weather(
    body: PostedWeather, request: Request, by: Annotated[Actor, Depends(needs("weather"))]
) -> WeatherStored:
    """All hours are stored, or none. Hours that were over at `issued_at` count as past weather."""
    state = request.app.state
    now = state.clock()
    if len({hour.start for hour in body.hours}) < len(body.hours):
        raise HazecastError(
            "Two hours have the same start. Send each once, and each station in a request of its own."
        )
    hours = []
    for hour in body.hours:
        values: Values = {name: value for name, value in hour.values.items() if value is not None}
        hours.append(checked_hour(hour.start, body.issued_at or now, values, now, state.settings.timezone))
    with state.database.write() as connection:
        key = CITY_KEY if body.station is None else stations.get(connection, body.station).key
        new_hours = weather.add(connection, body.source, key, hours)
        audit_log.record(
            connection, by.name, f"posted {new_hours} new hours of weather from {body.source}", now
        )
    return WeatherStored(new_hours=new_hours, past_hours=sum(hour.is_past for hour in hours))
