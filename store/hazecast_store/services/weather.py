"""Storing weather from outside: posted over HTTP, imported from a file, or fetched from Open-Meteo."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Literal, TypeAlias
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from hazecast.errors import HazecastError
from hazecast.geo.station import CITY_KEY
from hazecast.measurements.weather import FILE_SOURCE, OPEN_METEO, WeatherByPlace, WeatherHour, checked_hour
from hazecast_store.db.engine import Database
from hazecast_store.services import stations
from hazecast_store.services.context import Actor
from hazecast_store.tables import audit_log, weather

_Verb: TypeAlias = Literal["posted", "imported", "fetched"]


@dataclass(frozen=True)
class SavedWeather:
    """What became of the hours that were given."""

    # A stored forecast never changes. Past weather counts here when it was corrected or completed.
    new_hours: int
    # These were over when they were issued, and so are no forecast.
    past_hours: int


def save_posted(
    connection: Connection,
    actor: Actor,
    hours: Sequence[WeatherHour],
    *,
    source: str,
    station_id: str | None,
    zone: ZoneInfo,
) -> SavedWeather:
    """Check and store one issue for one station, or with None for the whole city."""
    if len({hour.start for hour in hours}) < len(hours):
        raise HazecastError(
            "Two hours have the same start. Send each once, and each station in a request of its own."
        )
    checked = [checked_hour(hour.start, hour.issued_at, hour.values, actor.now, zone) for hour in hours]
    saved = _save(connection, source, {station_id: checked})
    _record(connection, actor, "posted", saved, source)
    return saved


def save_imported(database: Database, actor: Actor, by_place: WeatherByPlace, file_name: str) -> SavedWeather:
    """Store the hours of a file. Its reader has passed each through `checked_hour`, to name a bad line.

    An archive may be large, so its rows are prepared before the transaction, which live reports wait for.
    """
    by_key: dict[int, list[WeatherHour]] = defaultdict(list)
    with database.read() as connection:
        for station_id, hours in by_place.items():
            by_key[_place_key(connection, station_id)] += hours
    past_hours = sum(1 for hour in chain.from_iterable(by_key.values()) if hour.is_past)
    with database.connect() as connection:
        weather.stage(connection, FILE_SOURCE, by_key)
        with database.write_through(connection):
            saved = SavedWeather(weather.add_staged(connection), past_hours)
            _record(connection, actor, "imported", saved, file_name)
    return saved


def save_fetched(connection: Connection, actor: Actor | None, by_place: WeatherByPlace) -> SavedWeather:
    """Store the checked hours of a reply from Open-Meteo.

    The ingest service's own fetches have no actor. They come every three hours, and leave no audit entry.
    """
    saved = _save(connection, OPEN_METEO, by_place)
    if actor is not None:
        _record(connection, actor, "fetched", saved, OPEN_METEO)
    return saved


def last_fetched_at(connection: Connection, now: datetime) -> datetime | None:
    """Return when Open-Meteo last gave a forecast that still reaches into the future."""
    return weather.newest_issue(connection, start=now, issued_by=now, source=OPEN_METEO)


def _save(connection: Connection, source: str, by_place: WeatherByPlace) -> SavedWeather:
    new_hours = 0
    past_hours = 0
    for station_id, hours in by_place.items():
        new_hours += weather.add(connection, source, _place_key(connection, station_id), hours)
        past_hours += sum(1 for hour in hours if hour.is_past)
    return SavedWeather(new_hours, past_hours)


def _place_key(connection: Connection, station_id: str | None) -> int:
    return CITY_KEY if station_id is None else stations.get(connection, station_id).key


def _record(connection: Connection, actor: Actor, verb: _Verb, saved: SavedWeather, origin: str) -> None:
    action = f"{verb} {saved.new_hours} new hours of weather from {origin}"
    audit_log.record(connection, actor.name, action, actor.now)
