"""A small network for tests of weather, and what a forecast sees of the weather that is stored."""

from hazecast.measurements.quantities import WEATHER
from hazecast.times import DAY
from hazecast_forecaster.data.load_weather import issued_weather
from hazecast_store.services import stations
from tests.support.data import listed

WIND = WEATHER.index("wind_speed")


def add_three_stations(hazecast):
    """Add a and b with coordinates, and c without."""
    hazecast("station", "add", "a", "--lat", 39.9, "--lon", 116.4)
    hazecast("station", "add", "b", "--lat", 40.3, "--lon", 116.2)
    hazecast("station", "add", "c")


def wind_seen(database, origin):
    """Return the wind, as [station, lead], that a forecast from `origin` is given, or None."""
    future, _ = _issued_weather(database, origin)
    return None if future is None else future[..., WIND]


def weather_use(database, origin):
    """Return where the weather of a forecast from `origin` comes from."""
    _, use = _issued_weather(database, origin)
    return use


def audited_weather(hazecast):
    """Return the audit log's entries about weather, newest first."""
    return [entry["action"] for entry in listed(hazecast, "audit") if "hours of weather" in entry["action"]]


def _issued_weather(database, origin):
    with database.read() as connection:
        return issued_weather(connection, stations.list_all(connection), origin, DAY)
