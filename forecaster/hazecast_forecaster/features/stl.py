"""The seasonal-trend decomposition (STL) of a window of hours into trend, season and remainder.

Each window is decomposed alone, so no part knows anything after the window's end. Without its robust outer
loop, STL is linear in its input. Decomposing the unit vectors once therefore gives a matrix that decomposes
any window with one product.
"""

import math
from functools import lru_cache

import numpy as np

from hazecast_forecaster.data.arrays import FloatArray

PARTS = ("trend", "season", "remainder")

_MIN_WINDOW_HOURS = 7 * 24
_PERIODS_PER_WINDOW = 3
# The long smoothers are evaluated this many times in a period and interpolated between, as in R's stl().
_SMOOTHED_POINTS_PER_PERIOD = 10


def window_hours(period_hours: int) -> int:
    """Return the length of the window that is decomposed."""
    return max(_MIN_WINDOW_HOURS, _PERIODS_PER_WINDOW * period_hours)


def decompose(window: FloatArray, period_hours: int, *, robust: bool = False) -> FloatArray:
    """Decompose one series into [part, hour]. The parts add up to the series."""
    # statsmodels is slow to import, and only training needs it.
    from statsmodels.tsa.seasonal import STL

    jump = math.ceil(period_hours / _SMOOTHED_POINTS_PER_PERIOD)
    fit = STL(window, period=period_hours, trend_jump=jump, low_pass_jump=jump, robust=robust).fit()
    return np.stack([fit.trend, fit.seasonal, fit.resid])


@lru_cache(2)
def stl_matrix(period_hours: int) -> FloatArray:
    """Return the matrix whose product with a window decomposes it, as [part, hour, hour of the window]."""
    unit_vectors = np.eye(window_hours(period_hours))
    return np.stack([decompose(unit, period_hours) for unit in unit_vectors], axis=-1)
