"""Weather from outside the network: forecasts, and past hours where there are no sensors."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple, TypeAlias
from zoneinfo import ZoneInfo

from hazecast.errors import HazecastError
from hazecast.measurements.quantities import UNITS, Values, is_possible
from hazecast.times import HOUR, hour_start, local_text

# Stored weather names its source. Whoever posts weather chooses a name that fits this pattern.
SOURCE_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,39}$"
FILE_SOURCE = "file"
OPEN_METEO = "open-meteo"
# Open-Meteo's licence, CC BY 4.0, asks for a credit wherever its data is shown.
CREDITS = {OPEN_METEO: "Weather data by Open-Meteo.com, https://open-meteo.com/"}


class WeatherHour(NamedTuple):
    """The weather of one hour at one place, and the time from which it was known."""

    start: datetime
    issued_at: datetime
    values: Values

    @property
    def is_past(self) -> bool:
        """Whether the hour was over when this was issued, so that it is past weather and no forecast."""
        return self.issued_at >= self.start + HOUR


# The keys are station ids, and None for weather that holds for the whole city.
WeatherByPlace: TypeAlias = Mapping[str | None, Sequence[WeatherHour]]


def checked_hour(
    start: datetime, issued_at: datetime, values: Values, now: datetime, zone: ZoneInfo
) -> WeatherHour:
    """Return an hour of weather as it is to be stored, or raise an error that says what is wrong with it.

    Past weather is dated to the end of its hour, as a late reading is. It can then never pass for a forecast,
    and a later correction replaces it.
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
    return WeatherHour(start=start, issued_at=min(issued_at, start + HOUR), values=values)
