"""The one path from a panel to a network's inputs, for training, backtests and live forecasts alike.

The features of an hour depend on that hour and the FILL_HOURS + 1 before it, and on nothing later.
"""

from dataclasses import dataclass
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS
from hazecast.measurements.quantities import AMBIENT, POLLUTANTS
from hazecast.times import EARLIEST, HOUR
from hazecast_forecaster.data.arrays import any_valid, fill_forward, mean_of_valid
from hazecast_forecaster.data.panel import Array, Panel
from hazecast_forecaster.features.neighbours import Neighbours, find_neighbours

FILL_HOURS = 24
MIN_TRAINING_HOURS = 28 * 24
INPUTS = (
    *POLLUTANTS,
    "temperature",
    "humidity",
    "dew_point",
    "pressure",
    "wind_east",
    "wind_north",
    "wind",
    "rain",
)
CALENDAR_SIZE = 7
# Differences are a fraction of a value's spread. This brings them to a similar size.
_DIFFERENCE_GAIN = 3.0
# A broken sensor must not drive a network far outside what it was trained on.
_MAX_SPREADS = 10.0
# Alduchov and Eskridge (1996).
_MAGNUS_A, _MAGNUS_B_C = 17.625, 243.04


class Scaling(NamedTuple):
    """Learned from the training history alone. Each array has one entry for each of INPUTS."""

    centre: Array
    spread: Array
    # The day of the year is an input only if training saw a whole year.
    seasonal: Array

    def apply(self, inputs: Array) -> Array:
        """To all inputs, or to the weather alone."""
        last = slice(-inputs.shape[-1], None)
        return np.asarray(
            np.clip((inputs - self.centre[last]) / self.spread[last], -_MAX_SPREADS, _MAX_SPREADS)
        )

    def concentrations(self, scaled: Array) -> Array:
        """The inverse, for pollutants on the last axis."""
        count = len(POLLUTANTS)
        return np.asarray(np.maximum(scaled * self.spread[:count] + self.centre[:count], 0) ** 2)

    @classmethod
    def fit(cls, history: Panel) -> "Scaling":
        inputs = _inputs(history)
        centre = mean_of_valid(inputs, (0, 1))
        spread = np.sqrt(mean_of_valid((inputs - centre) ** 2, (0, 1)))
        too_few = any_valid(inputs, 0).sum(axis=0) < MIN_TRAINING_HOURS
        centre[len(POLLUTANTS) :][too_few[len(POLLUTANTS) :]] = np.nan
        covered_hours = np.sum(any_valid(history.pollutants, (0, 2)))
        # Weather that training hardly saw keeps a NaN centre, and so stays missing when it turns up.
        return cls(centre, np.where(spread > 1e-3, spread, 1), np.array(covered_hours >= 330 * 24))


@dataclass(frozen=True)
class Features:
    # [station, hour, input, channel]. The channels are the value, whether it was observed, its change,
    # the difference from the city, and the change of the city.
    # A missing value is 0, the training mean, with "observed" 0 too.
    grid: Array
    # [hour, CALENDAR_SIZE], on to the end of the horizon.
    calendar: Array
    # [station, hour, pollutant]: whether a value no older than FILL_HOURS exists.
    anchored: Array
    # [station, hour, weather input], NaN where missing, on to the end of the horizon. After the panel's
    # end it is the forecast. Only future_weather.py reads hours after an origin from it.
    weather: Array
    # Its mean over the stations.
    city_weather: Array
    neighbours: Neighbours


def encode(panel: Panel, scaling: Scaling) -> Features:
    scaled = scaling.apply(_inputs(panel))
    filled = fill_forward(scaled, FILL_HOURS)
    change = np.diff(scaled, axis=1, prepend=np.float32("nan")) * _DIFFERENCE_GAIN
    city_difference = (mean_of_valid(scaled, 0) - filled) * _DIFFERENCE_GAIN
    city_change = np.where(np.isnan(filled), 0, mean_of_valid(change, 0))
    grid = np.stack(
        [filled, ~np.isnan(scaled), change, city_difference, city_change], axis=-1, dtype=np.float32
    )
    anchored = ~np.isnan(filled[..., : len(POLLUTANTS)])
    ahead = np.full((len(scaled), HORIZON_HOURS, len(INPUTS) - len(POLLUTANTS)), np.nan, np.float32)
    if panel.future is not None:
        ahead[:] = scaling.apply(_weather_inputs(panel.future))
    weather = np.concatenate([scaled[..., len(POLLUTANTS) :], ahead], axis=1)
    calendar = _calendar(panel, bool(scaling.seasonal))
    neighbours = find_neighbours(panel.coordinates, anchored.sum(axis=(1, 2)) > 0)
    return Features(
        np.nan_to_num(grid, copy=False), calendar, anchored, weather, mean_of_valid(weather, 0), neighbours
    )


def hours_up_to(last_hours: Array, length: int) -> Array:
    """[sample, step]: the indices of the `length` hours that end with each given one."""
    return np.asarray(last_hours[:, None] + np.arange(1 - length, 1))


def _inputs(panel: Panel) -> Array:
    """[station, hour, input]. Square roots even out the long tails of concentrations and rain."""
    return np.concatenate([np.sqrt(np.maximum(panel.pollutants, 0)), _weather_inputs(panel.weather)], axis=-1)


def _weather_inputs(weather: Array) -> Array:
    temperature, dew_point, humidity, pressure, speed, degrees, rain = np.moveaxis(weather, -1, 0)
    humidity = np.where(np.isnan(humidity), _humidity_percent(temperature, dew_point), humidity)
    dew_point = np.where(np.isnan(dew_point), _dew_point_c(temperature, humidity), dew_point)
    # Without a speed the direction still tells much. Calm air has no direction.
    strength = np.sqrt(np.where(np.isnan(speed), 1, speed))
    east, north = (np.where(speed == 0, 0, strength * side(np.radians(degrees))) for side in (np.sin, np.cos))
    return np.stack(
        [temperature, humidity, dew_point, pressure, east, north, np.sqrt(speed), np.sqrt(rain)], axis=-1
    )


def _magnus(temperature_c: Array) -> Array:
    """The logarithm of the saturation vapour pressure, less a constant."""
    return _MAGNUS_A * temperature_c / (_MAGNUS_B_C + temperature_c)


def _humidity_percent(temperature_c: Array, dew_point_c: Array) -> Array:
    return np.asarray(100 * np.exp(np.minimum(_magnus(dew_point_c) - _magnus(temperature_c), 0)))


def _dew_point_c(temperature_c: Array, humidity_percent: Array) -> Array:
    exponent: Array = _magnus(temperature_c) + np.log(np.maximum(humidity_percent, 1) / 100)
    return _MAGNUS_B_C * exponent / (_MAGNUS_A - exponent)


def _calendar(panel: Panel, seasonal: bool) -> Array:
    times = panel.local_times(panel.start, panel.end + HORIZON_HOURS * HOUR)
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


def blank_features(hours: int, scaling: Scaling) -> Features:
    """Of one station without data, to learn the shapes of a network's inputs."""
    values = np.full((1, hours, len(AMBIENT)), np.nan, np.float32)
    return encode(Panel(("",), EARLIEST, ZoneInfo("UTC"), values, np.full((1, 2), np.nan)), scaling)
