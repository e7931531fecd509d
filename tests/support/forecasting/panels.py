"""Panels of made-up data, for the tests of the forecaster that need no database."""

from functools import cache

import numpy as np

from hazecast.measurements.quantities import AMBIENT, POLLUTANTS
from hazecast.times import DAY
from hazecast_forecaster.data.panel import Panel
from hazecast_simulator.data.synthetic_city import made_up_city
from tests.support.data import BEIJING, at

START = at("2026-01-01")
PM25 = POLLUTANTS.index("pm25")


def city_panel():
    """Return a fresh copy of 120 days of the simulator's city, which a test may change."""
    city = _city_panel()
    return city.window(city.end, city.hours)


def pm25_panel(*series, coordinates=None):
    """Return a panel from START with one station for each series of PM2.5 values, and nothing else."""
    values = np.full((len(series), len(series[0]), len(AMBIENT)), np.nan, np.float32)
    values[..., PM25] = series
    return Panel(
        station_ids=tuple(f"station-{number}" for number in range(len(series))),
        start=START,
        zone=BEIJING,
        values=values,
        coordinates=np.full((len(series), 2), np.nan) if coordinates is None else np.array(coordinates),
    )


@cache
def _city_panel():
    stations = made_up_city(START, START + 120 * DAY, BEIJING)
    values = []
    for hours in stations.values():
        values.append([[hour.get(name, np.nan) for name in AMBIENT] for hour in hours.values()])
    return Panel(
        station_ids=tuple(place.id for place in stations),
        start=START,
        zone=BEIJING,
        values=np.array(values, np.float32),
        coordinates=np.random.default_rng(0).uniform(40, 40.3, (len(stations), 2)),
    )
