"""The weather after an origin as a model's input.

No archive of real forecasts covers most training data, so training reads the weather that came and
spoils it as a forecast would be spoilt: late or early, biased, noisier with lead, cut short, or absent.
"""

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS
from hazecast.measurements.quantities import POLLUTANTS
from hazecast_forecaster.data.arrays import any_valid, mean_of_valid
from hazecast_forecaster.data.panel import Array
from hazecast_forecaster.features.encode import INPUTS, Features
from hazecast_forecaster.features.sampler import Query

ABSENT_SHARE = 0.3
SPOILT_SHARE = 0.3
MAX_SHIFT_HOURS = 6
_LEADS = np.arange(1, HORIZON_HOURS + 1)
_COUNT = len(INPUTS) - len(POLLUTANTS)
_PRESSURE = INPUTS.index("pressure") - len(POLLUTANTS)
# Temperature, humidity and dew point come first. Their changes tell of a new air mass.
_AIR, _AIR_GAIN = slice(3), np.array([4, 1.5, 4], np.float32)
# Errors in spreads of each weather input, at the last lead. Those that follow the seasons spread widely.
_ERROR = np.array([0.2, 0.5, 0.2, 0.15, 0.6, 0.6, 0.6, 0.3], np.float32)
# The features that are not about which inputs are there, and among them those of the city.
VALUES, CITY = slice(-_COUNT), slice(_COUNT, 2 * _COUNT)
# Errors last for hours: they are drawn every 12 and interpolated.
_KNOTS = np.maximum(1 - np.abs(_LEADS[:, None] / 12 - np.arange(HORIZON_HOURS // 12 + 2)), 0).astype(
    np.float32
)


def future_weather(features: Features, query: Query, hours_ahead: int = HORIZON_HOURS) -> Array:
    """[sample, lead, feature]: the station's, the city's, changes, and what is there. Missing is 0."""
    size, noise = len(query.stations), query.noise
    leads = _LEADS[:hours_ahead]
    hours = query.last_hours[:, None] + leads
    if noise is not None:
        spoilt = noise.random(size) < SPOILT_SHARE
        shift = noise.integers(-MAX_SHIFT_HOURS, MAX_SHIFT_HOURS + 1, size) * spoilt
        hours = np.minimum(hours + shift[:, None], len(features.city_weather) - 1)
    local, city = features.weather[query.stations[:, None], hours], features.city_weather[hours]
    both = np.stack([np.where(np.isnan(local), city, local), city], axis=2)
    if noise is not None:
        errors = _KNOTS[:hours_ahead] @ noise.standard_normal(
            (size, _KNOTS.shape[1], len(_ERROR)), np.float32
        )
        strength = (spoilt * noise.random(size))[:, None, None] * (0.4 + 0.6 * leads[:, None] / HORIZON_HOURS)
        both += (errors * strength * _ERROR)[:, :, None]
        reach = np.where(noise.random(size) < 0.1, noise.integers(HORIZON_HOURS, size=size), HORIZON_HOURS)
        both[leads > np.where(noise.random(size) < ABSENT_SHARE, 0, reach)[:, None]] = np.nan
        np.copyto(both, np.nan, where=~query.kept[:, None, None, len(POLLUTANTS) :])
    # A forecast's pressure is off by the height of its grid cell, so only its course is used.
    both[..., _PRESSURE] = (both[..., _PRESSURE] - mean_of_valid(both[..., _PRESSURE], 1)[:, None]) * 3
    city = both[:, :, 1]
    slow = np.concatenate([city[..., _AIR] * _AIR_GAIN * 2, city[..., _PRESSURE, None] * 3], axis=-1)
    tendency = slow - slow[:, np.maximum(leads - 4, 0)]
    since_origin = (
        both[:, :, 0, _AIR] - features.weather[query.stations, query.last_hours, None, _AIR]
    ) * _AIR_GAIN
    table = [both.reshape(size, hours_ahead, -1), tendency, since_origin, ~np.isnan(city)]
    return np.nan_to_num(np.concatenate(table, axis=-1, dtype=np.float32), copy=False)


def covered_leads(features: Features) -> Array:
    """[lead]: whether the forecast has any weather for it, at any station."""
    return any_valid(features.city_weather[-HORIZON_HOURS:], -1)
