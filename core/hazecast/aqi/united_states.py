"""The US EPA's AQI of May 2024 (EPA-454/B-24-002), with the NowCast for particles."""

from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal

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
from hazecast.measurements.quantities import POLLUTANTS, Pollutant
from hazecast.measurements.units import MASS_PER_VOLUME

INDEX_ROWS = ((0, 50), (51, 100), (101, 150), (151, 200), (201, 300), (301, 500))
# Table 6: the top of each row, in µg/m³ for particles, ppm for CO and ppb for the other gases.
# A row starts one step above the top of the row before.
ROW_TOPS = {
    "pm25": "9.0 35.4 55.4 125.4 225.4 325.4",
    "pm10": "54 154 254 354 424 604",
    "co": "4.4 9.4 12.4 15.4 30.4 50.4",
    "so2": "35 75 185 304 604 1004",
    "no2": "53 100 360 649 1249 2049",
    "o3": "54 70 85 105 200",
    "o3 1h": "124 124 164 204 404 604",  # has no rows below 125 ppb
}
_TOPS = {name: [Decimal(top) for top in tops.split()] for name, tops in ROW_TOPS.items()}
_HOURLY_PERIOD: dict[Pollutant, AveragingTime] = {
    "pm25": "nowcast",
    "pm10": "nowcast",
    "so2": "1h",
    "no2": "1h",
    "co": "8h",
    "o3": "8h",
}
MIN_HOURS_IN_DAY = 18
MIN_8H_WINDOWS = 13


def nowcast(hours: Hours) -> Decimal | None:
    """Of the last 12 hours, before truncation. Two of the newest three must be valid."""
    valid = [(age, value) for age, value in enumerate(reversed(hours[-12:])) if value is not None]
    if sum(age < 3 for age, _ in valid) < 2:
        return None
    low, high = min(value for _, value in valid), max(value for _, value in valid)
    weight = max(Decimal("0.5"), low / high) if high > 0 else Decimal(1)
    total = sum(weight**age * value for age, value in valid)
    # A weight such as 2/3 is inexact, and 49.999... must not be truncated to 49.9.
    return round(total / sum((weight**age for age, _ in valid), Decimal(0)), 12)


class UnitedStates2024(Standard):
    name = "us-2024"
    categories = categories.UNITED_STATES
    rolling = POLLUTANTS

    def main_period(self, pollutant: Pollutant, *, daily: bool) -> AveragingTime:
        period = _HOURLY_PERIOD[pollutant]
        return "24h" if daily and period == "nowcast" else period

    def hourly_means(self, pollutant: Pollutant, hours: Hours) -> dict[AveragingTime, Decimal | None]:
        match _HOURLY_PERIOD[pollutant]:
            case "nowcast":
                return {"nowcast": nowcast(hours)}
            case "8h":
                return {"8h": eight_hour_means(hours[-8:])[0], "1h": hours[-1]}
            case _:
                return {"1h": hours[-1], "24h": mean(hours, MIN_HOURS_IN_DAY)}

    def daily_means(
        self, pollutant: Pollutant, day: Hours, after: Hours
    ) -> dict[AveragingTime, Decimal | None]:
        if pollutant == "o3":  # the 17 windows that start from 07:00 to 23:00
            windows = eight_hour_means([*day[-17:], *after])
            return {"8h": highest(windows, MIN_8H_WINDOWS), "1h": highest(day, MIN_HOURS_IN_DAY)}
        if pollutant == "co":
            return {"8h": highest(eight_hour_means(day), MIN_8H_WINDOWS)}
        return {"24h": mean(day, MIN_HOURS_IN_DAY), "1h": highest(day, MIN_HOURS_IN_DAY)}

    def sub_index(self, pollutant: Pollutant, means: Means, *, daily: bool) -> SubIndex | None:
        step = Decimal("0.1" if pollutant in ("pm25", "co") else 1)
        truncated = {
            period: (value / MASS_PER_VOLUME.get(pollutant, 1)).quantize(step, ROUND_DOWN)
            for period, value in means.items()
        }
        if pollutant == "o3":
            return _ozone(truncated)
        period = self.main_period(pollutant, daily=daily)
        if period not in truncated:
            return None
        if pollutant == "so2" and truncated["1h"] >= 305:  # the rows above 200 are for the 24 h mean
            if truncated.get("24h", 0) < 305:
                return SubIndex(200, "1h")
            period = "24h"
        return SubIndex(_interpolate(pollutant, truncated[period], step), period)


def _ozone(ppb: Means) -> SubIndex | None:
    found = []
    if "8h" in ppb:  # its rows end at 200 ppb; above that only the 1 h mean can raise the index
        found.append(SubIndex(_interpolate("o3", min(ppb["8h"], Decimal(200)), Decimal(1)), "8h"))
    if ppb.get("1h", 0) >= 125:
        found.append(SubIndex(_interpolate("o3 1h", ppb["1h"], Decimal(1)), "1h"))
    return max(found, default=None)


def _interpolate(table: str, concentration: Decimal, step: Decimal) -> int:
    """Past the last row its line goes on: the index has no cap."""
    tops = _TOPS[table]
    row = next((row for row, top in enumerate(tops) if concentration <= top), len(tops) - 1)
    low = tops[row - 1] + step if row else Decimal(0)
    index_low, index_high = INDEX_ROWS[row]
    rise = (index_high - index_low) * (concentration - low) / (tops[row] - low)
    return index_low + int(rise.to_integral_value(ROUND_HALF_UP))
