"""From the store to panels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS, WeatherUse
from hazecast.geo.station import CITY_KEY, Station
from hazecast.measurements.flags import REACH_HOURS
from hazecast.measurements.quantities import AMBIENT, POLLUTANTS, WEATHER
from hazecast.times import HOUR, hours_between
from hazecast_forecaster.data.arrays import fill_forward
from hazecast_forecaster.data.monitored import flagged_readings
from hazecast_forecaster.data.panel import Array, Panel, WithheldValue
from hazecast_forecaster.errors import NotEnoughHistoryError
from hazecast_store.db.engine import Connection
from hazecast_store.services import stations
from hazecast_store.tables import hourly_arrays, hourly_values, weather
from hazecast_store.tables.weather import StoredWeather

# Older years describe emissions that a city no longer has.
MAX_TRAINING_HOURS = 3 * 366 * 24
# Many weather forecasts come in steps of three hours.
WEATHER_STEP_HOURS = 3


def load_panel(
    connection: Connection, known: Sequence[Station], start: datetime, end: datetime, zone: ZoneInfo
) -> Panel:
    """As the values stood at `end`. Weather that a station did not measure is filled from outside."""
    hours = (end - start) // HOUR
    values = np.full((len(known), hours, len(AMBIENT)), np.nan, np.float32)
    for row, station in zip(values, known, strict=True):
        row[:] = hourly_arrays.load(connection, [station.key], start, end).values[0]
    measured = values[..., len(POLLUTANTS) :]
    np.copyto(
        measured,
        _weather_array(weather.past(connection, start, end), known, start, hours),
        where=np.isnan(measured),
    )
    coordinates = np.array([(each.latitude, each.longitude) for each in known], float).reshape(-1, 2)
    ids = {each.key: each.id for each in known}
    hindsight = defaultdict(list)
    flagged = list(hourly_values.flagged(connection, ids.keys(), start, end))
    for key, at, hour in flagged:
        for name, (value, known_after_hours) in hour.withheld.items():
            for origin in hours_between(at + HOUR, at + (known_after_hours + 1) * HOUR):
                hindsight[origin].append(WithheldValue(ids[key], at, AMBIENT.index(name), value))
    panel = Panel(
        tuple(ids.values()),
        start,
        zone,
        values,
        coordinates,
        hindsight=dict(hindsight),
        hidden_readings=flagged_readings(flagged, known),
    )
    return panel.window(end, hours) if end in hindsight else panel


def training_history(connection: Connection, until: datetime, zone: ZoneInfo) -> Panel:
    """The last years with data before `until`. Nothing later has a say, not even in the list of stations."""
    everyone = stations.list_all(connection)
    # Values that only later hours showed to be invalid still counted then.
    standing = [
        (key, at)
        for key, at, hour in hourly_values.flagged(
            connection, [each.key for each in everyone], until - (REACH_HOURS + 1) * HOUR, until
        )
        if any(at + (each.known_after_hours + 1) * HOUR > until for each in hour.withheld.values())
    ]
    ends = [*(hourly_values.pollutant_extent(connection, until) or ())]
    ends += [end for _, at in standing for end in (at, at + HOUR)]
    if not ends:
        raise NotEnoughHistoryError(
            f"There are no hourly values before {until.astimezone(zone):%Y-%m-%d %H:%M} to train on. "
            "Import history with `hazecast import`, or place a node and let it report."
        )
    first, end = min(ends), max(ends)
    active = hourly_values.latest_starts(connection, until).keys() | {key for key, _ in standing}
    known = [station for station in everyone if station.key in active]
    return load_panel(connection, known, max(first, end - MAX_TRAINING_HOURS * HOUR), end, zone)


def issued_weather(
    connection: Connection, known: Sequence[Station], origin: datetime, max_age: timedelta
) -> tuple[Array | None, WeatherUse]:
    """The weather forecast as it stood at `origin`, for Panel.future, and where it came from."""
    rows = weather.forecast(connection, origin, origin + HORIZON_HOURS * HOUR, origin - max_age)
    if rows:
        use = WeatherUse(sources=tuple(sorted({row.source for row in rows})), issued_at=rows[-1].issued_at)
        return _weather_array(rows, known, origin, HORIZON_HOURS), use
    if newest := weather.newest_issue(connection, origin, origin):
        return None, WeatherUse(
            absent_reason=f"the newest weather forecast is {(origin - newest) // HOUR} hours old"
        )
    return None, WeatherUse(absent_reason="no weather forecast for these hours was issued by the origin")


def _weather_array(
    rows: Iterable[StoredWeather], known: Sequence[Station], start: datetime, hours: int
) -> Array:
    """[station, hour, quantity]. A later row wins over an earlier one, and a station's over the city's."""
    position = {CITY_KEY: -1} | {station.key: index for index, station in enumerate(known)}
    ours = [row for row in rows if row.station_key in position]
    if not ours:
        return np.broadcast_to(np.float32("nan"), (len(known), hours, len(WEATHER)))
    places, offsets = np.array([(position[row.station_key], (row.start - start) // HOUR) for row in ours]).T
    cells = np.array([row.cells for row in ours], np.float32)
    table = np.full((len(known) + 1, hours, len(WEATHER)), np.nan, np.float32)
    for column, given in enumerate(~np.isnan(cells.T)):
        table[places[given], offsets[given], column] = cells[given, column]
    table = fill_forward(table, WEATHER_STEP_HOURS - 1)
    return np.where(np.isnan(table[:-1]), table[-1], table[:-1])
