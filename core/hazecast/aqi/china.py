"""China's HJ 633-2012 and HJ 633-2026."""

import math
from collections.abc import Sequence
from decimal import ROUND_HALF_EVEN, Decimal
from itertools import pairwise
from typing import TypeAlias

from hazecast.aqi import categories
from hazecast.aqi.standard import (
    AveragingTime,
    Hours,
    Means,
    Standard,
    SubIndex,
    eight_hour_means,
    highest,
    mean,
)
from hazecast.measurements.quantities import Pollutant

Table: TypeAlias = dict[tuple[Pollutant, AveragingTime], tuple[int, ...]]

INDEX_STEPS = (0, 50, 100, 150, 200, 300, 400, 500)
# HJ 633-2012 table 1, in µg/m³ (CO in mg/m³).
BREAKPOINTS_2012: Table = {
    ("pm25", "24h"): (0, 35, 75, 115, 150, 250, 350, 500),
    ("pm10", "24h"): (0, 50, 150, 250, 350, 420, 500, 600),
    ("so2", "24h"): (0, 50, 150, 475, 800, 1600, 2100, 2620),
    ("so2", "1h"): (0, 150, 500, 650, 800),
    ("no2", "24h"): (0, 40, 80, 180, 280, 565, 750, 940),
    ("no2", "1h"): (0, 100, 200, 700, 1200, 2340, 3090, 3840),
    ("co", "24h"): (0, 2, 4, 14, 24, 36, 48, 60),
    ("co", "1h"): (0, 5, 10, 35, 60, 90, 120, 150),
    ("o3", "8h"): (0, 100, 160, 215, 265, 800),
    ("o3", "1h"): (0, 160, 200, 300, 400, 800, 1000, 1200),
}
# HJ 633-2026 table 3 lowers the two particle breakpoints at index 100.
BREAKPOINTS_2026: Table = BREAKPOINTS_2012 | {
    ("pm25", "24h"): (0, 35, 60, 115, 150, 250, 350, 500),
    ("pm10", "24h"): (0, 50, 120, 250, 350, 420, 500, 600),
}

# GB 3095 and HJ 663: what makes a day valid.
MIN_HOURS_IN_DAY = 20
MIN_OZONE_WINDOWS = 14
OZONE_8H_LIMIT_UG_M3 = 160


def rounded(pollutant: Pollutant, value: Decimal) -> Decimal:
    """As results are published and compared: half to even (GB/T 8170), to an integer, or a tenth for CO."""
    return value.quantize(Decimal("0.1" if pollutant == "co" else 1), ROUND_HALF_EVEN)


class _China(Standard):
    categories = categories.CHINA
    top_aqi = INDEX_STEPS[-1]
    rolling = ("so2",)
    primary_above = 50
    breakpoints: Table

    def across_stations(self, concentrations: Sequence[Decimal]) -> Decimal:
        return sum(concentrations, Decimal(0)) / len(concentrations)

    def main_period(self, pollutant: Pollutant, *, daily: bool) -> AveragingTime:
        if not daily:
            return "1h"
        return "8h" if pollutant == "o3" else "24h"

    def hourly_means(self, pollutant: Pollutant, hours: Hours) -> dict[AveragingTime, Decimal | None]:
        if pollutant in self.rolling:
            return {"1h": hours[-1], "24h": mean(hours, MIN_HOURS_IN_DAY)}
        return {"1h": hours[-1]}

    def daily_means(
        self, pollutant: Pollutant, day: Hours, after: Hours
    ) -> dict[AveragingTime, Decimal | None]:
        if pollutant != "o3":
            return {"24h": mean(day, MIN_HOURS_IN_DAY)}
        windows = eight_hour_means(day)
        exceeded = (highest(windows) or 0) > OZONE_8H_LIMIT_UG_M3
        peak = highest(windows, at_least=1 if exceeded else MIN_OZONE_WINDOWS)
        return {"8h": peak, "1h": None if peak is None else highest(day)}

    def _look_up(self, pollutant: Pollutant, period: AveragingTime, concentration: Decimal) -> SubIndex:
        """Past the end of a row the index stays at the row's last step."""
        row = self.breakpoints[pollutant, "24h" if pollutant in ("pm25", "pm10") else period]
        for (low, high), (index_low, index_high) in zip(pairwise(row), pairwise(INDEX_STEPS), strict=False):
            if concentration <= high:
                rise = (index_high - index_low) * (concentration - low) / (high - low)
                return SubIndex(index_low + math.ceil(rise), period)
        return SubIndex(INDEX_STEPS[len(row) - 1], period)


class China2012(_China):
    """Hourly values follow CNEMC's published practice: the six 1 h means, and no rolling means."""

    name = "cn-2012"
    breakpoints = BREAKPOINTS_2012

    def sub_index(self, pollutant: Pollutant, means: Means, *, daily: bool) -> SubIndex | None:
        period = self.main_period(pollutant, daily=daily)
        if period not in means:
            return None
        past_its_row = means[period] > 800
        if (pollutant, period) == ("so2", "1h") and past_its_row and "24h" in means:
            period = "24h"
        found = self._look_up(pollutant, period, means[period])
        if daily and pollutant == "o3" and "1h" in means:
            peak = self._look_up("o3", "1h", means["1h"])
            return peak if past_its_row or peak.value > found.value else found
        return found


class China2026(_China):
    name = "cn-2026"
    breakpoints = BREAKPOINTS_2026
    lowest_aqi = 1
    withheld_up_to = 100  # clause 5.3.1

    def sub_index(self, pollutant: Pollutant, means: Means, *, daily: bool) -> SubIndex | None:
        period = self.main_period(pollutant, daily=daily)
        if period not in means:
            return None
        return self._look_up(pollutant, period, rounded(pollutant, means[period]))
