"""The demo's made-up city: a few reference stations, and many cheap nodes with their usual faults."""

import random
from datetime import datetime
from typing import TypeAlias
from zoneinfo import ZoneInfo

from hazecast.measurements.quantities import Quantity, Values
from hazecast.times import DAY, HOUR, Period
from hazecast_simulator.data.synthetic_city import CHEAP_SENSORS, CitySite, HourlyValuesByPlace, made_up_city

_Hours: TypeAlias = dict[datetime, Values]

# The references have a year to train on. The other stations are young, which keeps the demo's start short.
_REFERENCE_PAST = 400 * DAY
_YOUNG_PAST = 40 * DAY
_FUTURE = 30 * DAY

_REFERENCES = (
    CitySite("centre", emission=1.1, latitude=35.0, longitude=123.0, district="Central"),
    CitySite("harbour", emission=0.8, latitude=34.96, longitude=123.17, district="East"),
    CitySite("steelworks", emission=1.3, latitude=34.92, longitude=122.98, district="South"),
    CitySite("ring-road", emission=1.4, latitude=35.04, longitude=123.08, district="Central", role="traffic"),
    CitySite("hills", emission=0.5, latitude=35.1, longitude=122.84, role="background"),
)
_BEYOND_THE_CITY = CitySite("next-town", emission=0.9, latitude=35.12, longitude=123.33, role="outside")
# The district West has no reference station, so its figures are indicative.
_CHEAP_NODES = (
    CitySite("school", emission=1.0, latitude=35.08, longitude=123.0, district="Central"),
    CitySite("market", emission=1.1, latitude=34.99, longitude=123.07, district="Central"),
    CitySite("park", emission=0.7, latitude=35.04, longitude=122.94, district="Central"),
    CitySite("ferry", emission=0.8, latitude=35.01, longitude=123.24, district="East"),
    CitySite("beach", emission=0.5, latitude=34.92, longitude=123.25, district="East"),
    CitySite("airfield", emission=0.7, latitude=35.06, longitude=123.17, district="East"),
    CitySite("kiln", emission=1.0, latitude=34.9, longitude=123.1, district="South"),
    CitySite("depot", emission=1.2, latitude=34.96, longitude=122.93, district="South"),
    CitySite("clinic", emission=0.9, latitude=34.89, longitude=122.87, district="South"),
    CitySite("farm", emission=0.6, latitude=35.04, longitude=122.76, district="West"),
    CitySite("orchard", emission=0.6, latitude=34.93, longitude=122.76, district="West"),
    CitySite("lake", emission=0.5, latitude=34.99, longitude=122.68, district="West"),
    # The simulated mesh can run down the battery of its last node, which is this one.
    CitySite("village", emission=0.8, latitude=34.99, longitude=122.84, district="West"),
)

_PARTICLES: tuple[Quantity, ...] = ("pm25", "pm10")
# Each cheap sensor reads the truth times a factor of its own from this range.
_GAINS = (0.9, 1.5)
# Particles swell in damp air, and a cheap sensor does not dry them. This is the strength of that growth.
_HUMIDITY_GROWTH = 0.06
_HIGHEST_HUMIDITY_PERCENT = 95

_SILENT_ID = "school"
_SILENT_FOR = 5 * HOUR
_STUCK_ID = "depot"
_STUCK_FOR = 30 * HOUR
_STUCK_AT: Values = {"pm25": 38, "pm10": 55}
_PLUME_ID = "kiln"
_PLUME_LASTS = 8 * HOUR
# The plume adds between these amounts to PM2.5, in µg/m³, and half as much again to PM10.
_PLUME_PM25 = (200, 320)
_PLUME_PM10_RATIO = 1.5


def mixed_city(this_hour: datetime, zone: ZoneInfo) -> HourlyValuesByPlace:
    """Make the past and future hours that the city's instruments report.

    At `this_hour` an episode of haze is under way, one node is silent, one is stuck, and one stands in a
    real plume, so that every page of the dashboard has something to show.
    """
    since = this_hour - _YOUNG_PAST
    cheap_nodes = [site._replace(sensors=CHEAP_SENSORS, since=since) for site in _CHEAP_NODES]
    city = made_up_city(
        this_hour - _REFERENCE_PAST,
        this_hour + _FUTURE,
        zone,
        stagnant=Period(this_hour - 3 * DAY, this_hour + 2 * DAY),
        sites=[*_REFERENCES, _BEYOND_THE_CITY._replace(since=since), *cheap_nodes],
    )
    generator = random.Random(0)
    hours_by_id = {place.id: hours for place, hours in city.items()}
    _add_daily_plume(hours_by_id[_PLUME_ID], this_hour - _PLUME_LASTS / 2, generator)
    for site in cheap_nodes:
        _read_with_cheap_sensor(hours_by_id[site.id], gain=generator.uniform(*_GAINS))
    _get_stuck(hours_by_id[_STUCK_ID], this_hour - _STUCK_FOR)
    _fall_silent(hours_by_id[_SILENT_ID], this_hour - _SILENT_FOR)
    return city


def _add_daily_plume(hours: _Hours, one_start: datetime, generator: random.Random) -> None:
    """Add smoke that is really there. It begins each day at the time of `one_start`."""
    for hour, values in hours.items():
        if (hour - one_start) % DAY < _PLUME_LASTS:
            smoke = generator.uniform(*_PLUME_PM25)
            values["pm25"] += smoke
            values["pm10"] += _PLUME_PM10_RATIO * smoke


def _read_with_cheap_sensor(hours: _Hours, gain: float) -> None:
    """Replace the true particles with what a biased sensor without a dryer reads."""
    for values in hours.values():
        humidity_percent = min(values["humidity"], _HIGHEST_HUMIDITY_PERCENT)
        growth = 1 + _HUMIDITY_GROWTH * humidity_percent / (100 - humidity_percent)
        for quantity in _PARTICLES:
            values[quantity] = round(values[quantity] * gain * growth, 1)


def _get_stuck(hours: _Hours, since: datetime) -> None:
    for hour, values in hours.items():
        if hour >= since:
            values.update(_STUCK_AT)


def _fall_silent(hours: _Hours, since: datetime) -> None:
    for hour in list(hours):
        if hour >= since:
            del hours[hour]
