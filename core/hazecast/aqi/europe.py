"""The European Air Quality Index, 2024 revision. It has bands and no scale, so the index is the band."""

from bisect import bisect_left
from decimal import Decimal

from hazecast.aqi import categories
from hazecast.aqi.standard import AveragingTime, Hours, Means, Standard, SubIndex, highest
from hazecast.measurements.quantities import Pollutant

# ETC HE Report 2024/17: the top of bands 1 to 5, for hourly means in µg/m³.
BAND_TOPS: dict[Pollutant, tuple[int, ...]] = {
    "pm25": (5, 15, 50, 90, 140),
    "pm10": (15, 45, 120, 195, 270),
    "so2": (20, 40, 125, 190, 275),
    "no2": (10, 25, 60, 100, 150),
    "o3": (60, 100, 120, 160, 180),
}
# The index defines no day. Ours is the worst hour of a day with three quarters of its hours.
MIN_HOURS_IN_DAY = 18


class Europe2024(Standard):
    name = "eu-2024"
    categories = categories.EUROPE
    pollutants = tuple(BAND_TOPS)
    top_aqi = len(categories)

    def main_period(self, pollutant: Pollutant, *, daily: bool) -> AveragingTime:
        return "1h"

    def hourly_means(self, pollutant: Pollutant, hours: Hours) -> dict[AveragingTime, Decimal | None]:
        return {"1h": hours[-1]}

    def daily_means(
        self, pollutant: Pollutant, day: Hours, after: Hours
    ) -> dict[AveragingTime, Decimal | None]:
        return {"1h": highest(day, MIN_HOURS_IN_DAY)}

    def sub_index(self, pollutant: Pollutant, means: Means, *, daily: bool) -> SubIndex | None:
        if "1h" not in means:
            return None
        return SubIndex(bisect_left(BAND_TOPS[pollutant], means["1h"]) + 1, "1h")
