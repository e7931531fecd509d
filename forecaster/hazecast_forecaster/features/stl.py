"""Causal STL: each window is decomposed alone, so no part knows anything after the window's end.

Without its robust outer loop STL is linear in its input. Decomposing the unit vectors once
therefore gives a matrix that decomposes any window with one product.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from hazecast_forecaster.data.panel import Array

PARTS = ("trend", "season", "remainder")


def window_hours(period_hours: int) -> int:
    return max(7 * 24, 3 * period_hours)


def decompose(window: Array, period_hours: int, **options: Any) -> Array:
    """[part, hour]"""
    from statsmodels.tsa.seasonal import STL  # slow to import, and only training needs it

    # The long smoothers are evaluated at every few points and interpolated, as in R's stl().
    jump = -(-period_hours // 10)
    fit = STL(window, period=period_hours, trend_jump=jump, low_pass_jump=jump, **options).fit()
    return np.stack([fit.trend, fit.seasonal, fit.resid])


@lru_cache(2)
def stl_matrix(period_hours: int) -> Array:
    """[part, hour, hour of the input]"""
    return np.stack([decompose(unit, period_hours) for unit in np.eye(window_hours(period_hours))], axis=-1)
