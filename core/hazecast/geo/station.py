"""What people tell us about a station, and which stations are near each other."""

from dataclasses import dataclass

from hazecast import identifiers
from hazecast.errors import HazecastError


@dataclass(frozen=True)
class Place:
    """None means "not given", and never erases what is already known."""

    id: str
    name: str | None = None
    latitude: float | None = None
    longitude: float | None = None


def checked_place(
    station_id: str, name: str | None = None, latitude: float | None = None, longitude: float | None = None
) -> Place:
    if (latitude is None) != (longitude is None):
        raise HazecastError("Give both latitude and longitude, or neither.")
    if latitude is not None and longitude is not None:
        if not (abs(latitude) <= 90 and abs(longitude) <= 180):
            raise HazecastError(
                f"Latitude {latitude} and longitude {longitude} are not on the globe. Are they swapped?"
            )
        if latitude == longitude == 0:  # what a GPS without a fix reports
            latitude = longitude = None
    return Place(
        identifiers.station_id(station_id), identifiers.station_name(name or "") or None, latitude, longitude
    )
