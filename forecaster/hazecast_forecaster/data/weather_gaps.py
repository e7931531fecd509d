"""Filling the gaps in a station's weather from the outside weather, without a step where the two meet.

A weather model describes a grid cell, and a station one spot in it. The two differ by the station's height
and shelter, and by convention: many stations give the pressure at sea level, and models that at the surface.
"""

import numpy as np

from hazecast.measurements.quantities import POSSIBLE_RANGE, WEATHER, Weather
from hazecast_forecaster.data.arrays import FloatArray, IntArray

# The two are compared over this many of the last hours that both have, which evens out the daily cycle.
COMPARED_HOURS = 24

# Rain is too patchy, and the wind's direction too erratic, for one day to tell how a station differs.
_SHIFTED: tuple[Weather, ...] = ("temperature", "dew_point", "humidity", "pressure")
_SCALED: tuple[Weather, ...] = ("wind_speed",)
# This is added to both wind speeds, so that a calm day gives no wild factor.
_CALM_M_S = 0.1
# A factor from fewer hours would mostly tell of one gust or lull.
MIN_HOURS_FOR_FACTOR = 6


def fill_weather_gaps(measured: FloatArray, outside: FloatArray, *, known_hours: int) -> None:
    """Fill the gaps of `measured` in place. Both arrays are [station, hour, quantity].

    A gap is matched to the station by the hours before it. One that precedes them all is matched by the
    hours after it, but only by those among the first `known_hours`, which every forecast may see.
    """
    is_gap = np.isnan(measured)
    has_outside = ~np.isnan(outside)
    needs_matching = (is_gap & has_outside).any(axis=1) & ~is_gap.all(axis=1)
    filling = np.array(outside) if needs_matching.any() else outside
    for station, column in np.argwhere(needs_matching).tolist():
        quantity = WEATHER[column]
        if quantity in _SHIFTED + _SCALED:
            series = np.s_[station, :, column]
            filling[series] = _matched(quantity, measured[series], outside[series], known_hours)
    np.copyto(measured, filling, where=is_gap)


def _matched(quantity: Weather, measured: FloatArray, outside: FloatArray, known_hours: int) -> FloatArray:
    """Return the outside values of one quantity as the station would have measured them. All are [hour]."""
    hours = np.arange(len(measured))
    shared_hours = np.flatnonzero(~np.isnan(measured) & ~np.isnan(outside))
    # For each hour, how many of the shared hours it may use.
    usable = np.searchsorted(shared_hours, hours)
    usable[usable == 0] = min(int(np.searchsorted(shared_hours, known_hours)), COMPARED_HOURS)

    station_mean = _trailing_means(measured[shared_hours], usable)
    outside_mean = _trailing_means(outside[shared_hours], usable)
    if quantity in _SCALED:
        matched = outside * (station_mean + _CALM_M_S) / (outside_mean + _CALM_M_S)
        matched = np.where(usable >= MIN_HOURS_FOR_FACTOR, matched, outside)
    else:
        matched = outside + station_mean - outside_mean
    matched = np.where(usable > 0, matched.clip(*POSSIBLE_RANGE[quantity]), outside)

    if quantity == "pressure":
        # Its offset can be many times its whole range, so a gap is better than a value that is not matched.
        first_measured_hour = int(np.isnan(measured).argmin())
        has_barometer = (hours >= first_measured_hour) | (first_measured_hour < known_hours)
        matched[has_barometer & (usable == 0)] = np.nan
    return matched


def _trailing_means(values: FloatArray, ends: IntArray) -> FloatArray:
    """Return the mean of up to COMPARED_HOURS values before each of the positions `ends`, or 0 of none."""
    totals = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
    starts = np.maximum(ends - COMPARED_HOURS, 0)
    return np.asarray((totals[ends] - totals[starts]) / np.maximum(ends - starts, 1))
