"""A made-up city, in which haze builds up in calm air and is blown away, with a daily cycle on top.

The coefficients were chosen only to look plausible. No figure from this city says anything about real air.
"""

import math
import random
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple, TypeAlias
from zoneinfo import ZoneInfo

from hazecast.geo.roles import Role
from hazecast.geo.station import Place
from hazecast.measurements.quantities import Quantity, Values
from hazecast.times import Period, hours_between

# For each station, its values by the start of the hour.
HourlyValuesByPlace: TypeAlias = dict[Place, dict[datetime, Values]]


class CitySite(NamedTuple):
    """A station of a made-up city."""

    id: str
    # Its emissions, relative to the city's usual level.
    emission: float
    latitude: float
    longitude: float
    # What it measures, if it does not measure everything.
    sensors: tuple[Quantity, ...] | None = None
    role: Role | None = None
    district: str | None = None
    # Its first hour, if it is younger than the city.
    since: datetime | None = None

    def place(self) -> Place:
        """Describe it for the store, with a name that says that it is simulated."""
        name = f"{self.id.replace('-', ' ').title()} (simulated)"
        return Place(self.id, name, self.latitude, self.longitude, role=self.role, district=self.district)


CHEAP_SENSORS: tuple[Quantity, ...] = ("pm25", "pm10", "temperature", "humidity")
# The city lies in the open sea, so that nobody takes it for theirs.
_SITES = (
    CitySite("centre", emission=1.1, latitude=35.0, longitude=123.0),
    CitySite("harbour", emission=0.9, latitude=34.96, longitude=123.09),
    CitySite("hills", emission=0.6, latitude=35.09, longitude=122.9),
    CitySite("ring-road", emission=1.3, latitude=35.03, longitude=123.05),
    CitySite("steelworks", emission=1.5, latitude=34.94, longitude=122.96),
    CitySite("school", emission=1.0, latitude=35.07, longitude=123.0, sensors=CHEAP_SENSORS),
    CitySite("village", emission=0.8, latitude=35.0, longitude=122.87, sensors=CHEAP_SENSORS),
)


class _CityAir(NamedTuple):
    """The state of the whole city's air in one hour."""

    # This is 1 at 14:00 and -1 at 02:00.
    sun: float
    # This is 1 in the middle of January and -1 in the middle of July.
    winter: float
    # The traffic, relative to its mean. It peaks at 08:00 and 20:00.
    traffic: float
    # The weather, which drifts around 0. High values are a cold, dry and windy front, and low ones calm air.
    front: float
    wind_m_s: float
    # The pollution that has built up. About 1 is usual.
    haze: float


def made_up_city(
    start: datetime,
    end: datetime,
    zone: ZoneInfo,
    seed: int = 0,
    stagnant: Period | None = None,
    sites: Sequence[CitySite] = _SITES,
) -> HourlyValuesByPlace:
    """Make the hourly values of `sites`, by default seven. The period `stagnant` gets an episode of haze."""
    generator = random.Random(seed)
    hours_by_site: dict[str, dict[datetime, Values]] = {site.id: {} for site in sites}
    # Each site drifts a little around the city's haze. This is the logarithm of the ratio.
    deviation_by_site = {site.id: 0.0 for site in sites}
    air = _CityAir(sun=0.0, winter=0.0, traffic=1.0, front=0.0, wind_m_s=0.0, haze=1.0)
    for hour in hours_between(start, end):
        is_stagnant = stagnant is not None and stagnant.start <= hour < stagnant.end
        air = _next_air(air, hour.astimezone(zone), generator, is_stagnant=is_stagnant)
        for site in sites:
            if site.since is not None and hour < site.since:
                continue
            deviation = 0.85 * deviation_by_site[site.id] + generator.gauss(0, 0.06)
            deviation_by_site[site.id] = deviation
            pollution = site.emission * air.haze * math.exp(deviation)
            values = _site_values(air, pollution, generator)
            measured = values.keys() if site.sensors is None else site.sensors
            hours_by_site[site.id][hour] = {quantity: round(values[quantity], 2) for quantity in measured}
    return {site.place(): hours_by_site[site.id] for site in sites}


def _next_air(
    previous: _CityAir, local_hour: datetime, generator: random.Random, *, is_stagnant: bool
) -> _CityAir:
    sun = math.cos(2 * math.pi * (local_hour.hour - 14) / 24)
    winter = math.cos(2 * math.pi * (local_hour.timetuple().tm_yday - 15) / 365)
    traffic = 1 + 0.35 * math.cos(2 * math.pi * (local_hour.hour - 8) / 12)
    front = 0.97 * previous.front + generator.gauss(0, 0.24)
    haze = previous.haze
    if is_stagnant:
        front = min(front, -1.2)
        haze += 0.04
    wind_m_s = 2.0 * math.exp(0.7 * front + 0.2 * sun)
    not_blown_away = haze * math.exp(-0.012 * wind_m_s**1.8)
    emitted = 0.04 * (1 + 0.3 * winter) * traffic
    return _CityAir(
        sun=sun, winter=winter, traffic=traffic, front=front, wind_m_s=wind_m_s, haze=not_blown_away + emitted
    )


def _site_values(air: _CityAir, pollution: float, generator: random.Random) -> Values:
    return {
        "pm25": 4 + 42 * pollution,
        "pm10": 12 + 58 * pollution + 3 * air.wind_m_s,
        "so2": 3 + 7 * pollution,
        "no2": 8 + 26 * math.sqrt(pollution) * air.traffic,
        "co": 0.3 + 0.6 * pollution,
        "o3": (62 - 28 * air.winter) * (1 + 0.6 * air.sun) / (0.6 + 0.4 * pollution),
        "temperature": 13 - 13 * air.winter + 4 * air.sun - 2 * air.front,
        "humidity": min(98, max(12, 58 - 14 * air.sun - 12 * air.front)),
        "pressure": 1014 + 8 * air.winter + 4 * air.front,
        "wind_speed": air.wind_m_s,
        "wind_direction": (250 + 60 * math.tanh(air.front) + generator.gauss(0, 15)) % 360,
    }
