"""Relative humidity and the dew point, each from the other, by the Magnus formula.

The functions work on numbers. To use them on NumPy arrays, pass NumPy's `exp` or `log`. This module does not
import NumPy, because the base install lacks it.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar

# The coefficients over water, from Alduchov and Eskridge (1996).
_MAGNUS_A = 17.625
_MAGNUS_B_C = 243.04

# A number, or an array of numbers.
Number = TypeVar("Number", bound=Any)


def relative_humidity_percent(
    temperature_c: Number, dew_point_c: Number, exp: Callable[[Any], Any] = math.exp
) -> Number:
    """Return the relative humidity. It is above 100 where the dew point is above the temperature."""
    humidity: Number = 100 * exp(_log_vapour_pressure(dew_point_c) - _log_vapour_pressure(temperature_c))
    return humidity


def dew_point_c(
    temperature_c: Number, humidity_percent: Number, log: Callable[[Any], Any] = math.log
) -> Number:
    """Return the dew point. The humidity must be above 0, since perfectly dry air has no dew point."""
    log_pressure = _log_vapour_pressure(temperature_c) + log(humidity_percent / 100)
    dew_point: Number = _MAGNUS_B_C * log_pressure / (_MAGNUS_A - log_pressure)
    return dew_point


def _log_vapour_pressure(temperature_c: Any) -> Any:
    """Return the logarithm of the saturation vapour pressure, relative to that at 0 °C."""
    return _MAGNUS_A * temperature_c / (_MAGNUS_B_C + temperature_c)
