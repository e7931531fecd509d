"""Noticing an instrument that drifts away from its neighbours over weeks. No I/O."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hazecast.measurements.quantities import POLLUTANTS, Pollutant
from hazecast_ingest.quality.checks import MIN_NEIGHBOURS, Array

# The last two weeks are compared with the first four of thirteen.
WINDOW_DAYS, RECENT_DAYS, EARLIER_DAYS = 91, 14, 28
# Stations differ by season as well. For the other gases they do so too much to tell drift from it.
DRIFT_TIMES: dict[Pollutant, float] = {"pm25": 1.4, "pm10": 1.45, "no2": 1.6}


class Drift(NamedTuple):
    pollutant: Pollutant
    # Its level against its neighbours', over what that was before.
    times: float


def drifts(values: Array, neighbours: Array) -> Iterator[Drift]:
    """`values` is [hour, pollutant] over WINDOW_DAYS, and `neighbours` [station, hour, pollutant]."""
    if len(neighbours) < MIN_NEIGHBOURS:
        return
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # days without values
        paired = np.where(np.isnan(values), np.nan, neighbours).reshape(len(neighbours), WINDOW_DAYS, 24, -1)
        own = np.where(np.isnan(neighbours), np.nan, values).reshape(paired.shape)
        # [neighbour, day, pollutant]
        apart = np.log(np.nanmean(own, axis=2) / np.nanmean(paired, axis=2))
        apart[((~np.isnan(paired)).sum(axis=2) < 12) | ~np.isfinite(apart)] = np.nan
        levels = [
            np.where((~np.isnan(days)).mean(axis=1) >= 0.5, np.nanmedian(days, axis=1), np.nan)
            for days in (apart[:, :EARLIER_DAYS], apart[:, -RECENT_DAYS:])
        ]
        # Against most of its neighbours, so that one which drifts does not accuse the others.
        change = np.where(
            (~np.isnan(levels[1] - levels[0])).sum(axis=0) >= MIN_NEIGHBOURS,
            np.nanmedian(levels[1] - levels[0], axis=0),
            0,
        )
    for pollutant, limit in DRIFT_TIMES.items():
        if abs(own_change := change[POLLUTANTS.index(pollutant)]) > np.log(limit):
            yield Drift(pollutant, float(np.exp(own_change)))
