"""Bands that keep adapting: a side that is missed more than one time in ten widens, day by day.

This is adaptive conformal inference (Gibbs and Candès, 2021) on the logarithm of each side's width.
"""

from datetime import date, datetime

import numpy as np

from hazecast.forecast.score_sums import LEAD_GROUPS, LeadRange, ScoreSums
from hazecast.forecast.types import QUANTILE_LEVELS
from hazecast.measurements.quantities import POLLUTANTS
from hazecast.times import DAY
from hazecast_forecaster.data.panel import Array

MEMORY = 120 * DAY
# A width that is 10% off is mostly mended in a month.
GAIN_PER_DAY = 0.2
MAX_FACTOR = 2.5
# A day with fewer scored pairs counts for less.
_FULL_DAY_PAIRS = 12
_GROUP_SIZES = [last - first + 1 for first, last in LEAD_GROUPS]


class Adaptation:
    def __init__(self) -> None:
        # By the day of the origin: [pollutant, group of leads, scored and below and above].
        self._counts: dict[date, Array] = {}

    def add(self, origin: datetime, tally: ScoreSums, group: LeadRange) -> None:
        """One group of a run's leads, once all its hours are observed."""
        counts = self._counts.setdefault(origin.date(), np.zeros((len(POLLUTANTS), len(LEAD_GROUPS), 3)))
        for row, pollutant in zip(counts, POLLUTANTS, strict=True):
            if sums := tally.hourly.get((pollutant, group)):
                row[LEAD_GROUPS.index(group)] += sums.scored, sums.below_band, sums.above_band

    def factors(self, origin: datetime) -> Array:
        """[pollutant, lead, below and above]"""
        logarithm = np.zeros((len(POLLUTANTS), len(LEAD_GROUPS), 2))
        for day in sorted(day for day in self._counts if day >= (origin - MEMORY).date()):
            scored, misses = self._counts[day][..., :1], self._counts[day][..., 1:]
            logarithm += (
                GAIN_PER_DAY * (misses - QUANTILE_LEVELS[0] * scored) / np.maximum(scored, _FULL_DAY_PAIRS)
            )
            logarithm = logarithm.clip(-np.log(MAX_FACTOR), np.log(MAX_FACTOR))
        return np.repeat(np.exp(logarithm), _GROUP_SIZES, axis=1)


def widened(quantiles: Array, factors: Array) -> Array:
    """Between square roots, so that quantiles neither cross nor go negative."""
    low, median, high = np.moveaxis(np.sqrt(quantiles), -1, 0)
    low = np.maximum(median - (median - low) * factors[..., 0], 0)
    high = median + (high - median) * factors[..., 1]
    return np.stack(
        [np.minimum(low**2, quantiles[..., 1]), quantiles[..., 1], np.maximum(high**2, quantiles[..., 1])],
        axis=-1,
    )
