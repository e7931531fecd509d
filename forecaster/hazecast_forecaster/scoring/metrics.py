"""Comparing one forecast with what was then observed. Live verification and backtests both score here."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

import numpy as np

from hazecast.aqi import STANDARDS
from hazecast.aqi.categories import HEAVY_ABOVE
from hazecast.aqi.monitoring import MONITORED_WITHIN
from hazecast.aqi.standard import Index, StandardName
from hazecast.forecast.score_sums import (
    LEAD_GROUPS,
    DailyKey,
    DailySums,
    HourlyKey,
    HourlySums,
    ScoreSums,
    add_up,
)
from hazecast.forecast.types import HORIZON_HOURS, DayOutlook
from hazecast.measurements.quantities import POLLUTANTS
from hazecast.times import DAY, HOUR, Period
from hazecast_forecaster.data.arrays import FloatArray, ObjectArray
from hazecast_forecaster.data.baseline import persistence_values
from hazecast_forecaster.data.panel import CONTEXT_HOURS, Panel
from hazecast_forecaster.postprocess.daily_outlook import DayIndices, observed_day

# A scorer's panel should begin this long before its first origin. The daily baseline is the day before the
# origin, which starts up to 48 hours earlier, and what is monitored on that day depends on 30 days more.
SCORING_LOOK_BACK = 2 * DAY + MONITORED_WITHIN

# Runs are scored in order, and each reads five days, so few need to be remembered.
_REMEMBERED_DAYS = 16
_STORED_DECIMALS = 4


class Scorer:
    """Scores any number of forecasts against one panel of observations."""

    def __init__(self, panel: Panel) -> None:
        @lru_cache(_REMEMBERED_DAYS)
        def remembered_day(day: Period, standard: StandardName) -> DayIndices:
            return observed_day(panel, day, standard)

        self._panel = panel
        self._observed_day = remembered_day

    def score(
        self,
        origin: datetime,
        quantiles: FloatArray,
        made_by: ObjectArray,
        station_days: Sequence[Sequence[DayOutlook]],
        city_days: Sequence[DayOutlook],
        leads: int = HORIZON_HOURS,
    ) -> ScoreSums:
        """Return the sums over a forecast's first `leads` hours, and over the days that end within them.

        `quantiles` is [station, pollutant, lead, quantile], and `made_by` has each series' model as
        [station, pollutant]. Stations are in the panel's order. One that was not forecast has no days.
        """
        return ScoreSums(
            hourly=self._score_hours(origin, quantiles, leads),
            daily=self._score_days(origin, station_days, city_days, leads),
            series_by_model=dict(Counter(model for model in made_by.ravel().tolist() if model)),
        )

    def _score_hours(
        self, origin: datetime, quantiles: FloatArray, leads: int
    ) -> dict[HourlyKey, HourlySums]:
        observed = self._panel.observed_after(origin)
        persistence = persistence_values(self._panel.window(origin, CONTEXT_HOURS))
        terms = _hourly_terms(quantiles, persistence, observed)
        sums: dict[HourlyKey, HourlySums] = {}
        for group in LEAD_GROUPS:
            if group.last > leads:
                break
            by_pollutant = terms[..., group.first - 1 : group.last].sum(axis=-1).T.round(_STORED_DECIMALS)
            for pollutant, fields in zip(POLLUTANTS, by_pollutant.tolist(), strict=True):
                group_sums = HourlySums(*fields)
                if group_sums.scored:
                    sums[pollutant, group] = group_sums
        return sums

    def _score_days(
        self,
        origin: datetime,
        station_days: Sequence[Sequence[DayOutlook]],
        city_days: Sequence[DayOutlook],
        leads: int,
    ) -> dict[DailyKey, DailySums]:
        zone = self._panel.zone
        yesterday = Period.day(origin.astimezone(zone).date() - DAY, zone)
        terms: dict[DailyKey, list[DailySums]] = defaultdict(list)
        for ahead, city_day in enumerate(city_days):
            if city_day.end > origin + leads * HOUR:
                break
            observed = self._observed_day(Period(city_day.start, city_day.end), city_day.standard)
            persistence = self._observed_day(yesterday, city_day.standard)
            if term := _daily_term(city_day, observed.city, persistence.city):
                terms["city", ahead].append(term)
            for station, days in enumerate(station_days):
                if not days:
                    continue
                if term := _daily_term(
                    days[ahead], observed.stations[station], persistence.stations[station]
                ):
                    terms["stations", ahead].append(term)
        return {key: add_up(day_terms) for key, day_terms in terms.items()}


def _hourly_terms(quantiles: FloatArray, persistence: FloatArray, observed: FloatArray) -> FloatArray:
    """Return the terms of `HourlySums`, added up over the stations, as [field, pollutant, lead].

    An hour is scored only if it was observed and both the model and persistence had a forecast for it.
    """
    low, median, high = np.moveaxis(quantiles, -1, 0)
    error = np.abs(median - observed)
    persistence_error = np.abs(persistence[..., None] - observed)
    scored = ~np.isnan(error) & ~np.isnan(persistence_error)
    terms = {
        "scored": scored,
        "error": error,
        "persistence_error": persistence_error,
        # No band goes below 0, so an instrument's negative noise is not a miss.
        "below_band": np.maximum(observed, 0) < low,
        "above_band": observed > high,
    }
    in_field_order = [terms[name] for name in HourlySums._fields]
    return np.asarray(np.where(scored, in_field_order, 0).sum(axis=1, dtype=float))


def _daily_term(outlook: DayOutlook, observed: Index, persistence: Index) -> DailySums | None:
    """Score one forecast of one day. It is not scored unless all three indices exist."""
    if outlook.aqi is None or observed.aqi is None or persistence.aqi is None:
        return None
    category_of = STANDARDS[outlook.standard].category
    observed_category = category_of(observed.aqi)
    was_heavy = observed.aqi > HEAVY_ABOVE
    forecast_heavy = outlook.aqi > HEAVY_ABOVE
    persistence_heavy = persistence.aqi > HEAVY_ABOVE
    probability = (outlook.probability_above or {}).get(HEAVY_ABOVE)
    is_inside_range = False
    if outlook.aqi_low is not None and outlook.aqi_high is not None:
        is_inside_range = outlook.aqi_low <= observed.aqi <= outlook.aqi_high
    return DailySums(
        scored=1,
        error=abs(outlook.aqi - observed.aqi),
        persistence_error=abs(persistence.aqi - observed.aqi),
        right_level=int(category_of(outlook.aqi) == observed_category),
        persistence_right_level=int(category_of(persistence.aqi) == observed_category),
        hits=int(was_heavy and forecast_heavy),
        misses=int(was_heavy and not forecast_heavy),
        false_alarms=int(forecast_heavy and not was_heavy),
        persistence_hits=int(was_heavy and persistence_heavy),
        persistence_false_alarms=int(persistence_heavy and not was_heavy),
        calibrated=int(probability is not None),
        inside_range=int(is_inside_range),
        brier=0 if probability is None else (probability - int(was_heavy)) ** 2,
    )
