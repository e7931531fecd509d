"""Made-up errors that turn observed weather into what a weather forecast might have said.

No archive of real forecasts covers most training data. Training therefore reads the weather that came, and
spoils it as a forecast would be spoilt: late or early, biased, noisier with lead, cut short, or absent.
The sizes of these errors are assumptions, not measurements.
"""

from typing import NamedTuple

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS
from hazecast_forecaster.data.arrays import FloatArray, IntArray
from hazecast_forecaster.data.panel import LEADS
from hazecast_forecaster.features.inputs import WEATHER_INPUTS

# The shares of the samples whose forecast is absent, ends early, or is shifted and biased.
ABSENT_SHARE = 0.3
CUT_SHORT_SHARE = 0.1
SPOILT_SHARE = 0.3
MAX_SHIFT_HOURS = 6

# The largest typical error of each input at the last lead, in spreads of that input. Inputs that follow the
# seasons spread widely, so their errors are small by this measure.
_ERROR_BY_INPUT = {
    "temperature": 0.2,
    "humidity": 0.5,
    "dew_point": 0.2,
    "pressure": 0.15,
    "wind_east": 0.6,
    "wind_north": 0.6,
    "wind": 0.6,
    "rain": 0.3,
}
_ERROR_SPREADS = np.array([_ERROR_BY_INPUT[name] for name in WEATHER_INPUTS], np.float32)
# [lead]: an error grows from 40% of that size to all of it.
_ERROR_GROWTH = 0.4 + 0.6 * LEADS / HORIZON_HOURS

# Errors last for hours, so they are drawn at knots this far apart and interpolated.
_KNOT_EVERY_HOURS = 12
_KNOTS = np.arange(HORIZON_HOURS // _KNOT_EVERY_HOURS + 2)
# [lead, knot]: the weights of that linear interpolation.
_KNOT_WEIGHTS = np.maximum(1 - np.abs(LEADS[:, None] / _KNOT_EVERY_HOURS - _KNOTS), 0).astype(np.float32)


class WeatherErrors(NamedTuple):
    """How the weather forecast of each training sample is wrong."""

    # [sample]: the forecast for an hour shows the weather that came this much later.
    shift_hours: IntArray
    # [sample, lead, weather input]: what is added to the scaled weather.
    bias: FloatArray
    # [sample]: the last lead that the forecast reaches. It is 0 where there is no forecast.
    last_lead: IntArray


def draw_weather_errors(generator: np.random.Generator, samples: int, hours_ahead: int) -> WeatherErrors:
    """Draw the errors of the first `hours_ahead` leads for a number of samples."""
    is_spoilt = generator.random(samples) < SPOILT_SHARE
    shift_hours = generator.integers(-MAX_SHIFT_HOURS, MAX_SHIFT_HOURS + 1, samples)

    noise_at_knots = generator.standard_normal((samples, len(_KNOTS), len(WEATHER_INPUTS)), np.float32)
    noise = _KNOT_WEIGHTS[:hours_ahead] @ noise_at_knots
    severity = np.where(is_spoilt, generator.random(samples), 0)
    strength = severity[:, None, None] * _ERROR_GROWTH[:hours_ahead, None]

    is_cut_short = generator.random(samples) < CUT_SHORT_SHARE
    last_lead = np.where(is_cut_short, generator.integers(HORIZON_HOURS, size=samples), HORIZON_HOURS)
    is_absent = generator.random(samples) < ABSENT_SHARE
    return WeatherErrors(
        shift_hours=np.where(is_spoilt, shift_hours, 0),
        bias=noise * strength * _ERROR_SPREADS,
        last_lead=np.where(is_absent, 0, last_lead),
    )
