"""The one path from a panel to a network's inputs, for training, backtests and live forecasts alike.

The features of an hour depend on that hour and the FILL_HOURS + 1 before it, and on nothing later.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hazecast.quantities import POLLUTANTS
from hazecast_forecaster.panel import Array, Panel, fill_forward, mean_of_valid

FILL_HOURS = 24
INPUTS = (*POLLUTANTS, "temperature", "humidity", "pressure", "wind_east", "wind_north", "rain")
CHANNELS = ("value", "observed", "change", "city_difference", "city_change")
CALENDAR_SIZE = 7
# Differences are a fraction of a value's spread. This brings them to a similar size.
_DIFFERENCE_GAIN = 3.0
# A broken sensor must not drive a network far outside what it was trained on.
_MAX_SPREADS = 10.0


class Scaling(NamedTuple):
    """Learned from the training history alone. Each array has one entry for each of INPUTS."""

    centre: Array
    spread: Array
    # The day of the year is an input only if training saw a whole year.
    seasonal: Array

    @classmethod
    def fit(cls, history: Panel) -> "Scaling":
        inputs = _inputs(history)
        centre = mean_of_valid(inputs, (0, 1))
        spread = np.sqrt(mean_of_valid((inputs - centre) ** 2, (0, 1)))
        covered_hours = np.sum(~np.isnan(history.pollutants).all(axis=(0, 2)))
        # An input that training never saw keeps a NaN centre, and so stays missing when it turns up.
        return cls(centre, np.where(spread > 1e-3, spread, 1), np.array(covered_hours >= 330 * 24))


@dataclass(frozen=True)
class Features:
    # [station, hour, input, channel]. A missing value is 0, the training mean, with "observed" 0 too.
    grid: Array
    # [hour, CALENDAR_SIZE]
    calendar: Array
    # [station, hour, pollutant]: whether a value no older than FILL_HOURS exists.
    anchored: Array


def encode(panel: Panel, scaling: Scaling) -> Features:
    scaled = np.clip((_inputs(panel) - scaling.centre) / scaling.spread, -_MAX_SPREADS, _MAX_SPREADS)
    filled = fill_forward(scaled, FILL_HOURS)
    change = np.diff(scaled, axis=1, prepend=np.float32("nan")) * _DIFFERENCE_GAIN
    city_difference = (mean_of_valid(scaled, 0) - filled) * _DIFFERENCE_GAIN
    city_change = np.where(np.isnan(filled), 0, mean_of_valid(change, 0))
    grid = np.stack(
        [filled, ~np.isnan(scaled), change, city_difference, city_change], axis=-1, dtype=np.float32
    )
    anchored = ~np.isnan(filled[..., : len(POLLUTANTS)])
    return Features(np.nan_to_num(grid, copy=False), _calendar(panel, bool(scaling.seasonal)), anchored)


def hours_up_to(last_hours: Array, length: int) -> Array:
    """[sample, step]: the indices of the `length` hours that end with each given one."""
    return np.asarray(last_hours[:, None] + np.arange(1 - length, 1))


def _inputs(panel: Panel) -> Array:
    """[station, hour, input]. Square roots even out the long tails of concentrations and rain."""
    temperature, humidity = panel.quantity("temperature"), panel.quantity("humidity")
    humidity = np.where(
        np.isnan(humidity), _humidity_percent(temperature, panel.quantity("dew_point")), humidity
    )
    speed, direction = panel.quantity("wind_speed"), np.radians(panel.quantity("wind_direction"))
    # Without a speed the direction still tells much. Calm air has no direction.
    strength = np.sqrt(np.where(np.isnan(speed), 1, speed))
    east, north = (np.where(speed == 0, 0, strength * side(direction)) for side in (np.sin, np.cos))
    weather = [
        temperature,
        humidity,
        panel.quantity("pressure"),
        east,
        north,
        np.sqrt(panel.quantity("precipitation")),
    ]
    return np.concatenate([np.sqrt(np.maximum(panel.pollutants, 0)), np.stack(weather, axis=-1)], axis=-1)


def _humidity_percent(temperature_c: Array, dew_point_c: Array) -> Array:
    """The Magnus formula, with the constants of Alduchov and Eskridge (1996)."""
    exponent = 17.625 * (dew_point_c / (243.04 + dew_point_c) - temperature_c / (243.04 + temperature_c))
    return np.asarray(100 * np.exp(np.minimum(exponent, 0)))


def _calendar(panel: Panel, seasonal: bool) -> Array:
    times = panel.local_times(panel.start, panel.end)
    day = 2 * np.pi * np.array([time.hour / 24 for time in times])
    year = 2 * np.pi * np.array([time.timetuple().tm_yday / 365.25 for time in times])
    cycles = [
        np.sin(day),
        np.cos(day),
        np.sin(2 * day),
        np.cos(2 * day),
        np.sin(year) * seasonal,
        np.cos(year) * seasonal,
    ]
    return np.stack([*cycles, np.array([time.weekday() >= 5 for time in times])], axis=-1, dtype=np.float32)
