"""Weather from outside the network: forecasts, and past hours where there are no sensors."""

from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from hazecast.errors import HazecastError
from hazecast.measurements.quantities import UNITS, Values, is_possible
from hazecast.times import HOUR, hour_start, local_text

SOURCE_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,39}$"
OPEN_METEO = "open-meteo"
# Its licence, CC BY 4.0, asks for this wherever its data is shown.
CREDITS = {OPEN_METEO: "Weather data by Open-Meteo.com, https://open-meteo.com/"}


class WeatherHour(NamedTuple):
    start: datetime
    issued_at: datetime
    values: Values

    @property
    def is_past(self) -> bool:
        return self.issued_at >= self.start + HOUR


def checked_hour(
    start: datetime, issued_at: datetime, values: Values, now: datetime, zone: ZoneInfo
) -> WeatherHour:
    """Weather for an hour that was over when it was issued is past weather.

    Like a late reading it counts as known from the end of its hour, so it can never pass for a forecast.
    """
    if issued_at > now:
        raise HazecastError(f"The issue time {local_text(issued_at, zone)} is in the future. Check its zone.")
    if start != hour_start(start, zone):
        raise HazecastError(
            f"{local_text(start, zone)} is not the start of an hour in {zone}. Check its zone."
        )
    for name, value in values.items():
        if not is_possible(name, value):
            raise HazecastError(
                f"A {name} of {value:g} {UNITS[name]} is not possible. Check its unit, or leave it out."
            )
    return WeatherHour(start, min(issued_at, start + HOUR), values)
