"""From the index of a day's median forecasts to a distribution of the day's real index.

Hourly errors are not independent, so hourly bands say little about a day. This is fitted on whole
held-out days: the logarithm of the observed index is a line in that of the forecast one, plus a residual.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hazecast.forecasts import HORIZON_HOURS, QUANTILE_LEVELS, THRESHOLDS
from hazecast_forecaster.panel import Array

# Days are grouped by the lead at which they end. Little of a day that ends soon is left to get wrong.
_END_LEADS = (6, 12, 24, 48, 72, HORIZON_HOURS)
_LEVELS = np.linspace(0.01, 0.99, 50)
_MIN_DAYS = 40
# Keeps the cleanest days from ruling the fit.
_OFFSET = 20


class Case(NamedTuple):
    is_city: bool
    with_weather: bool
    end_lead: int

    @property
    def cell(self) -> tuple[int, int, int]:
        return int(self.is_city), int(self.with_weather), int(np.searchsorted(_END_LEADS, self.end_lead))


class DayDistribution(NamedTuple):
    low: int
    median: int
    high: int
    probability_above: dict[int, float]


@dataclass(frozen=True)
class DayErrors:
    # The start of the name of the standards that it holds for, such as "cn".
    family: str
    # [is city, with weather, group of leads, the slope and then the residual at each of _LEVELS].
    # NaN without enough days.
    table: Array

    @classmethod
    def fit(cls, family: str, days: list[tuple[Case, int, int]]) -> Self:
        """Each day comes with its forecast and its observed index."""
        pairs: dict[tuple[int, int, int], list[tuple[int, int]]] = {}
        for case, forecast, observed in days:
            pairs.setdefault(case.cell, []).append((forecast, observed))
        table = np.full((2, 2, len(_END_LEADS), 1 + len(_LEVELS)), np.nan)
        for cell, own in pairs.items():
            if len(own) >= _MIN_DAYS:
                x, y = np.log(np.array(own).T + _OFFSET)
                # The 1s pull the slope toward 1 where the forecasts hardly vary.
                slope = np.clip((np.sum((x - x.mean()) * y) + 1) / (np.sum((x - x.mean()) ** 2) + 1), 0, 1.2)
                table[cell] = [slope, *np.quantile(y - slope * x, _LEVELS)]
        return cls(family, table)

    def distribution(self, case: Case, index: int, highest: float) -> DayDistribution | None:
        slope, *residuals = self.table[case.cell]
        if np.isnan(slope):
            return None
        outcomes = np.exp(slope * np.log(index + _OFFSET) + np.array(residuals)) - _OFFSET
        low, median, high = (
            round(each) for each in np.clip(np.interp(QUANTILE_LEVELS, _LEVELS, outcomes), 1, highest)
        )
        above = 1 - np.interp(np.array(THRESHOLDS) + 0.5, outcomes, _LEVELS)
        return DayDistribution(low, median, high, dict(zip(THRESHOLDS, above.round(2).tolist(), strict=True)))
