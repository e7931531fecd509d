"""A made-up city. Its air looks plausible and is nothing more: no figure from it says anything real."""

import math
import random
from datetime import datetime
from typing import TypeAlias
from zoneinfo import ZoneInfo

from hazecast.geo.station import Place
from hazecast.measurements.quantities import Quantity, Values
from hazecast.times import Period, hours_between

# Hourly values by station and by the start of the hour.
City: TypeAlias = dict[Place, dict[datetime, Values]]

_CHEAP_NODE: tuple[Quantity, ...] = ("pm25", "pm10", "temperature", "humidity")
# Each station's share of the city's emissions, its latitude and longitude, and its sensors if it lacks some.
# The city lies in the open sea, so that nobody takes it for theirs.
_STATIONS: dict[str, tuple[float, float, float, tuple[Quantity, ...] | None]] = {
    "centre": (1.1, 35.0, 123.0, None),
    "harbour": (0.9, 34.96, 123.09, None),
    "hills": (0.6, 35.09, 122.9, None),
    "ring-road": (1.3, 35.03, 123.05, None),
    "steelworks": (1.5, 34.94, 122.96, None),
    "school": (1.0, 35.07, 123.0, _CHEAP_NODE),
    "village": (0.8, 35.0, 122.87, _CHEAP_NODE),
}


def made_up_city(
    start: datetime, end: datetime, zone: ZoneInfo, seed: int = 0, stagnant: Period | None = None
) -> City:
    """Haze builds up in calm air and is blown away, with a daily cycle on top.

    `stagnant` makes an episode.
    """
    generator = random.Random(seed)
    places = {
        Place(name, f"{name.replace('-', ' ').title()} (simulated)", latitude, longitude): (emission, sensors)
        for name, (emission, latitude, longitude, sensors) in _STATIONS.items()
    }
    city: City = {place: {} for place in places}
    local_haze = dict.fromkeys(places, 0.0)
    front, haze = 0.0, 1.0
    for hour in hours_between(start, end):
        local = hour.astimezone(zone)
        sun = math.cos(2 * math.pi * (local.hour - 14) / 24)
        winter = math.cos(2 * math.pi * (local.timetuple().tm_yday - 15) / 365)
        rush = 1 + 0.35 * math.cos(2 * math.pi * (local.hour - 8) / 12)
        front = 0.97 * front + generator.gauss(0, 0.24)
        if stagnant and stagnant.start <= hour < stagnant.end:
            front, haze = min(front, -1.2), haze + 0.04
        wind_m_s = 2.0 * math.exp(0.7 * front + 0.2 * sun)
        haze = haze * math.exp(-0.012 * wind_m_s**1.8) + 0.04 * (1 + 0.3 * winter) * rush
        for place, (emission, sensors) in places.items():
            local_haze[place] = 0.85 * local_haze[place] + generator.gauss(0, 0.06)
            level = emission * haze * math.exp(local_haze[place])
            values: Values = {
                "pm25": 4 + 42 * level,
                "pm10": 12 + 58 * level + 3 * wind_m_s,
                "so2": 3 + 7 * level,
                "no2": 8 + 26 * math.sqrt(level) * rush,
                "co": 0.3 + 0.6 * level,
                "o3": (62 - 28 * winter) * (1 + 0.6 * sun) / (0.6 + 0.4 * level),
                "temperature": 13 - 13 * winter + 4 * sun - 2 * front,
                "humidity": min(98, max(12, 58 - 14 * sun - 12 * front)),
                "pressure": 1014 + 8 * winter + 4 * front,
                "wind_speed": wind_m_s,
                "wind_direction": (250 + 60 * math.tanh(front) + generator.gauss(0, 15)) % 360,
            }
            city[place][hour] = {name: round(values[name], 2) for name in sensors or values}
    return city
