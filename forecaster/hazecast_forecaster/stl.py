"""Causal STL: each window is decomposed alone, so no part knows anything after the window's end.

Without its robust outer loop STL is linear in its input. Decomposing the unit vectors once
therefore gives a matrix that decomposes any window with one product.
"""

import numpy as np

from hazecast_forecaster.panel import Array

PARTS = ("trend", "season", "remainder")


def stl_matrix(window_hours: int, period_hours: int) -> Array:
    """[part, hour, hour of the input]."""
    from statsmodels.tsa.seasonal import STL  # slow to import, and only training needs it

    fits = (STL(unit, period=period_hours).fit() for unit in np.eye(window_hours))
    return np.stack([(fit.trend, fit.seasonal, fit.resid) for fit in fits], axis=-1)
