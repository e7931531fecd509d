"""Persistence, the baseline that every hourly forecast is measured against."""

import numpy as np

from hazecast_forecaster.data.arrays import FloatArray, fill_forward
from hazecast_forecaster.data.panel import CONTEXT_HOURS, Panel


def persistence_values(recent: Panel) -> FloatArray:
    """Return the last concentration before the end of `recent`, as [station, pollutant].

    It is NaN where there is none within CONTEXT_HOURS. An instrument's noise can make a measurement negative,
    but no forecast is, so such a value counts as 0.
    """
    context = recent.pollutants[:, -CONTEXT_HOURS:]
    return np.maximum(fill_forward(context, CONTEXT_HOURS)[:, -1], 0)
