"""The weather after an origin, as features for each lead.

In service it is the weather forecast. In training it is the weather that came, with the errors of
weather_errors.py.
"""

from collections.abc import Mapping

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS
from hazecast_forecaster.data.arrays import BoolArray, FloatArray, IntArray, any_valid, mean_of_valid
from hazecast_forecaster.data.panel import LEADS
from hazecast_forecaster.features.encode import Features
from hazecast_forecaster.features.inputs import WEATHER_COLUMNS, WEATHER_INPUTS
from hazecast_forecaster.features.query import Query
from hazecast_forecaster.features.table import FeatureTable
from hazecast_forecaster.features.weather_errors import draw_weather_errors

# The features with the city's weather, and those that only say whether the forecast has an input.
CITY_WEATHER = tuple(f"city_{name}" for name in WEATHER_INPUTS)
PRESENCE = tuple(f"has_{name}" for name in WEATHER_INPUTS)

_PLACES = ("station", "city")
_PRESSURE = WEATHER_INPUTS.index("pressure")
# Changes of these inputs tell of a new air mass. The changes are small beside the inputs' spreads, so the
# gains bring them to the size of the other features.
_TENDENCY_GAINS = {"temperature": 8, "humidity": 3, "dew_point": 8, "pressure": 3}
_SINCE_ORIGIN_GAINS = {"temperature": 4, "humidity": 1.5, "dew_point": 4}
_PRESSURE_COURSE_GAIN = 3
_TENDENCY_HOURS = 3


def future_weather(features: Features, query: Query, hours_ahead: int = HORIZON_HOURS) -> FeatureTable:
    """Describe the weather of the first `hours_ahead` leads, as [sample, lead, feature].

    The features are the station's weather, the city's, their changes, and which inputs the forecast has.
    What is missing is 0.
    """
    weather = _weather_ahead(features, query, LEADS[:hours_ahead])
    # A forecast's pressure is off by the height of its grid cell, so only its course is used.
    pressure = weather[..., _PRESSURE]
    weather[..., _PRESSURE] = (pressure - mean_of_valid(pressure, 1)[:, None]) * _PRESSURE_COURSE_GAIN

    station = weather[:, :, _PLACES.index("station")]
    city = weather[:, :, _PLACES.index("city")]
    at_origin = features.weather[query.stations, query.last_hours, None]
    table = FeatureTable.join(
        FeatureTable(WEATHER_INPUTS, weather).flattened(_PLACES),
        _tendencies(city).prefixed(f"city_change_{_TENDENCY_HOURS}h"),
        _amplified(station - at_origin, _SINCE_ORIGIN_GAINS).prefixed("change_since_origin"),
        FeatureTable(PRESENCE, (~np.isnan(city)).astype(np.float32)),
    )
    np.nan_to_num(table.values, copy=False)
    return table


def covered_leads(features: Features) -> BoolArray:
    """Return for each lead whether the forecast has any usable weather for it, at any station."""
    return any_valid(features.city_weather[-HORIZON_HOURS:], -1)


def _weather_ahead(features: Features, query: Query, leads: IntArray) -> FloatArray:
    """Return the scaled weather as [sample, lead, place, weather input], NaN where missing."""
    hours = query.last_hours[:, None] + leads
    if query.weather_noise is None:
        return _station_and_city(features, query.stations, hours)

    errors = draw_weather_errors(query.weather_noise, len(query), len(leads))
    shifted_hours = np.minimum(hours + errors.shift_hours[:, None], len(features.city_weather) - 1)
    weather = _station_and_city(features, query.stations, shifted_hours)
    weather += errors.bias[:, :, None]
    weather[leads > errors.last_lead[:, None]] = np.nan
    np.copyto(weather, np.nan, where=~query.visible[:, None, None, WEATHER_COLUMNS])
    return weather


def _station_and_city(features: Features, stations: IntArray, hours: IntArray) -> FloatArray:
    """Gather the weather of both _PLACES. The city's stands in for what a station lacks."""
    city = features.city_weather[hours]
    station = features.weather[stations[:, None], hours]
    by_place = {"station": np.where(np.isnan(station), city, station), "city": city}
    return np.stack([by_place[place] for place in _PLACES], axis=2)


def _tendencies(weather: FloatArray) -> FeatureTable:
    """Return the change over the last _TENDENCY_HOURS at each lead. Early leads count from the first."""
    amplified = _amplified(weather, _TENDENCY_GAINS)
    earlier = np.maximum(np.arange(weather.shape[1]) - _TENDENCY_HOURS, 0)
    return FeatureTable(amplified.names, amplified.values - amplified.values[:, earlier])


def _amplified(weather: FloatArray, gains: Mapping[str, float]) -> FeatureTable:
    """Pick the inputs that have a gain, and multiply each by it."""
    chosen = FeatureTable(WEATHER_INPUTS, weather).select(list(gains))
    return FeatureTable(chosen.names, chosen.values * np.array(list(gains.values()), np.float32))
