"""Comparing one forecast with what was then observed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime

import numpy as np

from hazecast.aqi import STANDARDS
from hazecast.aqi.standard import Index, StandardName
from hazecast.forecast.score_sums import LEAD_GROUPS, DailyKey, DailySums, HourlyKey, HourlySums, ScoreSums
from hazecast.forecast.types import HORIZON_HOURS, THRESHOLDS, DayOutlook
from hazecast.measurements.quantities import POLLUTANTS
from hazecast.times import DAY, HOUR, Period
from hazecast_forecaster.data.arrays import fill_forward
from hazecast_forecaster.data.panel import CONTEXT_HOURS, Array, Panel
from hazecast_forecaster.postprocess.daily_outlook import DayIndices, observed_day

HEAVY = THRESHOLDS[-1]


class Scorer:
    """Holds the observations, and remembers the daily indices, which many runs share."""

    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._days: dict[tuple[Period, StandardName], DayIndices] = {}

    def score(
        self,
        origin: datetime,
        quantiles: Array,
        made_by: Array,
        station_days: Sequence[Sequence[DayOutlook]],
        city_days: Sequence[DayOutlook],
        leads: int = HORIZON_HOURS,
    ) -> ScoreSums:
        """Of the first `leads` hours, and the days that end within them."""
        series_by_model = dict(Counter(filter(None, made_by.flat)))
        parts = [ScoreSums(dict(self._hourly(origin, quantiles, leads)), {}, series_by_model)]
        yesterday = Period.day(origin.astimezone(self._panel.zone).date() - DAY, self._panel.zone)
        for ahead, outlook in enumerate(city_days):
            if outlook.end <= origin + leads * HOUR:
                seen, before = (
                    self._day(day, outlook.standard)
                    for day in (Period(outlook.start, outlook.end), yesterday)
                )
                parts.append(ScoreSums(daily=dict(_daily(("city", ahead), outlook, seen.city, before.city))))
                for days, *indices in zip(station_days, seen.stations, before.stations, strict=True):
                    if days:
                        parts.append(
                            ScoreSums(daily=dict(_daily(("stations", ahead), days[ahead], *indices)))
                        )
        return ScoreSums.total(parts)

    def _day(self, day: Period, standard: StandardName) -> DayIndices:
        if (day, standard) not in self._days:
            if len(self._days) > 16:
                del self._days[next(iter(self._days))]
            self._days[day, standard] = observed_day(self._panel, day, standard)
        return self._days[day, standard]

    def _hourly(
        self, origin: datetime, quantiles: Array, leads: int
    ) -> Iterator[tuple[HourlyKey, HourlySums]]:
        observed = self._panel.window(origin + HORIZON_HOURS * HOUR, HORIZON_HOURS).pollutants.transpose(
            0, 2, 1
        )
        last = np.maximum(
            fill_forward(self._panel.window(origin, CONTEXT_HOURS).pollutants, CONTEXT_HOURS)[:, -1], 0
        )
        low, median, high = np.moveaxis(quantiles, -1, 0)
        errors = np.abs(median - observed), np.abs(last[..., None] - observed)
        scored = ~np.isnan(errors[0] + errors[1])
        terms = np.where(scored, [scored, *errors, np.maximum(observed, 0) < low, observed > high], 0).sum(
            axis=1, dtype=float
        )
        for group in LEAD_GROUPS:
            first, end = group
            for pollutant, sums in zip(
                POLLUTANTS, terms[..., first - 1 : end].sum(axis=-1).T.round(4).tolist(), strict=True
            ):
                if end <= leads and sums[0]:
                    yield (pollutant, group), HourlySums(*sums)


def _daily(
    key: DailyKey, outlook: DayOutlook, observed: Index, persistence: Index
) -> Iterator[tuple[DailyKey, DailySums]]:
    aqi, seen, kept = outlook.aqi, observed.aqi, persistence.aqi
    if aqi is None or seen is None or kept is None:
        return
    category = STANDARDS[outlook.standard].category
    heavy, probability = seen > HEAVY, (outlook.probability_above or {}).get(HEAVY)
    yield (
        key,
        DailySums(
            scored=1,
            error=abs(aqi - seen),
            persistence_error=abs(kept - seen),
            right_level=int(category(aqi) == category(seen)),
            persistence_right_level=int(category(kept) == category(seen)),
            hits=int(heavy and aqi > HEAVY),
            misses=int(heavy and aqi <= HEAVY),
            false_alarms=int(not heavy and aqi > HEAVY),
            persistence_hits=int(heavy and kept > HEAVY),
            persistence_false_alarms=int(not heavy and kept > HEAVY),
            calibrated=int(probability is not None),
            inside_range=int(
                outlook.aqi_low is not None and outlook.aqi_low <= seen <= (outlook.aqi_high or 0)
            ),
            brier=0 if probability is None else (probability - heavy) ** 2,
        ),
    )
