"""The daily calibration: from the index of a day's median forecasts to a distribution of its real index.

Hourly errors are not independent, so hourly bands say little about a day. The calibration is therefore fitted
on whole held-out days. The logarithm of the observed index is taken to be a line in the logarithm of the
forecast one, plus a residual whose quantiles are kept.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Self

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS, QUANTILE_LEVELS, THRESHOLDS
from hazecast_forecaster.data.arrays import FloatArray

# Days are grouped by the lead at which they end. Little of a day that ends soon is left to get wrong.
_END_LEADS = (6, 12, 24, 48, 72, HORIZON_HOURS)
_RESIDUAL_LEVELS = np.linspace(0.01, 0.99, 50)
_MIN_DAYS = 15
_MAX_SLOPE = 1.2
# This is added to an index before its logarithm is taken, so that the cleanest days do not rule the fit.
_INDEX_OFFSET = 20
# The numbers of a `_Line` that come before its residuals.
_LINE_SCALARS = 3


class Case(NamedTuple):
    """What is known of a forecast day beforehand that bears on the size of its error."""

    is_city: bool
    with_weather: bool
    # The lead, in hours, at which the day ends.
    end_lead: int

    @property
    def cell(self) -> tuple[int, int, int]:
        """Its place in `DayErrors.table`. The cases of one cell are fitted together."""
        return int(self.is_city), int(self.with_weather), int(np.searchsorted(_END_LEADS, self.end_lead))


class DayPair(NamedTuple):
    """The forecast and the observed AQI of one day, at one station or in the city."""

    case: Case
    day: datetime
    forecast: int
    observed: int


class DayDistribution(NamedTuple):
    """The 10th, 50th and 90th percentile of a day's AQI, and its probability of exceeding THRESHOLDS."""

    low: int
    median: int
    high: int
    probability_above: dict[int, float]


class _Line(NamedTuple):
    """The fit of one cell. All of it is in logarithms of the index."""

    slope: float
    # The range of the forecasts that it was fitted on.
    lowest_forecast: float
    highest_forecast: float
    # One for each of _RESIDUAL_LEVELS. They include the line's intercept.
    residuals: FloatArray

    @classmethod
    def fit(cls, pairs: Sequence[DayPair], day_count: int) -> Self:
        forecast = np.log(np.array([pair.forecast for pair in pairs]) + _INDEX_OFFSET)
        observed = np.log(np.array([pair.observed for pair in pairs]) + _INDEX_OFFSET)
        covariance = np.mean((forecast - forecast.mean()) * observed)
        # The added 1s pull the slope toward 1 where the forecasts hardly vary.
        slope = np.clip((day_count * covariance + 1) / (day_count * forecast.var() + 1), 0, _MAX_SLOPE)
        residuals = np.quantile(observed - slope * forecast, _RESIDUAL_LEVELS)
        return cls(slope, forecast.min(), forecast.max(), residuals)

    @classmethod
    def from_row(cls, row: FloatArray) -> Self:
        slope, lowest_forecast, highest_forecast = row[:_LINE_SCALARS]
        return cls(slope, lowest_forecast, highest_forecast, residuals=row[_LINE_SCALARS:])

    def to_row(self) -> list[float]:
        return [self.slope, self.lowest_forecast, self.highest_forecast, *self.residuals]

    def outcomes(self, index: int) -> FloatArray:
        """Return the real index at each of _RESIDUAL_LEVELS, given the forecast one."""
        forecast = np.log(index + _INDEX_OFFSET)
        within_fit = np.clip(forecast, self.lowest_forecast, self.highest_forecast)
        # Beyond what was fitted the slope is 1, so that a fit on calm days cannot erase an episode.
        expected = self.slope * within_fit + forecast - within_fit
        return np.asarray(np.exp(expected + self.residuals) - _INDEX_OFFSET)


@dataclass(frozen=True)
class DayErrors:
    """A model's daily calibration. Both fields are stored with the model."""

    # The start of the names of the standards that it holds for, such as "cn".
    family: str
    # [is city, with weather, group of end leads, the row of a _Line]. A cell without enough days is NaN.
    table: FloatArray

    @classmethod
    def fit(cls, family: str, pairs: Sequence[DayPair]) -> Self:
        """Fit a line for each cell that has enough days."""
        by_cell: dict[tuple[int, int, int], list[DayPair]] = defaultdict(list)
        for pair in pairs:
            by_cell[pair.case.cell].append(pair)
        table = np.full((2, 2, len(_END_LEADS), _LINE_SCALARS + len(_RESIDUAL_LEVELS)), np.nan)
        for cell, cell_pairs in by_cell.items():
            # Many origins and stations see the same day, and only different days are independent.
            day_count = len({pair.day for pair in cell_pairs})
            if day_count >= _MIN_DAYS:
                table[cell] = _Line.fit(cell_pairs, day_count).to_row()
        return cls(family, table)

    def distribution(self, case: Case, index: int, highest: float) -> DayDistribution | None:
        """Return the distribution of a day that was forecast at `index`, or None if its case was not fitted.

        `highest` is the upper end of the standard's scale.
        """
        line = _Line.from_row(self.table[case.cell])
        if np.isnan(line.slope):
            return None
        outcomes = line.outcomes(index)
        low, median, high = np.clip(np.interp(QUANTILE_LEVELS, _RESIDUAL_LEVELS, outcomes), 1, highest)
        # An index is a whole number, so "above 200" begins at 200.5.
        probabilities = 1 - np.interp(np.array(THRESHOLDS) + 0.5, outcomes, _RESIDUAL_LEVELS)
        return DayDistribution(
            low=round(low),
            median=round(median),
            high=round(high),
            probability_above=dict(zip(THRESHOLDS, probabilities.round(2).tolist(), strict=True)),
        )
