"""From the index of a day's median forecasts to a distribution of the day's real index.

Hourly errors are not independent, so hourly bands say little about a day. This is fitted on whole
held-out days: the logarithm of the observed index is a line in that of the forecast one, plus a residual.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Self

import numpy as np

from hazecast.forecast.types import HORIZON_HOURS, QUANTILE_LEVELS, THRESHOLDS
from hazecast_forecaster.data.panel import Array

# Days are grouped by the lead at which they end. Little of a day that ends soon is left to get wrong.
_END_LEADS = (6, 12, 24, 48, 72, HORIZON_HOURS)
_LEVELS = np.linspace(0.01, 0.99, 50)
_MIN_DAYS = 15
# Keeps the cleanest days from ruling the fit.
_OFFSET = 20


class Case(NamedTuple):
    is_city: bool
    with_weather: bool
    end_lead: int

    @property
    def cell(self) -> tuple[int, int, int]:
        return int(self.is_city), int(self.with_weather), int(np.searchsorted(_END_LEADS, self.end_lead))


class DayPair(NamedTuple):
    case: Case
    day: datetime
    forecast: int
    observed: int


class DayDistribution(NamedTuple):
    low: int
    median: int
    high: int
    probability_above: dict[int, float]


@dataclass(frozen=True)
class DayErrors:
    # The start of the name of the standards that it holds for, such as "cn".
    family: str
    # [is city, with weather, group of leads, the slope, the lowest and the highest forecast that it was
    # fitted on, and then the residual at each of _LEVELS]. NaN without enough days.
    table: Array

    @classmethod
    def fit(cls, family: str, pairs: list[DayPair]) -> Self:
        by_cell: dict[tuple[int, int, int], list[DayPair]] = {}
        for pair in pairs:
            by_cell.setdefault(pair.case.cell, []).append(pair)
        table = np.full((2, 2, len(_END_LEADS), 3 + len(_LEVELS)), np.nan)
        for cell, own in by_cell.items():
            # Many origins and stations see the same day, and it is days that are independent.
            if (days := len({pair.day for pair in own})) >= _MIN_DAYS:
                x, y = np.log(np.array([(pair.forecast, pair.observed) for pair in own]).T + _OFFSET)
                # The 1s pull the slope toward 1 where the forecasts hardly vary.
                slope = np.clip((days * np.mean((x - x.mean()) * y) + 1) / (days * x.var() + 1), 0, 1.2)
                table[cell] = [slope, x.min(), x.max(), *np.quantile(y - slope * x, _LEVELS)]
        return cls(family, table)

    def distribution(self, case: Case, index: int, highest: float) -> DayDistribution | None:
        slope, lowest_seen, highest_seen, *residuals = self.table[case.cell]
        if np.isnan(slope):
            return None
        # Beyond what was fitted, the forecast is taken at its word, so that no episode is fitted away.
        x = np.log(index + _OFFSET)
        within = np.clip(x, lowest_seen, highest_seen)
        outcomes = np.exp(slope * within + x - within + np.array(residuals)) - _OFFSET
        low, median, high = (
            round(each) for each in np.clip(np.interp(QUANTILE_LEVELS, _LEVELS, outcomes), 1, highest)
        )
        above = 1 - np.interp(np.array(THRESHOLDS) + 0.5, outcomes, _LEVELS)
        return DayDistribution(low, median, high, dict(zip(THRESHOLDS, above.round(2).tolist(), strict=True)))
