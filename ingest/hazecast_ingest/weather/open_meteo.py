"""Weather from Open-Meteo's forecast API. Nothing is called unless open_meteo_url is set."""

import logging
import threading
from collections.abc import Sequence
from datetime import UTC, datetime
from statistics import fmean
from zoneinfo import ZoneInfo

import httpx
from pydantic import BaseModel, TypeAdapter, ValidationError

from hazecast.errors import HazecastError
from hazecast.geo.station import CITY_KEY, Station
from hazecast.measurements.quantities import Quantity, is_possible
from hazecast.measurements.weather import OPEN_METEO, WeatherHour, checked_hour
from hazecast.settings.model import Settings
from hazecast.times import HOUR, Clock, hour_start
from hazecast_store.db.engine import Database
from hazecast_store.services import stations
from hazecast_store.tables import weather

log = logging.getLogger(__name__)

FETCH_EVERY = 3 * HOUR
POLL_EVERY_S = 600.0
TIMEOUT_S = 30.0
MAX_REPLY_BYTES = 50_000_000
# Each location counts as a call against the quota. A larger network gets one forecast, for its centre.
MAX_LOCATIONS = 25
# Counted from midnight GMT, so this always reaches a day past the horizon.
FORECAST_DAYS = 7
VARIABLES: dict[str, Quantity] = {
    "temperature_2m": "temperature",
    "dew_point_2m": "dew_point",
    "relative_humidity_2m": "humidity",
    "surface_pressure": "pressure",
    "wind_speed_10m": "wind_speed",
    "wind_direction_10m": "wind_direction",
    "precipitation": "precipitation",
}


class _Location(BaseModel):
    hourly: dict[str, list[float | None]]


class _Refusal(BaseModel):
    reason: str


# One location comes as an object, and several as an array in the order asked for.
_REPLY: TypeAdapter[_Location | list[_Location]] = TypeAdapter(_Location | list[_Location])


def poll_open_meteo(database: Database, settings: Settings, stop: threading.Event, clock: Clock) -> None:
    while not stop.is_set():
        try:
            with database.read() as connection:
                newest = weather.newest_issue(connection, clock(), clock(), OPEN_METEO)
            if newest is None or clock() - newest >= FETCH_EVERY:
                log.info(
                    "Stored %d hours of weather from Open-Meteo", fetch_weather(database, settings, clock)
                )
        except HazecastError as error:
            log.warning("%s Forecasts go on, without weather once it is old.", error)
        except Exception:  # the outer loop of a thread that must outlive any reply
            log.exception("Fetching the weather failed")
        stop.wait(POLL_EVERY_S)


def fetch_weather(database: Database, settings: Settings, clock: Clock, past_days: int = 1) -> int:
    """Returns how many hours were new."""
    with database.read() as connection:
        places = _places(stations.list_all(connection))
    locations = _parse(_download(settings, list(places.values()), past_days), len(places))
    now = clock()  # the reply does not name its run, and this is when we came to know it
    hours = [_hours(location, now, settings.timezone) for location in locations]
    if not any(hour.values for own in hours for hour in own):
        raise HazecastError("Open-Meteo's reply holds no values. Check open_meteo_url, or try later.")
    with database.write() as connection:
        return sum(
            weather.add(connection, OPEN_METEO, key, own) for key, own in zip(places, hours, strict=True)
        )


def _places(known: Sequence[Station]) -> dict[int, tuple[float, float]]:
    """The centre also serves the stations that have no coordinates."""
    located = {
        each.key: (each.latitude, each.longitude)
        for each in known
        if each.latitude is not None and each.longitude is not None
    }
    if not located:
        raise HazecastError(
            "No station has coordinates to get weather for. Use `hazecast station add ID --lat --lon`."
        )
    latitude, longitude = map(fmean, zip(*located.values(), strict=True))
    centre = {CITY_KEY: (latitude, longitude)}
    return centre | located if 1 < len(located) < MAX_LOCATIONS else centre


def _download(settings: Settings, places: list[tuple[float, float]], past_days: int) -> bytes:
    if settings.open_meteo_url is None:
        raise HazecastError(
            "Set open_meteo_url to https://api.open-meteo.com/v1/forecast, or to your own server."
        )
    # A named zone would get one offset for the whole reply, which is wrong after a change of the clocks.
    query = {
        "timezone": "GMT",
        "timeformat": "unixtime",
        "wind_speed_unit": "ms",
        "hourly": ",".join(VARIABLES),
    }
    query |= {"past_days": str(past_days), "forecast_days": str(FORECAST_DAYS)}
    for name, degrees in zip(("latitude", "longitude"), zip(*places, strict=True), strict=True):
        query[name] = ",".join(f"{each:.4f}" for each in degrees)
    if settings.open_meteo_api_key:
        query["apikey"] = settings.open_meteo_api_key.get_secret_value()
    body = bytearray()
    try:
        with httpx.stream(
            "GET", httpx.URL(str(settings.open_meteo_url)).copy_merge_params(query), timeout=TIMEOUT_S
        ) as reply:
            for chunk in reply.iter_bytes():
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise HazecastError("Open-Meteo's reply is too large. Check open_meteo_url.")
    except httpx.HTTPError as error:  # its text may hold the URL, and so the key
        raise HazecastError(
            f"Cannot reach Open-Meteo ({type(error).__name__}). Check open_meteo_url and the network."
        ) from None
    if reply.status_code != httpx.codes.OK:
        raise HazecastError(
            f"Open-Meteo answered {reply.status_code}: {_reason(bytes(body))!r}. "
            "Check the settings, or try later."
        )
    return bytes(body)


def _reason(body: bytes) -> str:
    try:
        return _Refusal.model_validate_json(body).reason[:200]
    except ValidationError:
        return "no reason given"


def _parse(body: bytes, count: int) -> list[_Location]:
    """Replies are streamed, so a late failure adds plain text to a body that began with status 200."""
    try:
        reply = _REPLY.validate_json(body)
    except ValidationError:
        reply = []
    locations = reply if isinstance(reply, list) else [reply]
    even = all("time" in each.hourly and len(set(map(len, each.hourly.values()))) == 1 for each in locations)
    if len(locations) != count or not even:
        raise HazecastError("Open-Meteo's reply is broken or incomplete. Try later.")
    return locations


def _hours(location: _Location, now: datetime, zone: ZoneInfo) -> list[WeatherHour]:
    """Precipitation is that of the hour that ends at a stamp, and the instants go with the same hour."""
    hours = []
    columns = {VARIABLES[name]: cells for name, cells in location.hourly.items() if name in VARIABLES}
    for row, stamp_s in enumerate(location.hourly["time"]):
        values = {
            name: cell
            for name, cells in columns.items()
            if (cell := cells[row]) is not None and is_possible(name, cell)
        }
        start = hour_start(datetime.fromtimestamp(stamp_s or 0, UTC) - HOUR / 2, zone)
        hours.append(checked_hour(start, now, values, now, zone))
    return hours
