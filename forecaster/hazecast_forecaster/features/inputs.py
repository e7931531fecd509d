"""The inputs: the measured quantities, in the forms that a model learns from most easily."""

import numpy as np

from hazecast.measurements import meteorology
from hazecast.measurements.quantities import POLLUTANTS, WEATHER
from hazecast_forecaster.data.arrays import FloatArray
from hazecast_forecaster.data.panel import Panel

WEATHER_INPUTS = (
    "temperature",
    "humidity",
    "dew_point",
    "pressure",
    "wind_east",
    "wind_north",
    "wind",
    "rain",
)
INPUTS: tuple[str, ...] = (*POLLUTANTS, *WEATHER_INPUTS)

# These select the pollutants, and the weather, on an axis of INPUTS.
POLLUTANT_COLUMNS = slice(len(POLLUTANTS))
WEATHER_COLUMNS = slice(len(POLLUTANTS), None)

# Perfectly dry air has no dew point.
_MIN_HUMIDITY_PERCENT = 1
# The wind's direction tells much even where its speed is not measured.
_ASSUMED_WIND_SPEED_M_S = 1


def panel_inputs(panel: Panel) -> FloatArray:
    """Return a panel's values as [station, hour, input].

    Concentrations become their square roots, which evens out their long tails.
    """
    roots = np.sqrt(np.maximum(panel.pollutants, 0))
    return np.concatenate([roots, weather_inputs(panel.weather)], axis=-1)


def weather_inputs(weather: FloatArray) -> FloatArray:
    """Turn an array whose last axis is WEATHER into one whose last axis is WEATHER_INPUTS."""
    measured = dict(zip(WEATHER, np.moveaxis(weather, -1, 0), strict=True))
    humidity, dew_point = _complete_moisture(
        measured["temperature"], measured["humidity"], measured["dew_point"]
    )
    wind_east, wind_north = _wind_components(measured["wind_speed"], measured["wind_direction"])
    inputs = {
        "temperature": measured["temperature"],
        "humidity": humidity,
        "dew_point": dew_point,
        "pressure": measured["pressure"],
        "wind_east": wind_east,
        "wind_north": wind_north,
        "wind": np.sqrt(measured["wind_speed"]),
        "rain": np.sqrt(measured["precipitation"]),
    }
    return np.stack([inputs[name] for name in WEATHER_INPUTS], axis=-1)


def _complete_moisture(
    temperature_c: FloatArray, humidity_percent: FloatArray, dew_point_c: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the humidity and the dew point, each derived from the other where it was not measured."""
    derived_humidity = meteorology.relative_humidity_percent(temperature_c, dew_point_c, np.exp)
    humidity = np.where(np.isnan(humidity_percent), np.minimum(derived_humidity, 100), humidity_percent)
    derived_dew_point = meteorology.dew_point_c(
        temperature_c, np.maximum(humidity, _MIN_HUMIDITY_PERCENT), np.log
    )
    return humidity, np.where(np.isnan(dew_point_c), derived_dew_point, dew_point_c)


def _wind_components(speed_m_s: FloatArray, direction_degrees: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the east and north parts of a vector that points to where the wind comes from.

    Its length is the square root of the speed. Calm air has no direction, so it gives 0 even without one.
    """
    strength = np.sqrt(np.where(np.isnan(speed_m_s), _ASSUMED_WIND_SPEED_M_S, speed_m_s))
    direction = np.radians(direction_degrees)
    is_calm = speed_m_s == 0
    east = np.where(is_calm, 0, strength * np.sin(direction))
    north = np.where(is_calm, 0, strength * np.cos(direction))
    return east, north
